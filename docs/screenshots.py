"""Make the manual's pictures of the window, from the sample photographs and simulated viewers.

Run it on a desktop, or without one as: xvfb-run -a python docs/screenshots.py
"""

import contextlib
import os
import runpy
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication, QPushButton

import salengine as sal
from salstudio.compare.workspace import Compare
from salstudio.window import Window

DOCS = Path(__file__).resolve().parent
_QUIET_S = 1.5
"""Some jobs start only after a pause, so the window must have been idle for this long."""


def make_study() -> Path:
    runpy.run_path(str(DOCS / "examples" / "make_experiment.py"))
    study = sal.open_study("stimuli", fixations="gaze.csv", px_per_degree=24)
    study.find_areas(["face", "cup", "motorcycle"])
    return study.save("Samples")


def settle(window: Window) -> None:
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < _QUIET_S:
        QApplication.processEvents()
        time.sleep(0.02)
        if not window.session.jobs.idle:
            quiet_since = time.monotonic()


def press(window: Window, text: str) -> None:
    next(button for button in window.findChildren(QPushButton) if button.text() == text).click()


def photograph(window: Window, name: str) -> None:
    settle(window)
    window.grab().save(str(DOCS / "pictures" / f"{name}.png"))


def tour(window: Window, study: Path) -> None:
    photograph(window, "welcome")
    window.session.opener.add([study])
    settle(window)
    press(window, "Explain the peak")
    photograph(window, "explore")
    for workspace in ("Quality", "Rank", "Semantics"):
        window.show_workspace(workspace)
        photograph(window, workspace.lower())
    window.show_workspace("Compare")
    settle(window)
    window.workspace(Compare).start_button.click()
    photograph(window, "compare")
    window.show_workspace("Report")
    photograph(window, "report")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        # Your own models and recent studies stay out of the pictures.
        os.environ["SALSTUDIO_HOME"] = str(Path(folder, "home"))
        study = make_study()
        application = QApplication([])
        window = Window()
        window.resize(1366, 768)
        window.show()
        try:
            tour(window, study)
        finally:
            window.quit()
            application.processEvents()


if __name__ == "__main__":
    main()
