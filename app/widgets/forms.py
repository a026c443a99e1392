"""Parts of dialogs that collect input."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from salengine.errors import UserError

from .focus import order_as_laid_out
from .parts import STRETCH, button, column, label, row


def choice(name: str, titles: Mapping, chosen: object = None) -> QComboBox:
    """A combo box whose data are the mapping's keys."""
    box = QComboBox()
    box.setAccessibleName(name)
    refill(box, titles, chosen)
    return box


def tick(title: str, checked: bool) -> QCheckBox:
    box = QCheckBox(title)
    box.setChecked(checked)
    return box


def refill(box: QComboBox, titles: Mapping, chosen: object = None) -> None:
    """Keeps the present choice, unless another is given."""
    chosen = box.currentData() if chosen is None else chosen
    box.clear()
    for key, title in titles.items():
        box.addItem(title, key)
    select(box, chosen)


def select(box: QComboBox, key: object) -> None:
    """The entry with this key, or else the first."""
    box.setCurrentIndex(max(0, box.findData(key)))


class PathField(QWidget):
    """A typed or browsed path."""

    changed = Signal()

    def __init__(self, hint: str, *, files: bool = False, folders: bool = True):
        super().__init__()
        self.text = QLineEdit(placeholderText=hint, clearButtonEnabled=True)
        self.text.textChanged.connect(self.changed)
        browsers = [button("File…", lambda: self._take(QFileDialog.getOpenFileName(self)[0]))] if files else []
        if folders:
            browsers.append(button("Folder…", lambda: self._take(QFileDialog.getExistingDirectory(self))))
        self.setLayout(row(self.text, *browsers, grow=self.text))

    @property
    def path(self) -> Path | None:
        text = self.text.text().strip()
        return Path(text).expanduser().absolute() if text else None

    def _take(self, path: str) -> None:
        if path:
            self.text.setText(path)


class FormDialog(QDialog):
    """Stays open, with the reason shown, if `start` raises a `UserError`. It deletes itself once closed."""

    def __init__(self, parent: QWidget, title: str, introduction: str, verb: str):
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form = QFormLayout(verticalSpacing=10, horizontalSpacing=16)
        self.problem = label(role="warning", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        parts = label(introduction, "muted", wrap=True), self.form, self.problem, STRETCH, buttons
        self.setLayout(column(*parts, margins=20, spacing=14))
        self.setMinimumWidth(640)

    def showEvent(self, event: QShowEvent) -> None:
        """The buttons were made before the fields, but the keyboard should start at the top."""
        super().showEvent(event)
        if not event.spontaneous():
            order_as_laid_out(self)[0].setFocus()

    def start(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.start()
        except (UserError, OSError) as error:
            self.problem.setText(str(error))
        else:
            super().accept()
