"""Ways of telling the user something: the banner, an empty view's hint, and a question."""

from __future__ import annotations

import re
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QMessageBox, QPushButton, QSizePolicy, QWidget

from ..state.messages import Message, Remedy
from .focus import Enterable
from .parts import STRETCH, button, column, empty, frame, label, row, tool
from .theme import icon

_LONGEST = 900


class Banner(QFrame):
    """The latest message, with a button for each of its remedies."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.text = label(wrap=True)
        self.buttons: dict[str, QPushButton] = {}
        self._remedies = row()
        dismiss = tool("close", "Dismiss", self.hide)
        self.setLayout(row(self.text, self._remedies, dismiss, margins=(14, 4), grow=self.text))
        self.hide()

    def show_message(self, message: Message | None) -> None:
        self.setVisible(message is not None)
        if message is None:
            return
        self.setProperty("alarming", message.is_warning)
        self.style().polish(self)
        self.text.setText(message.text if len(message.text) < _LONGEST else message.text[:_LONGEST] + "…")
        empty(self._remedies)
        self.buttons = {one.title: button(one.title, partial(self._apply, one)) for one in message.remedies}
        for one in self.buttons.values():
            self._remedies.addWidget(one)

    def _apply(self, remedy: Remedy) -> None:
        self.hide()
        remedy.run()


class EmptyState(Enterable):
    """Stands in for a view that has nothing to show, and says what would fill it."""

    def __init__(self, title: str, text: str, *buttons: QWidget, below: QWidget | None = None):
        super().__init__()
        self.entrance = next(iter(buttons), None)
        self.title, self.text, logo = label(title, "hero"), label(text, "muted", wrap=True), label()
        logo.setPixmap(icon("studio").pixmap(QSize(72, 72), self.devicePixelRatio()))
        for part in (logo, self.title, self.text):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        content = column(STRETCH, logo, self.title, self.text, row(STRETCH, *buttons, STRETCH), STRETCH, margins=48)
        if below:
            content.insertWidget(content.count() - 1, below)
        content.setSpacing(18)
        card = frame("drop", content)
        card.setFixedWidth(700)
        card.setMaximumHeight(420)
        card.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        card.setMinimumHeight(340)
        self.setLayout(row(STRETCH, card, STRETCH))


def confirm(parent: QWidget, title: str, question: str, verb: str) -> bool:
    """Ask before something is lost. Enter and Esc both cancel."""
    box = QMessageBox(QMessageBox.Icon.Warning, title, question, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    go_on = box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    return box.clickedButton() is go_on


def bulleted(notes: list[str], most: int = 30) -> str:
    more = [f"… and {len(notes) - most:,} more."] if len(notes) > most else []
    text = "\n".join([*(f"•  {note}" for note in notes[:most]), *more])
    # Zero-width spaces let long file names wrap.
    return re.sub(r"([_\\]|[^\W_]{24})", "\\1\N{ZERO WIDTH SPACE}", text)
