"""EyeLink Data Viewer's fixation and sample reports. They give screen pixels, and say nothing of the screen."""

from __future__ import annotations

from ..import_settings import ImportSettings
from .columns import IMAGE, SUBJECT, Columns, both_eyes
from .recording import Recording
from .tables import Table
from .text import Text

TITLE = "EyeLink Data Viewer report"

_TRIAL = {
    "image": IMAGE,
    "subject": ("recordingsessionlabel", "datafile", *SUBJECT),
    "trial": ("trialindex", "triallabel"),
}
_FIXATIONS = _TRIAL | {
    "x": ("currentfixx",),
    "y": ("currentfixy",),
    "duration": ("currentfixduration",),
    "time": ("currentfixstart",),
    "eye": ("eyeused",),
}
_SAMPLES = _TRIAL | {
    "x": ("leftgazex", "(right|average)gazex"),
    "y": ("leftgazey", "(right|average)gazey"),
    "x2": ("rightgazex",),
    "y2": ("rightgazey",),
    "time": ("timestamp",),
}
_TRIAL_VARIABLES = (
    r"(?!(current|next|previous)(fix|sac)|(left|right|average)(gaze|pupil|in|fix|sac|vel|acc)|sample|ip(start|end)).+"
)


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if table := Table.find(text, lambda table: table.column("currentfix[xy]")):
        columns = Columns.read(table, _FIXATIONS, settings, _TRIAL_VARIABLES)
        rows = columns.rows.assign(duration_ms=columns.ms("duration", "ms"), onset_ms=columns.ms("time", "ms"))
        return columns.recording(TITLE, rows, frame="screen")
    if table := Table.find(text, lambda t: t.column("recordingsessionlabel") and t.column(*_SAMPLES["x"])):
        columns = Columns.read(table, _SAMPLES, settings, _TRIAL_VARIABLES)
        rows = both_eyes(columns.rows, settings.eye)
        rows = rows.assign(clock_ms=columns.ms("time", "ms"))
        return columns.recording(TITLE, rows, frame="screen", samples=True)
    return None
