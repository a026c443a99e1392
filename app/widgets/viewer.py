"""A canvas with its colour bar and the value under the cursor."""

from __future__ import annotations

import math
from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from salengine.figures.numbers import number

from ..state.layers import Appearance, Layer, MapLayer
from ..state.scene import Scene
from .canvas import Canvas
from .parts import Caption, column, frame, picture, row, tip

_LEAST_SCALE, _MOST_SCALE = 2, 5
_GAP = 16
_PAPER, _PAPER_INK = QColor("white"), QColor("#333333")
"""A saved view is for a page or a slide, so it looks the same whatever the window's theme."""


class ColourBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.layer: MapLayer | None = None
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(160)

    def sizeHint(self) -> QSize:
        """Room for a long title, which is shortened only where the window is too narrow."""
        return QSize(self.fontMetrics().averageCharWidth() * 46, self.fontMetrics().height() + 12)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter, QApplication.palette().placeholderText().color())

    def draw(self, painter: QPainter, ink: QColor) -> None:
        if self.layer is None:
            return
        colours = self.layer.paint[:, :3]
        low, high = (number(level, self.layer.decimals) for level in self.layer.levels)
        title = self.layer.name + (f" ({self.layer.unit})" if self.layer.unit else "")
        room = self.width() - 2 * max(self.fontMetrics().horizontalAdvance(f"{end} ") for end in (low, high))
        title = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, room)
        painter.drawImage(QRectF(0, 0, self.width(), 9), picture(colours[None]))
        painter.setPen(ink)
        painter.setFont(self.font())
        align = Qt.AlignmentFlag
        for text, side in ((low, align.AlignLeft), (title, align.AlignHCenter), (high, align.AlignRight)):
            painter.drawText(self.rect(), side | align.AlignBottom, text)


class Viewer(QWidget):
    scene_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.canvas = Canvas()
        self.colour_bar = ColourBar()
        self.readout = Caption("muted")
        self.readout.setMinimumWidth(self.fontMetrics().horizontalAdvance("000.00 × chance"))
        self.readout.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.scene: Scene | None = None
        self.partner: Viewer | None = None
        """Stands to the right, in pictures too."""
        self.heading = ""
        self.table: list[list[str]] = []
        """A picture with the partner has both headings above it, and these rows of figures below."""
        self._status = ""
        footer = frame("stage", row(self.colour_bar, self.readout, margins=(14, 8), grow=self.readout))
        self.setLayout(column(self.canvas, footer, spacing=0, grow=self.canvas))
        self.canvas.hovered.connect(self._read)
        self.canvas.left.connect(self._rest)

    def show_scene(self, scene: Scene | None, appearance: Callable[[Layer], Appearance], status: str = "") -> None:
        """The colour bar and the readout describe the uppermost visible map."""
        previous, self.scene, self._status = self.scene, scene, status
        self.canvas.show_scene(scene, appearance)
        layers = scene.layers if scene else ()
        visible_maps = [one for one in layers if isinstance(one, MapLayer) and appearance(one).visible]
        self.colour_bar.layer = visible_maps[-1] if visible_maps else None
        self.colour_bar.setToolTip(tip(self.colour_bar.layer.explanation if self.colour_bar.layer else ""))
        self.colour_bar.update()
        self._rest()
        if scene is not previous:
            self.scene_changed.emit()

    def picture(self) -> QImage:
        """What shows of the image, with the colour bar below, at twice the screen's size or the photo's own."""
        scale = _LEAST_SCALE
        if self.scene:
            reduction = self.scene.photo.shape[1] / self.scene.stimulus.width
            photo_px_per_screen_px = self.canvas.view.viewPixelSize()[0] * reduction
            scale = min(max(scale, math.ceil(photo_px_per_screen_px)), _MOST_SCALE)
        if not (self.partner and self.partner.scene):
            return self._own_picture(scale)
        return self._with_partner(self.partner, scale)

    def _with_partner(self, partner: Viewer, scale: int) -> QImage:
        pictures, metrics = [one._own_picture(scale) for one in (self, partner)], self.fontMetrics()
        sizes, line = [one.size() / scale for one in pictures], metrics.height() + 6
        columns = [max(map(metrics.horizontalAdvance, texts)) + _GAP for texts in zip(*self.table, strict=True)]
        width = max(sizes[0].width() + _GAP + sizes[1].width(), sum(columns)) + 2 * _GAP
        top = 2 * line + max(size.height() for size in sizes)
        both = QImage(width * scale, (top + line * len(self.table) + _GAP) * scale, QImage.Format.Format_RGB32)
        both.fill(_PAPER)
        align = Qt.AlignmentFlag
        with QPainter(both) as painter:
            painter.scale(scale, scale)
            painter.setFont(self.font())
            painter.setPen(_PAPER_INK)
            left = _GAP
            for viewer, own, size in zip((self, partner), pictures, sizes, strict=True):
                heading = metrics.elidedText(viewer.heading, Qt.TextElideMode.ElideMiddle, size.width())
                painter.drawText(QRect(left, line // 2, size.width(), line), align.AlignVCenter, heading)
                painter.drawImage(QRect(left, 3 * line // 2, size.width(), size.height()), own)
                left += size.width() + _GAP
            for row_number, texts in enumerate(self.table):
                for place, text in enumerate(texts):
                    cell = QRect(_GAP + sum(columns[:place]), top + row_number * line, columns[place], line)
                    painter.drawText(cell, align.AlignVCenter | (align.AlignRight if place else align.AlignLeft), text)
        return both

    def _own_picture(self, scale: int) -> QImage:
        area, bar = self.canvas.image_area(), self.colour_bar
        strip = QRect(0, 0, bar.width() + 20, bar.height() + 16) if bar.layer else QRect()
        width, height = max(area.width(), strip.width(), 1), max(area.height() + strip.height(), 1)
        image = QImage(width * scale, height * scale, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(scale)
        image.fill(_PAPER)
        with QPainter(image) as painter:
            painter.setRenderHints(self.canvas.renderHints())
            target = QRectF((width - area.width()) // 2, 0, area.width(), area.height())
            self.canvas.scene().render(painter, target, self.canvas.mapToScene(area).boundingRect())
            painter.translate(10, area.height() + 10)
            bar.draw(painter, _PAPER_INK)
        image.setDevicePixelRatio(1)
        return image

    def _read(self, x: float, y: float) -> None:
        text = f"x {int(x)}, y {int(y)}"
        if self.scene and (layer := self.colour_bar.layer):
            value = layer.value_at(x / self.scene.stimulus.width, y / self.scene.stimulus.height)
            reading = f"{number(value, layer.decimals + 1)} {layer.unit}"
            text += f"  ·  {reading}"
            text = reading if self.fontMetrics().horizontalAdvance(text) > self.readout.width() else text
        self.readout.setText(text.strip())

    def _rest(self) -> None:
        self.readout.setText(self._status)
