"""Each image as a point: model B's information gain across, and A's up."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import Qt, Signal

from salengine.figures.colours import AHEAD, BEHIND, NEUTRAL

from ..state.ranking import PairedScores, Rows
from ..widgets.plot import Plot

_MOST_POINTS, _GRID = 1000, 120
_REACH = 10
"""How many pixels a click may miss a point by."""


class Scatter(Plot):
    picked = Signal(int)
    """A row of the paired scores."""

    def __init__(self) -> None:
        super().__init__()
        self._paired: PairedScores | None = None
        self.rows: Rows = np.zeros(0, np.intp)
        self._sides = [pg.ScatterPlotItem(pen=None, brush=colour + "b0", size=5) for colour in (AHEAD, BEHIND)]
        self._marker = pg.ScatterPlotItem(pen=pg.mkPen(NEUTRAL, width=2), brush=None, size=13)
        even = pg.InfiniteLine((0, 0), 45, pg.mkPen(NEUTRAL + "90", style=Qt.PenStyle.DashLine))
        for item in (even, *self._sides, self._marker):
            self.getPlotItem().addItem(item, ignoreBounds=True)
        self.scene().sigMouseClicked.connect(self._click)

    def show_rows(self, paired: PairedScores, rows: Rows) -> None:
        """The axes span all images, so that they stay put while the table is filtered."""
        self._paired, self.rows = paired, rows
        x_range, y_range = _span(paired.b[paired.shared]), _span(paired.a[paired.shared])
        self.getPlotItem().setRange(xRange=x_range, yRange=y_range, padding=0.05)
        if len(rows) > _MOST_POINTS:
            # Thousands of points are slow to draw, so each cell of a fine grid gets only one.
            across = np.digitize(paired.b[rows], np.linspace(*x_range, _GRID))
            down = np.digitize(paired.a[rows], np.linspace(*y_range, _GRID))
            _, first_in_cell = np.unique(across * (_GRID + 1) + down, return_index=True)
            rows = rows[first_in_cell]
        a_is_ahead = paired.gain[rows] >= 0
        for item, side in zip(self._sides, (rows[a_is_ahead], rows[~a_is_ahead]), strict=True):
            item.setData(paired.b[side], paired.a[side])

    def mark(self, row: int | None) -> None:
        rows = [row] if self._paired and row is not None and self._paired.shared[row] else []
        self._marker.setData(*((self._paired.b[rows], self._paired.a[rows]) if self._paired else ()))

    def _click(self, event: Any) -> None:
        if self._paired and len(self.rows):
            view = self.getPlotItem().vb
            place, (across, down) = view.mapSceneToView(event.scenePos()), view.viewPixelSize()
            distances = np.hypot(
                (self._paired.b[self.rows] - place.x()) / across, (self._paired.a[self.rows] - place.y()) / down
            )
            if distances.min() <= _REACH:
                self.picked.emit(int(self.rows[distances.argmin()]))


def _span(values: NDArray) -> tuple[float, float]:
    return float(values.min(initial=0)) - 0.1, float(values.max(initial=0)) + 0.1
