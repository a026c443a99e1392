"""Drawing, moving, reshaping and naming areas on a viewer's image, with the mouse or the keyboard."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLineEdit

from salengine.data.areas import Area, Point
from salengine.data.images import Stimulus

from ..state.area_store import SELECT
from ..state.session import Session
from ..widgets.canvas import ARROWS
from ..widgets.viewer import Viewer
from .drawing import AreaDrawing, handles

_REACH = 8
"""Screen pixels within which the pointer takes a handle."""
_MOUSE = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease)


class AreaEditor(QObject):
    def __init__(self, session: Session, viewer: Viewer):
        super().__init__(viewer)
        self._session, store = session, session.areas
        self._store, self._viewer, self._canvas = store, viewer, viewer.canvas
        self._image: Stimulus | None = None
        self.drawing = AreaDrawing(store.colour, self._caption)
        self._canvas.view.addItem(self.drawing, ignoreBounds=True)
        self._drag: tuple[int, Callable[[Point], Area]] | None = None
        """Which area is being dragged, and what it becomes with the pointer at a place."""
        self._corners: list[Point] = []
        self._naming: tuple[str, int] | None = None
        self.name = QLineEdit(self._canvas, placeholderText="Name", maxLength=80)
        self.name.setAccessibleName("The area's name")
        self.name.hide()
        self.name.editingFinished.connect(self._named)
        self._canvas.clicked.connect(
            lambda *place: self._store.tool == "polygon" and self._press(self._on_image(place))
        )
        self._viewport = self._canvas.viewport()
        for watched in (self._viewport, self._canvas, self.name):
            watched.installEventFilter(self)
        self._canvas.view.sigTransformChanged.connect(self._place_name)
        viewer.scene_changed.connect(self._follow_scene)
        store.changed.connect(self._follow_scene)
        store.focus_changed.connect(self._follow)
        store.measured.connect(self._redraw)

    def rename(self) -> None:
        if self._image and (index := self._chosen) is not None:
            self._naming = self._image.name, index
            self._place_name()
            self.name.setText(self._areas[index].name)
            self.name.selectAll()
            self.name.show()
            self.name.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if watched is self.name and event.key() == Qt.Key.Key_Escape:
                self._naming = None
                self._named()
                return True
            if watched is self.name and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self._named()
                return True
            return watched is self._canvas and bool(self._store.tool) and self._key(event)
        if not (isinstance(event, QMouseEvent) and watched is self._viewport and self._store.tool and self._image):
            return False
        point = self._canvas.view.mapSceneToView(self._canvas.mapToScene(event.position().toPoint()))
        place = self._on_image((point.x(), point.y()))
        if event.type() == QEvent.Type.MouseMove:
            return self._move(place)
        if event.type() not in _MOUSE or event.button() != Qt.MouseButton.LeftButton:
            return False
        self._named()
        return (self._press, self._double_click, self._release)[_MOUSE.index(event.type())](place)

    @property
    def _areas(self) -> tuple[Area, ...]:
        return self._store.on(self._image.name) if self._image else ()

    @property
    def _chosen(self) -> int | None:
        chosen = self._store.chosen
        return chosen[1] if chosen and self._image and chosen[0] == self._image.name else None

    @property
    def _pixel(self) -> float:
        """A screen pixel, in the image's."""
        return self._canvas.view.viewPixelSize()[0]

    def _on_image(self, place: Point) -> Point:
        width, height = self._image.shape[::-1] if self._image else (0, 0)
        return round(min(max(place[0], 0), width), 1), round(min(max(place[1], 0), height), 1)

    def _press(self, place: Point) -> bool:
        assert self._image
        tool, name = self._store.tool, self._store.unused_name(self._image.name)
        if tool == "polygon":
            if len(self._corners) > 2 and self._near(place, self._corners[0]):
                self._close_polygon()
            elif not (self._corners and self._near(place, self._corners[-1])):
                self._corners.append(place)
                self._move(place)
        elif tool != SELECT:
            self._drag = len(self._areas), lambda now: Area(name, tool, (place, now))
        elif not self._take_handle(place):
            # The smallest is taken, since a larger one can still be taken beside it.
            hits = [index for index, area in enumerate(self._areas) if area.contains(*place)]
            index = min(hits, key=lambda index: math.prod(_size(self._areas[index])), default=None)
            self._store.choose(None if index is None else (self._image.name, index))
            if index is None:
                return False
            area = self._areas[index]
            self._drag = index, lambda now: self._shifted(area, (now[0] - place[0], now[1] - place[1]))
        return True

    def _take_handle(self, place: Point) -> bool:
        if (index := self._chosen) is None:
            return False
        area = self._areas[index]
        corners = [(x, y) for x, y in handles(area).tolist()]
        at = min(range(len(corners)), key=lambda at: math.dist(place, corners[at]))
        if not self._near(place, corners[at]):
            return False
        before, after = (corners[:at], corners[at + 1 :]) if area.shape == "polygon" else ([corners[at - 2]], [])
        self._drag = index, lambda now: replace(area, points=(*before, now, *after))
        return True

    def _move(self, place: Point) -> bool:
        if self._drag:
            index, shape = self._drag
            self.drawing.areas = (*self._areas[:index], shape(place), *self._areas[index + 1 :])
        elif self._corners:
            self.drawing.trail = (*self._corners, place)
        else:
            return False
        self._redraw()
        return True

    def _release(self, place: Point) -> bool:
        if not self._drag:
            return self._store.tool != SELECT
        (index, _), self._drag = self._drag, None
        dragged = self.drawing.areas[index : index + 1]
        if self._store.tool == SELECT and dragged == self._areas[index : index + 1]:
            self._canvas.clicked.emit(*place)
        elif dragged and min(_size(dragged[0])) >= min(3 * self._pixel, 1 if index < len(self._areas) else math.inf):
            self._put(index, dragged[0])
        self._follow()
        return True

    def _double_click(self, _place: Point) -> bool:
        if self._corners:
            self._close_polygon()
        else:
            self.rename()
        return True

    def _key(self, event: QKeyEvent) -> bool:
        key, index, drawing = Qt.Key(event.key()), self._chosen, self._store.tool != SELECT
        if key == Qt.Key.Key_Escape:
            self._store.use(self._store.tool if self._corners or self._drag else "")
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2) and (index is not None or drawing):
            self._enter()
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._store.delete_chosen()
        elif key in ARROWS and index is not None:
            area, step = self._areas[index], max(1, round(4 * self._pixel))
            across, down = (step * sign for sign in ARROWS[key])
            if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._put(index, self._shifted(area, (across, down)))
                return True
            (left, top, right, bottom), (width, height) = area.box, _size(area)
            right, bottom = self._on_image((max(right + across, left + 1), max(bottom + down, top + 1)))
            scale = (right - left) / (width or 1), (bottom - top) / (height or 1)
            self._put(index, area.transformed(scale, (left * (1 - scale[0]), top * (1 - scale[1]))))
        else:
            return False
        return True

    def _enter(self) -> None:
        """With a shape's tool and no corners yet, this puts that shape in the middle, to be moved by the arrows."""
        if self._corners:
            self._close_polygon()
        elif self._image and self._store.tool in ("rectangle", "ellipse"):
            middle = Area(self._store.unused_name(self._image.name), self._store.tool, ((0.375, 0.375), (0.625, 0.625)))
            self._put(len(self._areas), middle.transformed(self._image.shape[::-1]))
        else:
            self.rename()

    def _close_polygon(self) -> None:
        if self._image and len(self._corners) > 2:
            self._put(
                len(self._areas), Area(self._store.unused_name(self._image.name), "polygon", tuple(self._corners))
            )

    def _put(self, index: int, area: Area) -> None:
        assert self._image
        new = index == len(self._areas)
        self._store.put(self._image.name, (*self._areas[:index], area, *self._areas[index + 1 :]), index)
        if new:
            self._store.use(SELECT)
            self.rename()

    def _place_name(self) -> None:
        """Over the area's label, which moves when a banner takes some of the canvas's room."""
        if self._naming and (index := self._chosen) is not None:
            corner = self._canvas.mapFromScene(self._canvas.view.mapViewToScene(QPointF(*self._areas[index].box[:2])))
            self.name.resize(160, self.name.sizeHint().height())
            room = self._canvas.size() - self.name.size()
            x, y = np.clip((corner.x() - 2, corner.y() - self.name.height()), 0, (room.width(), room.height())).tolist()
            self.name.move(QPoint(x, y))

    def _named(self) -> None:
        naming, self._naming = self._naming, None
        if self.name.isVisible():
            self._canvas.setFocus()
            self.name.hide()
        if naming and (name := self.name.text().strip()):
            areas = self._store.on(naming[0])
            self._store.put(
                naming[0], [replace(a, name=name) if n == naming[1] else a for n, a in enumerate(areas)], naming[1]
            )

    def _shifted(self, area: Area, by: Point) -> Area:
        """As far as the image's edge allows."""
        assert self._image
        left, top, right, bottom = area.box
        least, most = (
            (-max(left, 0), -max(top, 0)),
            np.maximum((self._image.width - right, self._image.height - bottom), 0),
        )
        across, down = np.clip(by, least, most).tolist()
        return area.transformed(shift=(across, down))

    def _near(self, one: Point, other: Point) -> bool:
        return math.dist(one, other) < _REACH * self._pixel

    def _caption(self, name: str) -> str:
        image = self._image.name if self._image else ""
        seen, measures = self._store.seen.get(image, {}).get(name), self._store.measures.get(image, {}).get(name)
        time = f" in {self._store.within_ms / 1000:g} s" if self._store.within_ms else ""
        facts = [f"{seen.rounded} will look{time}"] if seen else []
        if measures and measures.viewings:
            facts.append(f"{measures.viewings_that_looked} of {measures.viewings} looked")
        return f"  {', '.join(facts)}" if facts else ""

    def _follow_scene(self) -> None:
        scene = self._viewer.scene
        if scene and (dataset := self._session.dataset):
            self._store.measure(scene, dataset)
        if (image := scene.stimulus if scene else None) != self._image:
            self._named()
            self._image = image
            self.drawing.cover(QRectF(0, 0, image.width, image.height) if image else QRectF())
            self._follow()

    def _follow(self) -> None:
        self._drag, self._corners = None, []
        self.drawing.areas, self.drawing.chosen, self.drawing.trail = self._areas, self._chosen, ()
        self.drawing.setVisible(self._store.visible)
        drawing = self._store.tool not in ("", SELECT)
        self._viewport.setCursor(Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor)
        self._redraw()

    def _redraw(self) -> None:
        self.drawing.update()


def _size(area: Area) -> Point:
    left, top, right, bottom = area.box
    return right - left, bottom - top
