"""Small building blocks. Text that passes through them stays text, and a `role` picks a rule of the style sheet."""

from __future__ import annotations

import html
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from .theme import icon

STRETCH = None
Part = QWidget | QLayout | None
Index = QModelIndex | QPersistentModelIndex
Margins = int | tuple[int, int]


def tip(text: str) -> str:
    """A tooltip that wraps, and shows the text literally."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setText(text)
    made.setProperty("role", role)
    if wrap:
        # A long path has nowhere to break, and must not widen the window.
        made.setMinimumWidth(1)
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


class Caption(QLabel):
    """One line that takes the room there is, and loses its middle or its end if that is too little."""

    def __init__(self, role: str = "", elide: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle):
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._elide = elide
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), self._elide, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setProperty("role", role)
    made.clicked.connect(lambda: clicked())
    return made


def tool(icon_name: str, explanation: str, clicked: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setIcon(icon(icon_name))
    made.setIconSize(QSize(18, 18))
    made.setToolTip(explanation)
    made.setAccessibleName(explanation)
    made.clicked.connect(lambda: clicked())
    return made


def row(*parts: Part, margins: Margins = 0, spacing: int = 8, grow: Part = None) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margins, spacing, grow)


def column(*parts: Part, margins: Margins = 0, spacing: int = 8, grow: Part = None) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, spacing, grow)


def grid(across: int, down: int) -> QGridLayout:
    """With these gaps between its cells."""
    made = QGridLayout()
    made.setHorizontalSpacing(across)
    made.setVerticalSpacing(down)
    return made


def frame(role: str, layout: QLayout) -> QFrame:
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    content.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


def tab_bar(*titles: str) -> QTabBar:
    made = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
    for title in titles:
        made.addTab(title)
    return made


def split(sizes: Mapping[QWidget, int]) -> QSplitter:
    """Cards side by side, at these widths until the user drags the gap between them."""
    made = QSplitter(handleWidth=10, childrenCollapsible=False)
    made.setProperty("role", "open")
    for card in sizes:
        made.addWidget(card)
    made.setSizes(list(sizes.values()))
    return made


def picture(pixels: NDArray[np.uint8]) -> QImage:
    """From (rows, columns, 3), which it does not keep. Any thread may call this."""
    pixels, (rows, columns, _) = np.ascontiguousarray(pixels), pixels.shape
    return QImage(pixels.data, columns, rows, 3 * columns, QImage.Format.Format_RGB888).convertToFormat(
        QImage.Format.Format_RGB32
    )


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], margins: Margins, spacing: int, grow: Part) -> QBoxLayout:
    across, down = (margins, margins) if isinstance(margins, int) else margins
    layout.setContentsMargins(across, down, across, down)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addWidget(part, int(part is grow))
    return layout
