"""The window's start, and showing an image that is already analysed. An argument names the model."""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
from dataclasses import replace

from harness import data, duration, empty_home, seconds, show
from screen import open_window, wait_until

from salengine.data.inputs import Inputs
from salengine.data.opening import open_dataset
from salengine.models.catalogue import DEFAULT_MODEL

_IMAGES = 12
_START = """
import os, sys
from salstudio import launch, window

def painted(self, event):
    os._exit("torch" in sys.modules)

window.Window.paintEvent = painted
launch.main([])
os._exit(2)
"""


def run(model: str) -> None:
    with empty_home():
        codes = []
        ours = seconds(lambda: codes.append(subprocess.call([sys.executable, "-c", _START])), 3)
        torch = seconds(lambda: subprocess.call([sys.executable, "-c", "import os, torch; os._exit(0)"]), 3)
        baseline = f"importing torch: {duration(torch)}"
        show("Window on screen", duration(ours), baseline, "before torch is imported", not any(codes))
        _browse(model)


def _browse(model: str) -> None:
    whole = open_dataset(data("mit1003"))
    stimuli = whole.stimuli[:_IMAGES]
    with open_window() as window:
        session = window.session
        session.set_model(model)
        start = time.perf_counter()
        session.opener.start_with(
            Inputs(), replace(whole, stimuli=stimuli, fixations={s.name: whole.fixations[s.name] for s in stimuli})
        )
        wait_until(lambda: session.jobs.idle)
        first = (time.perf_counter() - start) / _IMAGES
        assert session.ranking, window.banner.text.text()

        def step() -> None:
            session.step(1)
            wait_until(lambda: session.scene and session.scene.stimulus == session.selected and session.scene.analysed)
            window.repaint()

        times = []
        for _ in range(3 * _IMAGES):
            times.append(seconds(step))
            wait_until(lambda: session.jobs.idle)
    measured = f"median {duration(statistics.median(times))}, slowest {duration(max(times))}"
    baseline = f"analysing and scoring it: {duration(first)}"
    show(f"Showing an analysed image ({model})", measured, baseline, "under 100 ms", statistics.median(times) < 0.1)


if __name__ == "__main__":
    run(next(iter(sys.argv[1:]), DEFAULT_MODEL))
