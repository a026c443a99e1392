"""Unexpected errors, from any thread, go to a log file and to a dialog."""

from __future__ import annotations

import logging
import sys
import threading
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from salengine.settings import data_folder

from ..widgets.text_dialog import TextDialog

LOG = logging.getLogger("salstudio")
_MOST_SHOWN = 20
"""An error in painting repeats many times a second."""


def log_file() -> Path:
    return data_folder() / "logs" / "salstudio.log"


class ErrorReporter(QObject):
    """Takes over Python's hooks for uncaught exceptions, until `close`."""

    _logged = Signal(str)

    def __init__(self, window: QWidget):
        super().__init__(window)
        self.dialog: TextDialog | None = None
        self._window, self._seen = window, set[str]()
        self._logged.connect(self._show, Qt.ConnectionType.QueuedConnection)
        self._handlers: list[logging.Handler] = [_Relay(self)]
        if sys.stderr:
            self._handlers.append(logging.StreamHandler())
        with suppress(OSError):  # On a read-only disk there is still the dialog.
            log_file().parent.mkdir(parents=True, exist_ok=True)
            self._handlers.append(RotatingFileHandler(log_file(), maxBytes=2**20, backupCount=1, encoding="utf-8"))
            self._handlers[-1].setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        for handler in self._handlers:
            LOG.addHandler(handler)
        self._hooks = sys.excepthook, threading.excepthook
        sys.excepthook = lambda _, error, __: LOG.error("Unexpected error", exc_info=error)
        threading.excepthook = lambda fault: LOG.error("Unexpected error in a thread", exc_info=fault.exc_value)

    def close(self) -> None:
        sys.excepthook, threading.excepthook = self._hooks
        for handler in self._handlers:
            LOG.removeHandler(handler)
            handler.close()

    def _show(self, text: str) -> None:
        if text in self._seen or len(self._seen) >= _MOST_SHOWN:
            return
        self._seen.add(text)
        if not self.dialog:
            lead = f"This is a fault in Saliency Studio. You can go on working. The details are also in {log_file()}."
            self.dialog = TextDialog(self._window, "Something went wrong", lead)
            self.dialog.finished.connect(lambda: setattr(self, "dialog", None))
        self.dialog.text.appendPlainText(f"{text}\n")


class _Relay(logging.Handler):
    def __init__(self, reporter: ErrorReporter):
        super().__init__(logging.ERROR)
        self._reporter = reporter

    def emit(self, record: logging.LogRecord) -> None:
        self._reporter._logged.emit(self.format(record))
