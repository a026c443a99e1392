"""Ways of telling the user something without stopping them."""

from __future__ import annotations

import re
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QWidget

from ..theme import icon
from .parts import STRETCH, button, column, frame, label, row, tool


class Banner(QFrame):
    """The latest problem, with the ways to mend it."""

    def __init__(self, open_settings: Callable[[], object], retry: Callable[[], object]):
        super().__init__()
        self.setProperty("role", "banner")
        self.text = label(wrap=True)
        self.settings = button("Settings…", open_settings)
        self.retry = button("Try again", retry)
        self.retry.clicked.connect(self.hide)
        dismiss = tool("close", "Dismiss", self.hide)
        self.setLayout(row(self.text, self.retry, self.settings, dismiss, margins=(14, 8), grow=self.text))
        self.hide()

    def say(self, message: str) -> None:
        self.text.setText(message if len(message) < 900 else message[:900] + "…")
        about_settings = bool(re.search(r"\b(weights|device|settings?)\b", message, re.IGNORECASE))
        self.settings.setVisible(about_settings)
        self.retry.setVisible(about_settings)
        self.show()


class Invitation(QWidget):
    """Stands in for a view that has nothing to show, and says what would fill it."""

    def __init__(self, title: str, text: str, *buttons: QWidget):
        super().__init__()
        self.title, self.text, logo = label(title, "hero"), label(text, "muted", wrap=True), label()
        logo.setPixmap(icon("studio").pixmap(QSize(72, 72), self.devicePixelRatio()))
        for part in (logo, self.title, self.text):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        content = column(STRETCH, logo, self.title, self.text, row(STRETCH, *buttons, STRETCH), STRETCH, margins=48)
        content.setSpacing(18)
        card = frame("drop", content)
        card.setFixedSize(660, 390)
        self.setLayout(column(STRETCH, row(STRETCH, card, STRETCH), STRETCH))


def bulleted(notes: list[str], most: int = 30) -> str:
    more = [f"… and {len(notes) - most:,} more."] if len(notes) > most else []
    text = "\n".join([*(f"•  {note}" for note in notes[:most]), *more])
    # Zero-width spaces let long file names wrap.
    return re.sub(r"([_\\]|[^\W_]{24})", "\\1\N{ZERO WIDTH SPACE}", text)
