"""The object through which long work reports progress and is cancelled."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from .errors import Cancelled

T = TypeVar("T")


class Progress:
    """Reports to nobody. The command line and the window override `show` and `publish`."""

    def __init__(self) -> None:
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        """Make the work raise `Cancelled` at its next report. Any thread may call this."""
        self._cancelled.set()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def update(self, stage: str, done: int = 0, total: int = 0) -> None:
        """Report `done` of `total` steps of a stage; a total of 0 means that the length is unknown."""
        self.check()
        self.show(stage, done, total)

    def track(self, items: Iterable[T], stage: str, total: int | None = None) -> Iterator[T]:
        """Yield the items, reporting each as one step."""
        if total is None:
            total = len(items) if isinstance(items, Sized) else 0
        self.update(stage, 0, total)
        for done, item in enumerate(items, 1):
            yield item
            self.update(stage, done, total)

    def show(self, stage: str, done: int, total: int) -> None:
        """Display a report."""

    def publish(self, result: object) -> None:
        """Receive a partial result, such as a point of a training curve. A terminal prints its `log_line`."""


class _Silent(Progress):
    def cancel(self) -> None:
        raise TypeError("SILENT is shared by all callers; pass a Progress() of your own to cancel work.")


SILENT: Progress = _Silent()
