"""SMI BeGaze's exports: the event file with a header for each kind of event, and its tables of events or samples."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ..images import SUFFIXES
from ..import_settings import ImportSettings
from .columns import Columns, among, both_eyes
from .recording import Recording, since_start
from .tables import Table, Text

TITLE = "SMI BeGaze export"

_EVENT_FILE = {
    "eye": ("eventtype",),
    "trial": ("trial",),
    "time": ("start",),
    "duration": ("duration",),
    "x": ("locationx",),
    "y": ("locationy",),
}
_TRIAL = {"image": ("stimulus",), "subject": ("participant|subject",), "trial": ("trial",)}
_EVENTS = _TRIAL | {
    "x": ("fixationpositionxpx",),
    "y": ("fixationpositionypx",),
    "time": ("eventstarttrialtimems",),
    "duration": ("eventdurationms",),
    "event": ("category",),
    "eye": ("eyelr",),
}
_SAMPLES = _TRIAL | {
    "x": ("pointofregard(left|binocular)xpx", "pointofregardrightxpx"),
    "y": ("pointofregard(left|binocular)ypx", "pointofregardrightypx"),
    "x2": ("pointofregardrightxpx",),
    "y2": ("pointofregardrightypx",),
    "time": ("recordingtimems",),
}
_MESSAGE = re.compile(r'"?UserEvent\W+\d+\W+\d+\W+(\d+)\W+Message: *(.+?)[",;\s]*$')


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if table := Table.find(text, lambda table: table.column("eventtype") and table.column("locationx")):
        return _event_file(table, settings)
    if table := Table.find(text, lambda table: table.column(*_EVENTS["x"]) and table.column(*_EVENTS["duration"])):
        columns = Columns.read(table, _EVENTS, settings)
        rows = columns.rows.assign(duration_ms=columns.ms("duration", "ms"), onset_ms=columns.ms("time", "ms"))
        rows = rows[among(rows["event"], "fixation", "visual intake")] if "event" in rows else rows
        return columns.recording(TITLE, rows, frame="screen")
    if table := Table.find(text, lambda table: table.column(*_SAMPLES["x"])):
        columns = Columns.read(table, _SAMPLES, settings)
        rows = columns.rows
        for eye in (["x", "y"], ["x2", "y2"]):
            # BeGaze writes a lost eye as 0, 0.
            rows.loc[(rows.reindex(columns=eye) == 0).all(axis=1), [name for name in eye if name in rows]] = np.nan
        rows = both_eyes(rows, settings.eye).assign(onset_ms=since_start(rows, columns.ms("time", "ms")))
        return columns.recording(TITLE, rows, frame="screen", samples=True)
    return None


def _event_file(table: Table, settings: ImportSettings) -> Recording:
    text = table.text
    lines, shown = [], {}
    with text.open() as file:
        for number, line in enumerate(file, 1):
            # Blank lines take the place of other events, so that errors name the right line.
            lines.append(line if number == table.line or line.lstrip('"').startswith("Fixation") else "\n")
            if (message := _MESSAGE.match(line)) and message[2].lower().endswith(SUFFIXES):
                shown[int(message[1]) / 1000] = message[2]
    columns = Columns.read(replace(table, text=replace(text, content="".join(lines))), _EVENT_FILE, settings)
    start, duration = columns.ms("time", "us"), columns.ms("duration", "us")
    rows = columns.rows.assign(duration_ms=duration, onset_ms=since_start(columns.rows, start))
    if "eye" in rows:
        rows["eye"] = rows["eye"].astype(str).str[-1]
    rows["subject"] = text.stated("Subject") or text.path.stem
    if shown:
        times = np.array(sorted(shown))
        latest = np.searchsorted(times, start + duration.fillna(0), "right") - 1
        rows["image"] = pd.Categorical(np.array([*map(shown.get, times), ""], object)[latest])
        rows["onset_ms"] = (start - times[latest]).clip(lower=0)
    elif (stimulus := text.stated("Stimulus")).lower().endswith(SUFFIXES):
        rows["image"] = stimulus
    return columns.recording(TITLE, rows, frame="screen", screen=text.stated_size("Calibration Area"))
