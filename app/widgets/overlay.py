"""Drawings on a canvas whose lines and text keep their size at any zoom."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QApplication, QGraphicsItem

from ..state.layers import PathLayer, PathSource, PointLayer

INK = QColor("#10141c")
_MOST_NUMBERED = 600


class Overlay(QGraphicsItem):
    def __init__(self, bounds: QRectF):
        super().__init__()
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.cover(bounds)

    def cover(self, bounds: QRectF) -> None:
        self.prepareGeometryChange()
        self.bounds = bounds
        margin = max(bounds.width(), bounds.height())
        self._reach = bounds.adjusted(-margin, -margin, margin, margin)

    def boundingRect(self) -> QRectF:
        return self._reach

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        to_screen, font = painter.worldTransform(), QApplication.font()
        font.setPixelSize(11)
        font.setBold(True)
        painter.save()
        painter.setWorldTransform(QTransform())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font)
        self.draw(painter, to_screen)
        painter.restore()

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        raise NotImplementedError


def polygon(points: NDArray) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def edged(colour: str, width: float) -> tuple[QPen, QPen]:
    """Pens for a dark edge, which keeps a line visible on a light image, and for the line."""
    return QPen(QColor(0, 0, 0, 110), width + 2), QPen(QColor(colour), width)


class Crosshair(Overlay):
    """The keyboard's pointer."""

    def __init__(self) -> None:
        super().__init__(QRectF())
        self.place = QPointF()
        self.setZValue(1e6)
        self.hide()

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        middle = to_screen.map(self.place)
        for pen in edged("#ffffff", 1.5):
            painter.setPen(pen)
            for step in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
                painter.drawLine(middle + step * 4, middle + step * 12)


class Dots(Overlay):
    def __init__(self, layer: PointLayer, size: float, bounds: QRectF):
        super().__init__(bounds)
        self._points, self._size, self._colour = polygon(np.column_stack([layer.x, layer.y])), size, layer.colour

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        """Stamping one picture is many times faster than drawing each dot."""
        ratio, side = painter.device().devicePixelRatio(), math.ceil(self._size) + 3
        stamp = QImage(round(side * ratio), round(side * ratio), QImage.Format.Format_ARGB32_Premultiplied)
        stamp.setDevicePixelRatio(ratio)
        stamp.fill(0)
        with QPainter(stamp) as pen:
            pen.setRenderHint(QPainter.RenderHint.Antialiasing)
            pen.setPen(INK)
            pen.setBrush(QColor(self._colour))
            pen.drawEllipse(QPointF(side / 2, side / 2), self._size / 2, self._size / 2)
        for corner in to_screen.map(self._points).translated(-side / 2, -side / 2).toList():
            painter.drawImage(corner, stamp)


class Scanpaths(Overlay):
    """Numbered discs whose areas follow the durations, joined in their order."""

    def __init__(self, layer: PathLayer, bounds: QRectF):
        super().__init__(bounds)
        self._layer = layer
        self.viewer: str | None = None
        self.until_ms = np.inf

    def replay(self, viewers: Mapping[str, str | None], until_ms: float) -> None:
        if self._layer.name in viewers:
            self.viewer, self.until_ms = viewers[self._layer.name], until_ms
            self.update()

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        paths = self._layer.of(self.viewer)
        crowded = sum(len(path.points) for path in paths) > _MOST_NUMBERED
        for path in paths:
            begun = int(np.count_nonzero(path.onsets_ms <= self.until_ms))
            points = to_screen.map(polygon(path.points[:begun]))
            # Wide lines take seconds where there are thousands of points, as in mouse tracks.
            for pen in (QPen(QColor(path.colour), 1),) if crowded else edged(path.colour, 1.8):
                if self._layer.source is PathSource.SIMULATED and pen.color().alpha() == 255:
                    pen.setStyle(Qt.PenStyle.DotLine)
                painter.setPen(pen)
                painter.drawPolyline(points)
            for index in range(0 if crowded else begun):
                so_far = min(path.durations_ms[index], self.until_ms - path.onsets_ms[index])
                radius = min(26.0, max(8.0, 0.72 * so_far**0.5))
                fill = QColor(path.colour)
                fill.setAlpha(225)
                painter.setBrush(fill)
                painter.setPen(QPen(QColor("white"), 2.5) if so_far < path.durations_ms[index] else QPen(INK, 1))
                painter.drawEllipse(points.at(index), radius, radius)
                painter.setPen(INK)
                box = QRectF(-20, -10, 40, 20).translated(points.at(index))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(index + 1))
