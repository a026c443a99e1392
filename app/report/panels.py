"""The list of sections, and the editor of one section's title and captions."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLabel, QLineEdit, QPlainTextEdit, QWidget

from salengine.report.document import Section
from salengine.report.outline import NEEDS, SECTIONS, Outline

from ..widgets.check_list import KEY, CheckList
from ..widgets.parts import STRETCH, button, column, empty, frame, label, row, tip


class SectionList(CheckList):
    """Dragging, or Ctrl with an arrow key, moves a section."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__("Sections")
        self.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.itemChanged.connect(self.changed)
        self.model().rowsMoved.connect(self.changed)

    @property
    def current(self) -> str:
        return self.currentItem().data(KEY) if self.currentItem() else ""

    def show_outline(self, outline: Outline) -> None:
        chosen = outline.sections or ()
        if self.count() and list(chosen) == self.ticked():
            return
        self.offer({key: SECTIONS[key] for key in (*chosen, *SECTIONS)}, chosen)
        self.setCurrentRow(0)

    def showEvent(self, event: object) -> None:
        self.setFixedHeight(self.count() * self.sizeHintForRow(0) + 10)

    def shift(self, step: int) -> None:
        if 0 <= (place := self.currentRow() + step) < self.count() and self.currentItem():
            self.insertItem(place, self.takeItem(self.currentRow()))
            self.setCurrentRow(place)
            self.changed.emit()

    def dim(self, empty_ones: Collection[str]) -> None:
        self.blockSignals(True)
        for item in self.entries():
            lacking = (key := item.data(KEY)) in empty_ones and key in NEEDS
            item.setData(Qt.ItemDataRole.ForegroundRole, self.palette().placeholderText() if lacking else None)
            item.setText(SECTIONS[key] + " (empty)" * lacking)
            item.setToolTip(tip(f"It needs {NEEDS[key]}." if lacking else ""))
        self.blockSignals(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.key() in steps:
            self.shift(steps[event.key()])
        else:
            super().keyPressEvent(event)


class Editor(QWidget):
    edited = Signal(str, str)
    """A key and its text, which is empty for the usual one."""
    visited = Signal(str)
    export_requested = Signal(str)
    copied = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._parts = column(spacing=12)
        self.setLayout(column(self._parts, STRETCH))
        self.captions: dict[str, QPlainTextEdit] = {}
        self.title: QLineEdit | None = None
        self._headings: dict[str, QLabel] = {}
        self._shown: object = None
        self._prose = ""

    def show_labels(self, labels: Mapping[str, str]) -> None:
        for key, heading in self._headings.items():
            heading.setText(labels.get(key, ""))

    def show_section(self, section: Section | None, outline: Outline, instead: str = "") -> None:
        """The fields stay while the same section does, since the user may be typing in one."""
        shown = (section.key, [(part.key, part.caption) for part in section.parts]) if section else instead
        self._prose = section.prose if section else ""
        if shown == self._shown:
            return
        empty(self._parts)
        self._shown, self.captions, self._headings, self.title = shown, {}, {}, None
        if section is None:
            self._parts.addWidget(label(instead, "muted", wrap=True))
            return
        if section.title:
            self.title = QLineEdit(outline.texts.get(section.key, ""), placeholderText=section.title)
            self.title.setAccessibleName("Section title")
            self.title.textEdited.connect(partial(self.edited.emit, section.key))
            self._parts.addWidget(frame("", column(label("Section title", "heading"), self.title, spacing=5)))
        if not section.parts:
            self._parts.addWidget(button("Copy the text", self._copy))
        for part in section.parts:
            field = self.captions[part.key] = _Caption(outline.text(part.key, part.caption), part.caption)
            field.setAccessibleName(f"Caption of {part.key}")
            field.edited.connect(partial(self.edited.emit, part.key))
            field.entered.connect(partial(self.visited.emit, part.key))
            export = button("Export…", partial(self.export_requested.emit, part.key), "link")
            heading = self._headings[part.key] = label(role="heading")
            self._parts.addWidget(
                frame("", column(row(heading, STRETCH, export), frame("card", column(field, margins=3)), spacing=2))
            )

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._prose)
        self.copied.emit()


class _Caption(QPlainTextEdit):
    edited = Signal(str)
    entered = Signal()

    def __init__(self, text: str, usual: str):
        super().__init__(placeholderText=usual, tabChangesFocus=True)
        self.setPlainText(text)
        self.setAcceptDrops(False)
        self.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 12)
        self.textChanged.connect(lambda: self.edited.emit("" if self.toPlainText() == usual else self.toPlainText()))

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.entered.emit()
