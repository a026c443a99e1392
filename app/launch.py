"""Starting the application. The window comes first; the engine's libraries load later, on other threads."""

from __future__ import annotations

import argparse
import ctypes
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import salengine
from salengine import system_libraries


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="salstudio", description="Predict, score and explain where people look.")
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="a study, or images, folders and fixation files"
    )
    paths = parser.parse_args(arguments).paths
    if obstacle := _obstacle():
        print(obstacle, file=sys.stderr)
        return 2
    _preload_torch_runtime()
    return _run(paths)


def _obstacle() -> str:
    """Why Qt would abort on this Linux system, if it would."""
    if sys.platform != "linux":
        return ""
    detected = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb" if os.environ.get("DISPLAY") else ""
    platform = os.environ.get("QT_QPA_PLATFORM") or detected
    if libraries := system_libraries.missing(x11=platform.startswith("xcb")):
        return system_libraries.advice(libraries)
    return "" if platform else "There is no display to open a window on. The salengine command works without one."


def _preload_torch_runtime() -> None:
    """On Windows, torch's runtime can fail with error 1114 if it loads after Qt's. Loading it alone is quick."""
    if sys.platform == "win32" and (torch := find_spec("torch")) and torch.origin:
        with suppress(OSError):
            ctypes.CDLL(str(Path(torch.origin).parent / "lib" / "c10.dll"))


def _run(paths: list[Path]) -> int:
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from .state.jobs import Lane
    from .support.error_reporter import ErrorReporter
    from .support.garbage import Collector
    from .window import Window

    application = QApplication.instance() or QApplication(sys.argv[:1])
    application.setApplicationName("Saliency Studio")
    QApplication.setDesktopFileName("saliency-studio")
    collector = Collector()
    window = Window()
    error_reporter = ErrorReporter(window)
    window.closed.connect(lambda: application.exit(0))
    window.show()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: QTimer.singleShot(0, window.quit))
    # The API takes a moment to import, which would otherwise pass on the GUI thread when data are first opened.
    window.session.jobs.submit(lambda _: salengine.Study, lane=Lane.FILES)
    if paths:
        QTimer.singleShot(0, lambda: window.session.opener.add(paths))
    code = application.exec()
    window.session.jobs.close()
    error_reporter.close()
    collector.timer.stop()
    return code
