"""How areas look on the canvas."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from salengine.data.areas import Area
from salengine.figures.labels import place_labels

from ..widgets.overlay import INK, Overlay, edged, polygon

_PADDING, _LABEL_HEIGHT = 12, 17


def handles(area: Area) -> NDArray:
    """(n, 2) places at which the shape can be changed: a polygon's corners, or those of the box, clockwise."""
    return (area if area.shape == "polygon" else Area(area.name, "rectangle", area.points)).outline()


def _found_parts(areas: Sequence[Area]) -> set[str]:
    """The names of found areas that lie within others, as eyes do in a face, which their labels would cover."""
    boxes = np.array([area.box for area in areas]).reshape(-1, 4)
    within = (boxes[:, None, :2] >= boxes[:, :2]).all(2) & (boxes[:, None, 2:] <= boxes[:, 2:]).all(2)
    # Each box lies within itself.
    wholes = {area.name for area, holders in zip(areas, within.sum(1), strict=True) if holders == 1}
    return {area.name for area in areas if area.model_labelled} - wholes


def _edges(box: QRectF) -> tuple[float, float, float, float]:
    return box.left(), box.top(), box.right(), box.bottom()


class AreaDrawing(Overlay):
    def __init__(self, colour: Callable[[str], str], caption: Callable[[str], str]):
        super().__init__(QRectF())
        self._colour, self._caption = colour, caption
        self.areas: Sequence[Area] = ()
        self.chosen: int | None = None
        self.trail: Sequence[tuple[float, float]] = ()
        """The corners of a polygon that is not finished."""
        self.setZValue(20_000)

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        outlines = [to_screen.map(polygon(area.outline())) for area in self.areas]
        for index, (area, outline) in enumerate(zip(self.areas, outlines, strict=True)):
            fill = QColor(self._colour(area.name))
            fill.setAlpha(45 if index == self.chosen else 0)
            painter.setBrush(fill)
            for pen in edged(self._colour(area.name), 2):
                painter.setPen(pen)
                painter.drawPolygon(outline)
        # In a crowd, a label on each face would hide the faces, and they share their measures anyway.
        parts = _found_parts(self.areas)
        labelled = {area.name: index for index, area in reversed(list(enumerate(self.areas))) if area.name not in parts}
        if self.chosen is not None:
            labelled[self.areas[self.chosen].name] = self.chosen
        self._draw_labels(painter, to_screen, [outline.boundingRect() for outline in outlines], set(labelled.values()))
        corners = np.reshape(self.trail, (-1, 2)) if self.chosen is None else handles(self.areas[self.chosen])
        for pen in edged("white", 1.5) if self.trail else ():
            painter.setPen(pen)
            painter.drawPolyline(to_screen.map(polygon(corners)))
        painter.setPen(QPen(INK, 1))
        painter.setBrush(QColor("white"))
        for x, y in corners.tolist():
            painter.drawEllipse(to_screen.map(QPointF(x, y)), 4, 4)

    def _draw_labels(self, painter: QPainter, to_screen: QTransform, boxes: list[QRectF], labelled: set[int]) -> None:
        """They stay on the part of the image that is in view, since a saved view holds no more than that."""
        bounds, metrics = to_screen.mapRect(self.bounds) & QRectF(painter.viewport()), painter.fontMetrics()
        if painter.hasClipping():
            bounds &= painter.clipBoundingRect()
        texts = {}
        for index in (index for index in labelled if boxes[index].intersects(bounds)):
            name, caption = self.areas[index].name, self._caption(self.areas[index].name)
            room = int(bounds.width()) - _PADDING - metrics.horizontalAdvance(caption)
            texts[index] = metrics.elidedText(name, Qt.TextElideMode.ElideRight, min(max(room, 30), 140)) + caption
        widths = {index: metrics.horizontalAdvance(text) + _PADDING for index, text in texts.items()}
        sizes = [(widths[index], _LABEL_HEIGHT) if index in texts else None for index in range(len(boxes))]
        for index, edges in place_labels(list(map(_edges, boxes)), sizes, _edges(bounds)).items():
            tab = QRectF(QPointF(*edges[:2]), QPointF(*edges[2:]))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self._colour(self.areas[index].name)))
            painter.drawRoundedRect(tab, 4, 4)
            painter.setPen(INK)
            painter.drawText(tab, Qt.AlignmentFlag.AlignCenter, texts[index])
