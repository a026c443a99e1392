"""What the benchmarks of scale share: made-up data, and measuring a whole process."""

from __future__ import annotations

import io
import multiprocessing
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
from harness import duration, peak_gb, show
from PIL import Image

SMALL, LARGE = (320, 240), (8660, 5774)


def counts() -> list[int]:
    return list(map(int, sys.argv[1:] or (10, 1000, 10_000, 1)))


def write(folder: Path, sizes: Sequence[tuple[int, int]]) -> None:
    """Crops of a photo, each with 40 fixations from eight viewers in two groups."""
    from skimage import data

    folder.mkdir()
    random, photo, lines = np.random.default_rng(0), Image.fromarray(data.coffee()), ["image,subject,group,x,y"]
    for number, size in enumerate(sizes):
        x, y = random.uniform(0, 150, 2)
        photo.resize(size, box=(x, y, x + 400, y + 250)).save(folder / f"{number:05}.jpg")
        points = random.beta(4, 4, (40, 2)) * size
        lines += [f"{number:05}.jpg,p{n // 5},{'ab'[n // 20]},{x:.1f},{y:.1f}" for n, (x, y) in enumerate(points)]
    (folder / "gaze.csv").write_text("\n".join(lines))


def command(*words: object) -> None:
    from salengine.cli import main

    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
        assert main(list(map(str, words))) == 0, said.getvalue()


def alone(function: Callable, *arguments: object) -> object:
    """In a new process, so that imports count and the peak of memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(title: str, count: int, feature: Callable[..., float | None], *arguments: object) -> None:
    """A feature that uses the window may return its longest stall."""
    measured = alone(_timed, feature, *arguments)
    show(f"{title}, {'a 50-megapixel photo' if count == 1 else f'{count:,} images'}", str(measured))


def _timed(feature: Callable[..., float | None], *arguments: object) -> str:
    start = time.perf_counter()
    stall = feature(*arguments)
    stalled = f", stalls of up to {duration(stall)}" if stall else ""
    return f"{duration(time.perf_counter() - start)}, {peak_gb():.2f} GB{stalled}"
