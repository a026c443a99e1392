"""Time and peak memory through the API, the command line and the window: python benchmarks/scale.py [COUNT...]

Made-up images of 320 x 240 with 40 fixations each are given to `rare`, since a network's fixed time for each image
would hide what grows. A count of 1 is one 50-megapixel photo, which is given to `default`.
"""

from __future__ import annotations

import io
import multiprocessing
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
from harness import duration, empty_home, peak_gb, show
from PIL import Image


def write(folder: Path, count: int) -> None:
    from skimage import data

    folder.mkdir()
    random, photo, lines = np.random.default_rng(0), Image.fromarray(data.coffee()), ["image,subject,x,y"]
    size = (8660, 5774) if count == 1 else (320, 240)
    for number in range(count):
        x, y = random.uniform(0, 150, 2)
        photo.resize(size, box=(x, y, x + 400, y + 250)).save(folder / f"{number:05}.jpg")
        points = random.beta(4, 4, (40, 2)) * size
        lines += [f"{number:05}.jpg,p{n // 5},{x:.1f},{y:.1f}" for n, (x, y) in enumerate(points)]
    (folder / "gaze.csv").write_text("\n".join(lines))


def command(*words: object) -> None:
    from salengine.cli import main

    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
        assert main(list(map(str, words))) == 0, said.getvalue()


def predict(folder: Path, model: str) -> None:
    command("predict", folder, "--model", model, "--out", folder.with_name("maps"))


def evaluate(folder: Path, model: str) -> None:
    command("evaluate", folder, "--model", model, "--json")


def api(folder: Path, model: str) -> None:
    from salengine.data.opening import open_dataset
    from salengine.evaluation import scoring

    scoring.evaluate(open_dataset(folder), [model])


def report(folder: Path, model: str) -> None:
    command("report", folder, "--model", model, "--out", folder.with_name("report.pdf"))


def window(folder: Path, model: str) -> None:
    from screen import open_window, wait_until

    with open_window() as shown:
        shown.session.set_model(model)
        shown.session.add([folder])
        wait_until(lambda: shown.session.jobs.idle)
        assert shown.session.ranking and shown.session.scene.analysed, shown.banner.text.text()


FEATURES = {
    "`predict`, from an empty cache": predict,
    "`evaluate`": evaluate,
    "Scoring through the API": api,
    "Opening and scoring in the window": window,
    "`report`, scoring included": report,
}


def measure(feature: Callable[[Path, str], None], folder: Path, model: str) -> str:
    start = time.perf_counter()
    feature(folder, model)
    return f"{duration(time.perf_counter() - start)}, {peak_gb():.2f} GB"


def alone(function: Callable, *arguments: object) -> object:
    """In a new process, so that imports count and the peak of memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or (10, 1000, 10_000, 1)):
        with empty_home() as home:
            alone(write, home / "data", count)
            for title, feature in FEATURES.items():
                measured = alone(measure, feature, home / "data", "default" if count == 1 else "rare")
                show(f"{title}, {'a 50-megapixel photo' if count == 1 else f'{count:,} images'}", str(measured))
