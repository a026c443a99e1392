"""SMI's exports: the IDF Converter's samples, the event file, and BeGaze's tables of events or samples."""

from __future__ import annotations

import re
from dataclasses import replace

import pandas as pd

from ..import_settings import ImportSettings
from ..names import has_image_ending
from ..scale import px_per_degree
from .columns import Columns, among, both_eyes
from .messages import Message, in_showings, showings_from
from .numbers import to_float
from .recording import Recording, constant, since_start
from .tables import Table
from .text import Text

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
_IDF_SAMPLES = {
    "time": ("time",),
    "trial": ("trial",),
    "image": ("stimulus",),
    "x": ("[lb]porxpx", "rporxpx"),
    "y": ("[lb]porypx", "rporypx"),
    "x2": ("rporxpx",),
    "y2": ("rporypx",),
}
_USER_EVENT = re.compile(r'"?UserEvent\W+\d+\W+\d+\W+(\d{1,18})\W+Message: *(.+)')


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if table := Table.find(text, lambda table: table.column("eventtype") and table.column("locationx")):
        return _event_file(table, settings)
    if table := Table.find(text, lambda table: {"time", "type"} <= set(table.keys) and table.column("[lrb]porxpx")):
        return _idf_samples(table, settings)
    if table := Table.find(text, lambda table: table.column(*_EVENTS["x"]) and table.column(*_EVENTS["duration"])):
        columns = Columns.read(table, _EVENTS, settings)
        rows = columns.rows.assign(duration_ms=columns.ms("duration", "ms"), onset_ms=columns.ms("time", "ms"))
        rows = rows[among(rows["event"], "fixation", "visual intake")] if "event" in rows else rows
        return columns.recording(TITLE, rows, frame="screen")
    if table := Table.find(text, lambda table: table.column(*_SAMPLES["x"])):
        columns = Columns.read(table, _SAMPLES, settings)
        rows = both_eyes(columns.rows, settings.eye)
        rows["onset_ms"] = since_start(rows, columns.ms("time", "ms"))
        return columns.recording(TITLE, rows, frame="screen", samples=True)
    return None


def _event_file(table: Table, settings: ImportSettings) -> Recording:
    text = table.text
    lines, messages = [], []
    for number, line in enumerate(text.open(), 1):
        # Blank lines take the place of other events, so that errors name the right line.
        lines.append(line if number == table.line or line.lstrip('"').startswith("Fixation") else "\n")
        if message := _USER_EVENT.match(line.rstrip('",; \t\n')):
            messages.append((int(message[1]) / 1000, message[2]))
    columns = Columns.read(replace(table, text=replace(text, data="".join(lines).encode())), _EVENT_FILE, settings)
    rows = columns.rows.assign(duration_ms=columns.ms("duration", "us"))
    if "eye" in rows:
        rows["eye"] = rows["eye"].astype(str).str[-1]
    return _logged(columns, TITLE, rows, messages)


def _idf_samples(table: Table, settings: ImportSettings) -> Recording:
    table, lines = table.split_off("MSG", table.keys.index("type"))
    time = table.keys.index("time")
    texts = ((cells[time], " ".join(cells).partition("Message:")[2]) for cells in lines if len(cells) > time)
    messages = [(to_float(stamp) / 1000, message) for stamp, message in texts]
    columns = Columns.read(table, _IDF_SAMPLES, settings)
    recording = _logged(columns, "SMI IDF samples", both_eyes(columns.rows, settings.eye), messages)
    return replace(recording, samples=True)


def _logged(columns: Columns, title: str, rows: pd.DataFrame, messages: list[Message]) -> Recording:
    """Both of these formats count in microseconds, and begin with the viewer and the screen."""
    text = columns.table.text
    rows = rows.assign(clock_ms=columns.ms("time", "us"))
    if "subject" not in rows and (viewer := text.stated("Subject")):
        rows["subject"] = constant(viewer, rows)
    if "image" not in rows and has_image_ending(stimulus := text.stated("Stimulus")):
        rows["image"] = constant(stimulus, rows)
    screen = text.stated_size("Calibration Area")
    size_mm = text.stated_size(r"Stimulus Dimension \[mm\]")
    distance_mm = to_float(text.stated(r"Head Distance \[mm\]"))
    scale = px_per_degree(screen[0], size_mm[0], distance_mm) if screen and size_mm and distance_mm > 0 else None
    recording = columns.recording(title, rows, frame="screen", screen=screen, px_per_degree=scale, latest_start_ms=0)
    return in_showings(replace(recording, viewer=text.stem), showings_from(messages))
