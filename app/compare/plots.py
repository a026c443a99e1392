"""Group means with each viewer as a point, and time courses."""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from salengine.comparison.presenting import jitter
from salengine.comparison.results import GroupMean, TimeCourse, axis_title, display_scale
from salengine.figures.colours import NEUTRAL

from ..widgets.plot import Plot


class _Chart(Plot):
    def __init__(self, name: str):
        super().__init__()
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setMinimumHeight(150)

    def begin(self, across: str, up: str) -> pg.PlotItem:
        plot = self.getPlotItem()
        plot.clear()
        for side, title in {"bottom": across, "left": up}.items():
            axis = plot.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setTicks(None)
            # pyqtgraph takes a title as HTML.
            axis.setLabel(html.escape(title), color=NEUTRAL)
            axis.showLabel(bool(title))
        plot.enableAutoRange()
        return plot


class MeansPlot(_Chart):
    def __init__(self) -> None:
        super().__init__("Group means")
        self.points: list[pg.ScatterPlotItem] = []
        """For each condition."""

    def show_means(self, means: Sequence[GroupMean], colours: Mapping[str, str]) -> None:
        self.points = []
        if not means:
            self.begin("", "")
            return
        first, factor = means[0], display_scale(means[0].measure)[0]
        plot = self.begin(first.condition if first.predictors else "", axis_title(first.measure))
        for place, mean in enumerate(means):
            x = np.array(mean.predictors) if mean.predictors else place - 0.12 + jitter(len(mean.points))
            y, colour = factor * np.array(mean.points), colours[mean.condition]
            self.points.append(pg.ScatterPlotItem(x, y, pen=None, brush=colour + "c0", size=7))
            plot.addItem(self.points[-1])
            if not mean.predictors:
                _add_mean(plot, place + 0.2, mean, factor, colour)
            elif np.ptp(x):
                ends = np.array([x.min(), x.max()])
                plot.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), pen=pg.mkPen(colour, width=2), antialias=True)
        if not first.predictors:
            width = max(6, 56 // len(means))
            names = [
                one.condition if len(one.condition) <= width else f"{one.condition[: width - 1]}…" for one in means
            ]
            plot.getAxis("bottom").setTicks([list(enumerate(names))])
            plot.setXRange(-0.6, len(means) - 0.4, padding=0)


class TimeCoursePlot(_Chart):
    def __init__(self) -> None:
        super().__init__("Time course")
        self.lines: list[pg.PlotDataItem] = []

    def show_courses(self, courses: Sequence[TimeCourse], colours: Mapping[str, str]) -> None:
        plot, self.lines = self.begin("Time from image onset (s)", "Gaze on the area (%)"), []
        for course in courses:
            times, shares, margins = np.array([course.times_ms, course.shares, course.margins])
            seconds, colour = times / 1000, colours[course.condition]
            low, high = (pg.PlotCurveItem(seconds, 100 * (shares + side * margins).clip(0, 1)) for side in (-1, 1))
            plot.addItem(pg.FillBetweenItem(low, high, brush=colour + "30"))
            self.lines.append(plot.plot(seconds, 100 * shares, pen=pg.mkPen(colour, width=2), antialias=True))


def _add_mean(plot: pg.PlotItem, x: float, mean: GroupMean, factor: float, colour: str) -> None:
    if mean.interval:
        plot.plot([x, x], factor * np.array(mean.interval), pen=pg.mkPen(colour, width=2))
    plot.addItem(pg.ScatterPlotItem([x], [factor * mean.mean], pen=pg.mkPen(NEUTRAL), brush=colour, size=12))
    if mean.chance is not None:
        dashed = pg.mkPen(NEUTRAL, style=Qt.PenStyle.DashLine)
        plot.plot([x - 0.6, x + 0.2], [factor * mean.chance] * 2, pen=dashed)
