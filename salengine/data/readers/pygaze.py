"""PyGaze's logs of Tobii and EyeTribe trackers, which OpenSesame writes too: screen pixels, with messages between."""

from __future__ import annotations

import re
from dataclasses import replace

import pandas as pd

from ..import_settings import ImportSettings
from .columns import Columns, among, both_eyes
from .messages import in_showings, showings_from
from .numbers import to_float
from .recording import Recording
from .tables import Table
from .text import Text

_TOBII = {
    "time": ("timestamp",),
    "message": ("event",),
    "x": ("gazepointxleft",),
    "y": ("gazepointyleft",),
    "x2": ("gazepointxright",),
    "y2": ("gazepointyright",),
}
_SCREEN = re.compile(rb"display resolution: ([1-9]\d{1,4})x([1-9]\d{1,4})")
_REPORT = re.compile(rb"pygaze calibration report start.{0,20000}?pygaze calibration report end", re.DOTALL)
_NEW_CLOCK_MS = 1e9
_EYETRIBE_LOST = ("8", "16")


def read_tobii(text: Text, settings: ImportSettings) -> Recording | None:
    if not (table := Table.find(text, lambda table: all(table.column(*patterns) for patterns in _TOBII.values()))):
        return None
    # A calibration in mid-session writes its report among the samples.
    data = _REPORT.sub(lambda report: b"\n" * report[0].count(b"\n"), text.data)
    columns = Columns.read(replace(table, text=replace(text, data=data)), _TOBII, settings)
    rows, clock = columns.rows, columns.ms("time", "ms")
    is_message = rows["x"].isna() & (rows["message"] != "")
    # The older writer restarts its clock with each recording, and lists a recording's messages after its samples.
    restarts = clock[~is_message].diff() < -100
    earlier_recordings = restarts.reindex(rows.index, fill_value=False).cumsum()
    clock += _NEW_CLOCK_MS * earlier_recordings
    rows = rows.assign(clock_ms=clock, trial=earlier_recordings + 1)
    messages = list(zip(clock[is_message], rows["message"][is_message], strict=True))
    rows = both_eyes(rows[~is_message].drop(columns="message"), settings.eye)
    return in_showings(_recording(columns, "PyGaze Tobii log", rows, text), showings_from(messages))


def read_eyetribe(text: Text, settings: ImportSettings) -> Recording | None:
    if not (table := Table.find(text, lambda table: {"time", "avgx", "rawx", "psize"} <= set(table.keys))):
        return None
    table, lines = table.split_off("MSG", 0)
    messages = [(to_float(cells[2]), " ".join(cells[3:])) for cells in lines if len(cells) > 3]
    eye = {"left": "l", "right": "r"}.get(settings.eye, "")
    roles = {"time": ("time",), "x": (f"{eye}avgx",), "y": (f"{eye}avgy",), "state": ("state",)}
    columns = Columns.read(table, roles, settings)
    rows = columns.rows.assign(clock_ms=columns.ms("time", "ms"))
    if "state" in rows:
        rows["valid"] = ~among(rows.pop("state"), *_EYETRIBE_LOST)
    return in_showings(_recording(columns, "PyGaze EyeTribe log", rows, text), showings_from(messages))


def _recording(columns: Columns, title: str, rows: pd.DataFrame, text: Text) -> Recording:
    stated = _SCREEN.search(text.data)
    screen = (int(stated[1]), int(stated[2])) if stated else None
    return columns.recording(
        title, rows, frame="screen", screen=screen, samples=True, viewer=text.stem, latest_start_ms=0
    )
