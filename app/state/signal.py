"""How the state layer tells widgets of changes without knowing them."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Generic, TypeVarTuple

Arguments = TypeVarTuple("Arguments")


class Signal(Generic[*Arguments]):
    """Like Qt's signals, for the GUI thread alone: listeners are called at once, in the order of connecting."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[*Arguments], object]] = []

    def connect(self, listener: Callable[[*Arguments], object]) -> None:
        """A widget's method is disconnected when the widget is destroyed. A lambda stays connected."""
        self._listeners.append(listener)
        owner = getattr(listener, "__self__", None)
        if destroyed := getattr(owner, "destroyed", None):
            destroyed.connect(lambda: self.disconnect(listener))

    def disconnect(self, listener: Callable[[*Arguments], object]) -> None:
        self._listeners = [other for other in self._listeners if other is not listener]

    def emit(self, *arguments: *Arguments) -> None:
        for listener in tuple(self._listeners):
            try:
                listener(*arguments)
            except Exception as error:
                # A fault in one view must not leave the other views, or the state, half updated.
                sys.excepthook(type(error), error, error.__traceback__)
