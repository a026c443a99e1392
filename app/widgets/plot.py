"""What all plots share."""

from __future__ import annotations

import pyqtgraph as pg
from PySide6.QtCore import Qt

from salengine.figures.colours import NEUTRAL


class Plot(pg.PlotWidget):
    """Quiet axes that suit both themes. It takes clicks, but neither pans nor zooms."""

    def __init__(self) -> None:
        super().__init__(background=None, enableMenu=False)
        self.setAcceptDrops(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        plot = self.getPlotItem()
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        for side in ("left", "bottom"):
            axis = plot.getAxis(side)
            axis.setPen(NEUTRAL + "70")
            axis.setTextPen(NEUTRAL)
            axis.setStyle(maxTickLevel=1, maxTextLevel=1, tickLength=3)
