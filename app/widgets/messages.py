"""Ways of telling the user something without stopping them."""

from __future__ import annotations

import re
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from ..theme import icon
from .focus import Enterable
from .parts import STRETCH, button, column, frame, label, row, tool

Remedy = tuple[str, Callable[[], object]]
"""A button's title, and what it does."""


class Banner(QFrame):
    """The latest problem, with the ways to mend it."""

    def __init__(self, open_settings: Callable[[], object], retry: Callable[[], object]):
        super().__init__()
        self.setProperty("role", "banner")
        self.text = label(wrap=True)
        self.settings = button("Settings…", open_settings)
        self.retry = button("Try again", retry)
        self.retry.clicked.connect(self.hide)
        self.remedy = button("", self._mend)
        self._remedy: Remedy | None = None
        dismiss = tool("close", "Dismiss", self.hide)
        self.setLayout(row(self.text, self.remedy, self.retry, self.settings, dismiss, margins=(14, 4), grow=self.text))
        self.hide()

    def inform(self, message: str) -> None:
        self.say(message, alarming=False)

    def say(self, message: str, remedy: Remedy | None = None, *, alarming: bool = True) -> None:
        self.setProperty("alarming", alarming)
        self.style().polish(self)
        self._remedy = remedy
        self.remedy.setText(remedy[0] if remedy else "")
        self.remedy.setVisible(remedy is not None)
        self.text.setText(message if len(message) < 900 else message[:900] + "…")
        about_settings = alarming and bool(re.search(r"\b(weights|device|settings?)\b", message, re.IGNORECASE))
        self.settings.setVisible(about_settings)
        self.retry.setVisible(about_settings)
        self.show()

    def _mend(self) -> None:
        self.hide()
        if self._remedy:
            self._remedy[1]()


class Invitation(Enterable):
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


def bulleted(notes: list[str], most: int = 30) -> str:
    more = [f"… and {len(notes) - most:,} more."] if len(notes) > most else []
    text = "\n".join([*(f"•  {note}" for note in notes[:most]), *more])
    # Zero-width spaces let long file names wrap.
    return re.sub(r"([_\\]|[^\W_]{24})", "\\1\N{ZERO WIDTH SPACE}", text)
