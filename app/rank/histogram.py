"""How a score is spread over the images."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor

from salengine.figures.colours import AHEAD, BEHIND, NEUTRAL

from ..widgets.plot import Plot


class Histogram(Plot):
    picked = Signal(object)
    """The clicked bar's range, or None when it is released."""

    def __init__(self) -> None:
        super().__init__()
        plot = self.getPlotItem()
        self.counts, self.edges = np.zeros(0, int), np.zeros(1)
        self._picked: int | None = None
        self._bars = pg.BarGraphItem(x=[0], height=[0], width=1, pen=pg.mkPen(None))
        self._marker = pg.InfiniteLine(pen=pg.mkPen(NEUTRAL, width=2, style=Qt.PenStyle.DotLine))
        plot.addItem(self._bars)
        plot.addItem(self._marker, ignoreBounds=True)
        self.scene().sigMouseClicked.connect(self._click)

    def show_values(self, values: NDArray) -> None:
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0, 0)
        width = max(high - low, 0.1) / np.clip(1.3 * len(values) ** 0.5, 6, 40)
        # Zero is an edge, so that no bar mixes gains and losses.
        self.edges = np.arange(np.floor(low / width) - 1, np.floor(high / width) + 3) * width
        self.counts = np.histogram(values, self.edges)[0]
        self._picked = None
        self._paint()

    def mark(self, value: float) -> None:
        self._marker.setVisible(bool(np.isfinite(value)))
        self._marker.setValue(np.nan_to_num(value))

    def pick(self, bar: int | None) -> None:
        self._picked = bar
        self._paint()
        self.picked.emit(None if bar is None else (self.edges[bar], self.edges[bar + 1]))

    def _paint(self) -> None:
        colours = [QColor(BEHIND if edge < 0 else AHEAD) for edge in self.edges[:-1]]
        for bar, colour in enumerate(colours):
            colour.setAlpha(255 if self._picked in (None, bar) else 70)
        centres, width = (self.edges[:-1] + self.edges[1:]) / 2, 0.88 * (self.edges[1] - self.edges[0])
        self._bars.setOpts(x=centres, height=self.counts, width=width, brushes=colours)
        self.getPlotItem().setYRange(0, max(self.counts.max(), 1) * 1.08, padding=0)

    def _click(self, event: Any) -> None:
        bar = int(self.edges.searchsorted(self.getPlotItem().vb.mapSceneToView(event.scenePos()).x())) - 1
        self.pick(bar if 0 <= bar < len(self.counts) and self.counts[bar] and bar != self._picked else None)
