"""Gazepoint Analysis's exports and PyGaze's OpenGaze log, which give fractions of the screen and seconds."""

from __future__ import annotations

import re
from dataclasses import replace

import pandas as pd

from ..import_settings import ImportSettings
from .columns import Columns, among, one_per_fixation
from .messages import in_showings, messages_in, showings_from
from .recording import Recording, viewings
from .tables import Table
from .text import Text

TITLE = "Gazepoint export"

_SHARED = {
    "image": ("medianame",),
    "trial": ("mediaid",),
    "end": (r"time\d*",),
    "message": ("user",),
    "tracked": ("bpogv",),
}
_FIXATIONS = _SHARED | {
    "x": ("fpogx",),
    "y": ("fpogy",),
    "time": ("fpogs",),
    "duration": ("fpogd",),
    "index": ("fpogid",),
    "valid": ("fpogv",),
}
_SAMPLES = _SHARED | {"x": ("bpogx",), "y": ("bpogy",), "valid": ("bpogv",)}


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if not (table := Table.find(text, lambda table: table.column("[fb]pogx"))):
        return None
    samples = settings.rows == "samples" or not table.column("fpogx")
    columns = Columns.read(table, _SAMPLES if samples else _FIXATIONS, settings)
    written_ms = columns.ms("end", "s")
    rows = columns.rows.assign(clock_ms=written_ms if samples else columns.ms("time", "s"))
    if not samples:
        rows["duration_ms"] = columns.ms("duration", "s")
    if "subject" not in rows and (named := re.fullmatch(r"(.+)_(fixations|all_gaze)", text.stem)):
        rows["subject"] = named[1]
    recording = columns.recording(TITLE, rows, frame="screen", units="fractions", samples=samples)
    if "message" in rows and "image" not in rows:
        recording = in_showings(recording, showings_from(messages_in(written_ms, rows["message"])))
    return recording if samples else replace(recording, rows=_fixations(recording.rows))


def _fixations(rows: pd.DataFrame) -> pd.DataFrame:
    """A fixation's place and duration are updated with each sample, so its last valid one has the whole of it."""
    if "index" not in rows:
        return rows
    if "tracked" in rows and len(rows) > 2 * rows["index"].nunique():
        lost = among(rows["tracked"], "0")[rows.get("shown", slice(None))]
        rows = rows.assign(data_loss=lost.groupby(viewings(rows)).transform("mean"))
    best_last = rows.sort_values("valid", kind="stable") if "valid" in rows else rows
    return one_per_fixation(best_last, "last").sort_index()
