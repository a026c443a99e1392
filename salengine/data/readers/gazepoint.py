"""Gazepoint Analysis's `_fixations.csv` and `_all_gaze.csv`, which give fractions of the screen and seconds."""

from __future__ import annotations

import re

from ..import_settings import ImportSettings
from .columns import Columns, one_per_fixation
from .recording import Recording
from .tables import Table, Text

TITLE = "Gazepoint export"

_ROLES = {
    "image": ("medianame",),
    "trial": ("mediaid",),
    "x": ("fpogx",),
    "y": ("fpogy",),
    "time": ("fpogs",),
    "duration": ("fpogd",),
    "index": ("fpogid",),
    "valid": ("fpogv",),
}


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if not (table := Table.find(text, lambda table: table.column("fpogx"))):
        return None
    columns = Columns.read(table, _ROLES, settings)
    rows = columns.rows.assign(duration_ms=columns.ms("duration", "s"), onset_ms=columns.ms("time", "s"))
    if "index" in rows:
        # A fixation's place and duration are updated with each sample, so its last valid one has the whole of it.
        rows = one_per_fixation(rows.sort_values("valid", kind="stable") if "valid" in rows else rows, "last")
    if "subject" not in rows and (named := re.fullmatch(r"(.+)_(fixations|all_gaze)", text.path.stem)):
        rows = rows.assign(subject=named[1])
    return columns.recording(TITLE, rows.sort_index(), frame="screen", units="fractions")
