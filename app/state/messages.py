"""What the banner at the top of the window says."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from salengine.errors import UserError

from .signal import Signal


@dataclass(frozen=True)
class Remedy:
    """A button beside a message."""

    title: str
    run: Callable[[], object]


@dataclass(frozen=True)
class Message:
    text: str
    remedies: tuple[Remedy, ...]
    is_warning: bool


class Messages:
    def __init__(self) -> None:
        self.posted = Signal[Message | None]()
        """None takes the last message away."""
        self.failed = Signal[Exception]()
        """The window words these, and adds the remedies that fit their type."""

    def inform(self, text: str, *remedies: Remedy) -> None:
        self.posted.emit(Message(text, remedies, is_warning=False))

    def warn(self, text: str, *remedies: Remedy) -> None:
        self.posted.emit(Message(text, remedies, is_warning=True))

    def fail(self, error: Exception) -> None:
        self.failed.emit(error)

    def dismiss(self) -> None:
        self.posted.emit(None)


def error_text(error: Exception) -> str:
    """The message of a user's mistake says it all. An unexpected error is named by its type too."""
    return str(error) if isinstance(error, UserError | OSError) else f"{type(error).__name__}: {error}"
