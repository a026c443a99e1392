"""An image under its layers, with zoom and pan. It knows no session, so several can stand side by side."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsItem

from ..state.layers import Appearance, Layer, LineLayer, MapLayer, PathLayer, PointLayer
from ..state.scene import Scene
from .overlay import Crosshair, Dots, Scanpaths
from .photo import Photo

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_STRIDE = 16
"""Screen pixels that an arrow key moves the crosshair by. With Shift it is one."""
_STEEPEST_FITTED, _FIRST_VIEW = 3.0, 1.5
"""Heights, in widths of the image."""


class _View(pg.ViewBox):
    """Dragging pans, and with Shift it draws a box."""

    boxed = Signal(QRectF)
    clicked = Signal(QPointF, bool)

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.clicked.emit(self.mapToView(event.pos()), event.double())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if not (self.rbScaleBox.isVisible() or event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        self.updateScaleBox(event.buttonDownPos(), event.pos())
        if event.isFinish():
            self.rbScaleBox.hide()
            self.boxed.emit(QRectF(self.mapToView(event.buttonDownPos()), self.mapToView(event.pos())).normalized())


class Canvas(pg.GraphicsView):
    """Signals carry pixels of the full-size image, and only places that lie on it."""

    hovered = Signal(float, float)
    left = Signal()
    moved = Signal()
    clicked = Signal(float, float)
    box_dragged = Signal(float, float, float, float)

    def __init__(self) -> None:
        self._fitted = False
        super().__init__(background=None)
        self.setProperty("role", "stage")
        self.setAccessibleName("Image")
        self.setAcceptDrops(False)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self.view = _View(lockAspect=True, invertY=True, enableMenu=False)
        self.view.disableAutoRange()
        self.setCentralItem(self.view)
        self._shown: Scene | None = None
        self._bounds = QRectF()
        self._photo, self._crosshair = Photo(), Crosshair()
        for item in (self._photo, self._crosshair):
            self.view.addItem(item, ignoreBounds=True)
        self._drawn: dict[Layer, list[QGraphicsItem]] = {}
        self._replayed: tuple[Mapping[str, str | None], float] = {}, math.inf
        self.view.sigRangeChangedManually.connect(self._moved)
        self.view.clicked.connect(self._click)
        self.view.boxed.connect(self._box)
        self.scene().sigMouseMoved.connect(self._hover)

    def show_scene(self, scene: Scene | None, appearance: Callable[[Layer], Appearance]) -> None:
        """Zoom and position stay for as long as the image does. A layer is drawn when it is first visible."""
        if scene is not self._shown:
            self._replace(scene)
        for order, layer in enumerate(scene.layers if scene else (), 1):
            if appearance(layer).visible and layer not in self._drawn:
                self._drawn[layer] = self._draw(layer)
                for item in self._drawn[layer]:
                    self.view.addItem(item, ignoreBounds=True)
            for item in self._drawn.get(layer, ()):
                item.setZValue(order if isinstance(layer, MapLayer) else order + 10_000)
                item.setVisible(appearance(layer).visible)
                item.setOpacity(appearance(layer).opacity)

    def replay(self, viewers: Mapping[str, str | None], until_ms: float) -> None:
        """Show scanpaths up to a moment. `viewers` has, by each layer's name, one viewer or None for all."""
        self._replayed = viewers, until_ms
        for item in (item for items in self._drawn.values() for item in items if isinstance(item, Scanpaths)):
            item.replay(*self._replayed)

    def fit(self) -> None:
        self._fit()
        self.moved.emit()

    def zoom(self, factor: float) -> None:
        self.view.scaleBy((1 / factor, 1 / factor))
        self._moved()

    def mirror(self, other: Canvas) -> None:
        """Show the part of the image that another canvas shows."""
        if other._fitted:
            self._fit()
        else:
            self._fitted = False
            self.view.setRange(other.view.viewRect(), padding=0)

    def image_area(self) -> QRect:
        """The part of this widget that the image covers."""
        return (
            self.mapFromScene(self.view.mapViewToScene(self._bounds)).boundingRect().adjusted(1, 1, -2, -2)
            & self.rect()
        )

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._fitted:
            self._fit()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.left.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows move a crosshair, and Enter or Space clicks there."""
        key = Qt.Key(event.key())
        if self._shown and key in ARROWS:
            stride = 1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else _STRIDE
            self._aim(self._crosshair.place + QPointF(*ARROWS[key]) * stride * self.view.viewPixelSize()[0])
        elif self._crosshair.isVisible() and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._click(self._crosshair.place, False)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if self._shown and event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._aim(self._crosshair.place)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._crosshair.hide()

    def _aim(self, wanted: QPointF) -> None:
        x, y = min(max(wanted.x(), 0), self._bounds.width() - 1), min(max(wanted.y(), 0), self._bounds.height() - 1)
        self._crosshair.place, seen = QPointF(x, y), self.view.viewRect()
        self._crosshair.show()
        self._crosshair.update()
        if not seen.contains(x, y):
            self.view.translateBy(self._crosshair.place - seen.center())
            self._moved()
        self.hovered.emit(x, y)

    def _replace(self, scene: Scene | None) -> None:
        previous, self._shown = self._shown, scene
        lasting = scene.layers if scene and previous and previous.stimulus == scene.stimulus else ()
        for layer in self._drawn.keys() - set(lasting):
            for item in self._drawn.pop(layer):
                self.view.removeItem(item)
        if scene is None:
            self._bounds = QRectF()
            self._photo.show_pixels(None, self._bounds)
        elif previous is None or previous.photo is not scene.photo:
            self._bounds = QRectF(0, 0, scene.stimulus.width, scene.stimulus.height)
            self._photo.show_pixels(scene.photo, self._bounds)
            self._crosshair.cover(self._bounds)
            if previous is None or previous.stimulus != scene.stimulus:
                self._crosshair.hide()
                self._crosshair.place = self._bounds.center()
                self.fit()
                self._show_top_of_long_page()

    def _show_top_of_long_page(self) -> None:
        """Fitted whole, it would be a thin strip."""
        width = self._bounds.width()
        if self._bounds.height() > _STEEPEST_FITTED * width:
            self.view.setRange(QRectF(0, 0, width, _FIRST_VIEW * width), padding=0.025)
            self._moved()

    def _draw(self, layer: Layer) -> list[QGraphicsItem]:
        if isinstance(layer, MapLayer):
            options = {"levels": layer.levels, "lut": layer.paint, "rect": self._bounds}
            return [pg.ImageItem(layer.values, axisOrder="row-major", **options)]
        if isinstance(layer, PointLayer):
            size = 7 if len(layer.x) < 500 and self.width() > 500 else 4.5
            return [Dots(layer, size, self._bounds)]
        if isinstance(layer, PathLayer):
            paths = Scanpaths(layer, self._bounds)
            paths.replay(*self._replayed)
            return [paths]
        assert isinstance(layer, LineLayer)
        # A dark edge keeps a line visible on a light image.
        return [
            pg.PlotCurveItem(*line.points.T, pen=pg.mkPen(colour, width=width), connect="finite", antialias=True)
            for line in layer.lines
            for colour, width in (("#00000060", line.width + 1.5), (line.colour, line.width))
        ]

    def _fit(self) -> None:
        self._fitted = True
        if not self._bounds.isEmpty():
            self.view.setRange(self._bounds, padding=0.025)

    def _moved(self) -> None:
        self._fitted = False
        self.moved.emit()

    def _hover(self, position: QPointF) -> None:
        point = self.view.mapSceneToView(position)
        if self._bounds.contains(point):
            self.hovered.emit(point.x(), point.y())
        else:
            self.left.emit()

    def _click(self, point: QPointF, double: bool) -> None:
        if double:
            self.fit()
        elif self._bounds.contains(point):
            self.clicked.emit(point.x(), point.y())

    def _box(self, box: QRectF) -> None:
        if not (box := box & self._bounds).isEmpty():
            self.box_dragged.emit(box.left(), box.top(), box.right(), box.bottom())
