"""A study of 10,000 images and a million fixations: opening it, scrolling through it and saving it."""

from __future__ import annotations

import io
import statistics
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from harness import duration, empty_home, seconds, show, show_time
from PIL import Image
from PySide6.QtWidgets import QApplication
from screen import open_window, wait_until

from salengine.data.inputs import Inputs
from salengine.study.imported import Imported
from salengine.study.study import SavedStudy
from salengine.study.work import Work
from salstudio.explore.workspace import Explore

IMAGES, ROWS = 10_000, 1_000_000


def run() -> None:
    with empty_home() as home:
        inputs, folder, imported = _write(home / "data"), home / "study", []
        importing = seconds(lambda: imported.append(inputs.open()))
        with closing(SavedStudy.new(folder)) as study:
            show_time("Creating the study", seconds(lambda: study.save(Work(), Imported.of(inputs, imported.pop()))))
            work = replace(study.work, view={"model": "centerbias"})
            show_time("Saving a change", seconds(lambda: study.save(work), 5))
        baseline = f"importing its files: {duration(importing)}"
        opening = seconds(lambda: SavedStudy.open(folder).dataset(), 3)
        show("Opening 10,000 images, in the engine", duration(opening), baseline, "under 2 s", opening < 2)
        with open_window() as window:

            def open_it() -> None:
                window.session.opener.add([folder])
                wait_until(lambda: window.session.dataset)
                window.repaint()

            opening = seconds(open_it)
            show("Opening 10,000 images, in the window", duration(opening), baseline, "under 2 s", opening < 2)
            _scroll("while scoring", window.workspace(Explore))
            window.session.jobs.cancel("score")
            wait_until(lambda: window.session.jobs.idle)
            _scroll("at rest", window.workspace(Explore))


def _scroll(when: str, explore: Explore) -> None:
    bar = explore.images.verticalScrollBar()

    def frame() -> None:
        bar.setValue(bar.value() + 400)
        QApplication.processEvents()
        explore.images.viewport().repaint()

    times = [seconds(frame) for _ in range(300)]
    typical, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    measured = f"median {duration(typical)}, 95% under {duration(slow)}"
    show(f"A frame of scrolling, {when}", measured, "", "60 frames a second", typical < 1 / 60)


def _write(folder: Path) -> Inputs:
    folder.mkdir()
    picture, names = io.BytesIO(), [f"scene_{number:05}.jpg" for number in range(IMAGES)]
    Image.linear_gradient("L").resize((800, 600)).convert("RGB").save(picture, "JPEG")
    for name in names:
        (folder / name).write_bytes(picture.getvalue() + name.encode())
    random, row = np.random.default_rng(0), np.arange(ROWS)
    columns = {
        "image": pd.Categorical.from_codes(row * IMAGES // ROWS, names),
        "subject": row // 10 % 10,
        "x": random.integers(800, size=ROWS),
        "y": random.integers(600, size=ROWS),
        "duration_ms": random.integers(80, 600, ROWS),
    }
    pd.DataFrame(columns).to_csv(folder / "gaze.csv", index=False)
    return Inputs((folder,))


if __name__ == "__main__":
    run()
