import threading
from functools import cache

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QMenu

from salengine.data.images import load_image
from salengine.models import catalogue
from salengine.models.base import IdentityReadout, Model, Prediction
from salstudio.window import Window


class Brightness(Model):
    """Predicts that people look at what is bright. It waits while `gate` is clear, and raises `fault` if set."""

    version = None

    def __init__(self, name):
        self.name, self.fault, self.threads = name, None, set()
        self.gate = threading.Event()
        self.gate.set()

    def prepare(self, stimulus):
        return load_image(stimulus.path, 64).mean(2, dtype=np.float32) / 255

    def compute(self, prepared, progress):
        self.threads.add(threading.current_thread())
        while not self.gate.wait(0.01):
            progress.check()
        if self.fault:
            raise self.fault
        sign = -1 if self.name == "centerbias" else 1
        return [Prediction(3 * sign * grey, {"Brightness": grey}) for grey in prepared]

    def readout(self, dataset=None, centre_bias=None):
        return IdentityReadout()


@pytest.fixture
def model(monkeypatch):
    """The default model. Every name loads a `Brightness`, and "centerbias" one that prefers the dark."""
    monkeypatch.setattr(catalogue, "load_model", cache(Brightness))
    return catalogue.load_model(catalogue.DEFAULT_MODEL)


@pytest.fixture
def study(tmp_path):
    """Four images with a bright square, which gets all, half and none of the fixations; the last image has none."""
    folder = tmp_path / "study"
    folder.mkdir()
    lines = ["image,subject,x,y"]
    for index, (name, hits) in enumerate([("a-half", 4), ("b-all", 8), ("c-none", 0), ("d-unseen", None)]):
        pixels = np.full((120, 160, 3), index, np.uint8)
        pixels[20:50, 100:130] = 255
        Image.fromarray(pixels).save(folder / f"{name}.png")
        for n in range(0 if hits is None else 8):
            lines.append(f"{name}.png,s{n % 4},{(110 if n < hits else 30) + n},{(30 if n < hits else 90) + n}")
    (folder / "gaze.csv").write_text("\n".join(lines))
    return folder


@pytest.fixture(autouse=True)
def nothing_leaks(qapp):
    threads, widgets = set(threading.enumerate()), set(QApplication.allWidgets())
    yield
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert [thread for thread in threading.enumerate() if thread not in threads and not thread.daemon] == []
    # pyqtgraph's menus have no parent. They go with their plot's Python object, which pytest still holds.
    left = [widget for widget in QApplication.allWidgets() if widget not in widgets]
    assert [widget for widget in left if not isinstance(widget.window(), QMenu)] == []


@pytest.fixture
def window(nothing_leaks, home, model, qtbot):
    made = Window()
    made.resize(1366, 700)
    made.show()
    yield made
    made.quit()
    made.deleteLater()


@pytest.fixture
def settle(window, qtbot):
    """Opens the paths, if any, and waits for all jobs."""

    def wait(*paths):
        window.session.opener.add(paths)
        qtbot.waitUntil(lambda: window.session.jobs.idle, timeout=60_000)
        return window.session

    return wait
