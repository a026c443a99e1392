"""The image on a canvas."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QGraphicsItem

from salengine.data.images import Rgb

from .parts import picture

_SKIPPING = 0.75
"""Below this scale a painter skips pixels, which breaks up the small text of a screenshot."""


class Photo(QGraphicsItem):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._whole = self._reduced = QImage()
        self._bounds = QRectF()

    def show_pixels(self, pixels: Rgb | None, bounds: QRectF) -> None:
        self.prepareGeometryChange()
        self._bounds, self._whole, self._reduced = bounds, QImage() if pixels is None else picture(pixels), QImage()
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        width = round(painter.deviceTransform().mapRect(self._bounds).width())
        reduce = 0 < width < _SKIPPING * self._whole.width()
        if reduce and width != self._reduced.width():
            self._reduced = self._whole.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        painter.drawImage(self._bounds, self._reduced if reduce else self._whole)
