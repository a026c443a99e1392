"""Where the keyboard's focus starts, where Tab takes it, and how it shows."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QLayout, QScrollArea, QSplitter, QWidget


class Enterable(QWidget):
    entrance: QWidget | None = None
    """What gets the focus first. As a focus proxy, it would make Tab skip all that comes before it."""

    def enter(self) -> None:
        if isinstance(self.entrance, Enterable):
            self.entrance.enter()
        else:
            (self.entrance or self).setFocus()


def order_as_laid_out(page: QWidget) -> list[QWidget]:
    """Qt's own order is that of creation, which puts every row that came later at the end. Returns Tab's stops."""
    stops = [one for one in _laid_out(page) if one.isEnabled() and one.focusPolicy() & Qt.FocusPolicy.TabFocus]
    for one, following in pairwise(stops):
        QWidget.setTabOrder(one, following)
    return stops


def _laid_out(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    inner: list[QWidget | QLayout | None] = []
    if isinstance(part, QLayout):
        inner = [item.widget() or item.layout() for item in map(part.itemAt, range(part.count())) if item]
    elif part and part.isVisible():
        yield part
        if isinstance(part, QSplitter):
            inner = [part.widget(place) for place in range(part.count())]
        else:
            inner = [part.widget() if isinstance(part, QScrollArea) else part.layout()]
    for one in inner:
        yield from _laid_out(one)


class FocusRing(QObject):
    """Outlines the list, table or picture that has the focus, once Tab has been used. They draw no mark."""

    def __init__(self, parent: QObject):
        super().__init__(parent)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def _follow(self, old: QWidget | None, new: QWidget | None) -> None:
        if isinstance(new, QAbstractScrollArea) and new.window().testAttribute(
            Qt.WidgetAttribute.WA_KeyboardFocusChange
        ):
            (new.findChild(_Ring, options=Qt.FindChildOption.FindDirectChildrenOnly) or _Ring(new)).show()


class _Ring(QFrame):
    def __init__(self, view: QWidget):
        super().__init__(view)
        self.setProperty("role", "ring")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(view.size())
        view.installEventFilter(self)

    def eventFilter(self, view: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.hide()
        elif event.type() == QEvent.Type.Resize and isinstance(view, QWidget):
            self.resize(view.size())
        return False
