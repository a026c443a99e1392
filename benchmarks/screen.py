"""A window for benchmarks to drive. It is drawn off the screen unless QT_QPA_PLATFORM says otherwise."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtWidgets import QApplication

from salstudio.support.garbage import Collector
from salstudio.window import Window

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@contextmanager
def open_window() -> Iterator[Window]:
    application = QApplication.instance() or QApplication([])
    collector, window = Collector(), Window()
    window.resize(1366, 720)
    window.show()
    application.processEvents()
    try:
        yield window
    finally:
        window.close()
        collector.timer.stop()


def wait_until(condition: Callable[[], object]) -> float:
    """Returns the longest that the GUI thread was held up meanwhile."""
    longest = 0.0
    while not condition():
        start = time.perf_counter()
        time.sleep(0.001)
        QApplication.processEvents()
        longest = max(longest, time.perf_counter() - start)
    return longest
