"""What the state layer needs from the GUI toolkit."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol


class Timer(Protocol):
    def start(self) -> None: ...

    def stop(self) -> None: ...


class EventLoop(Protocol):
    def post(self, callback: Callable[[], object]) -> None:
        """Run the callback on the GUI thread, after the present event. Any thread may call this."""

    def timer(self, interval_ms: int, callback: Callable[[], object], *, repeating: bool = False) -> Timer:
        """A timer that is not started yet."""
