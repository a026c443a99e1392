"""Qt's event loop, as the state layer uses it."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal


class QtEventLoop(QObject):
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None):
        super().__init__(parent)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def post(self, callback: Callable[[], object]) -> None:
        self._posted.emit(callback)

    def timer(self, interval_ms: int, callback: Callable[[], object], *, repeating: bool = False) -> QTimer:
        timer = QTimer(self, singleShot=not repeating, interval=interval_ms)
        timer.timeout.connect(lambda: callback())
        return timer

    def _call(self, callback: Callable[[], object]) -> None:
        callback()
