"""The tables of viewers and of one viewer's trials."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QHeaderView

from salengine.comparison.quality import status
from salengine.figures.colours import BEHIND, NEUTRAL
from salengine.figures.numbers import NONE, number, share
from salengine.words import counted

from ..widgets.number_table import Cell, NumberTable

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 400
_SHARED_HEADERS = {
    "Fixations": "The number in a trial.",
    "Mean ms": "The mean duration of a fixation.",
    "Lost": "The share of the time in which the tracker had no gaze, where the file tells.",
    "Off image": "The share of fixations that fell beside the image.",
    "Agreement": "How well the other viewers' gaze predicts this one, in bits above chance: as recorded, and once "
    "offsets are corrected.",
    "Offset": "How far the recorded gaze lies from where it most likely was.",
    "Flags": "What stands out. A flag is a reason to look, and excludes nothing.",
}
_FLAGS_OF_COLUMNS = (
    {"few_fixations", "many_fixations", "no_fixations"},
    {"short_fixations", "long_fixations"},
    {"data_loss"},
    {"off_image"},
    {"low_agreement"},
    {"offset"},
)


class QualityTable(NumberTable):
    """Flagged rows come first. The selected row stays selected when the table is filled again."""

    def __init__(self, name: str, title: str):
        super().__init__(name)
        self._title = title
        self.rows: list[Any] = []

    @property
    def selected(self) -> Any:
        return self.rows[self.currentRow()] if 0 <= self.currentRow() < len(self.rows) else None

    def show_rows(self, table: pd.DataFrame, flagged: Mapping[int, bool], degree_px: float) -> None:
        """`flagged` says by the table's index which rows come first."""
        before = self.selected and self.selected.Index
        self.rows = sorted(table.itertuples(), key=lambda row: not flagged[row.Index])[:MOST_ROWS]
        self.blockSignals(True)
        self.show_cells({self._title: "", **_SHARED_HEADERS}, [_cells(row, degree_px) for row in self.rows])
        header = self.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        header.setStretchLastSection(True)
        self.setColumnWidth(0, 110)
        self.setCurrentCell(next((place for place, row in enumerate(self.rows) if row.Index == before), 0), 0)
        self.blockSignals(False)


def _cells(row: Any, degree_px: float) -> list[Cell]:
    """Of a row of `Quality.viewers` or `Quality.trials`."""
    if hasattr(row, "image"):
        name = f"{row.image} ({row.trial})" if row.trial else row.image
        count, remark = number(row.fixations, 0), status(row.flags, row.excluded)
    else:
        name, count = row.viewer or "(none)", number(row.fixations_per_trial, 1)
        remark = status(row.flags, row.excluded, corrected=row.corrected)
        remark = remark or (counted(row.flagged_trials, "trial") if row.flagged_trials else "")
    degrees = math.hypot(row.offset_x_px, row.offset_y_px) / degree_px
    is_known = getattr(row, "offset_reliable", True) and not math.isnan(degrees)
    texts = [
        count,
        number(row.duration_ms, 0),
        share(row.data_loss),
        share(row.off_image),
        f"{number(row.agreement, 1)} → {number(row.agreement_corrected, 1)}",
        f"{number(degrees, 2)}°" if is_known else NONE,
    ]
    plain = NEUTRAL if row.excluded else ""
    cells = [Cell(name, name, colour=plain)]
    for text, flags in zip(texts, _FLAGS_OF_COLUMNS, strict=True):
        stands_out = not (row.excluded or flags.isdisjoint(row.flags))
        cells.append(Cell(text, bold=stands_out, colour=BEHIND if stands_out else plain))
    return [*cells, Cell(remark, remark, colour=BEHIND if row.flags and not row.excluded else NEUTRAL)]
