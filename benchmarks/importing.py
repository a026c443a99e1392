"""Importing a million fixations, beside a plain `pandas.read_csv`. Target: under 10 s, within 1 GB."""

from __future__ import annotations

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from harness import duration, own_peak_bytes, show
from PIL import Image

from salengine.data.opening import open_dataset

ROWS, IMAGES, VIEWERS = 1_000_000, 1000, 50


def run() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for title, (path, options) in _write(Path(scratch)).items():
            figures = []
            for reader in ("pandas.read_csv", "open_dataset"):
                # A process for each, because peak memory only ever rises.
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    figures.append(pool.submit(_measure, reader, path, options).result())
            plain, ours = (f"{duration(wall)} ({duration(cpu)} of CPU), {peak:.0f} MB" for wall, cpu, peak in figures)
            met = figures[1][0] < 10 and figures[1][2] < 1000
            show(f"A million rows: {title}", ours, f"pandas.read_csv alone: {plain}", "under 10 s and 1 GB", met)


def _write(folder: Path) -> dict[str, tuple[Path, dict[str, str]]]:
    (folder / "images").mkdir()
    names = [f"scene_{number:04}.png" for number in range(IMAGES)]
    for name in names:
        Image.new("1", (1024, 768)).save(folder / "images" / name)
    random, row = np.random.default_rng(0), np.arange(ROWS)
    table = pd.DataFrame(
        {
            "image": pd.Categorical.from_codes(row // 20 % IMAGES, names),
            "subject": pd.Categorical.from_codes(row * VIEWERS // ROWS, [f"p{n:02}" for n in range(VIEWERS)]),
            "x": random.uniform(0, 1024, ROWS).round(1),
            "y": random.uniform(0, 768, ROWS).round(1),
            "duration_ms": random.integers(80, 600, ROWS),
            "group": pd.Categorical.from_codes(row * 2 // ROWS, ["control", "patient"]),
        }
    )
    german = {"sep": ";", "decimal": ",", "encoding": "utf-16"}
    table.to_csv(folder / "clean.csv", index=False)
    table.to_csv(folder / "german.csv", index=False, **german)
    samples = table.drop(columns="duration_ms").assign(
        image=pd.Categorical.from_codes(row // 1000 % IMAGES, names),
        time_ms=row * 2,
        **{axis: (table[axis].to_numpy()[row // 125] + random.normal(0, 2, ROWS)).round(1) for axis in "xy"},
    )
    samples.to_csv(folder / "samples.csv", index=False)
    notes = {f"note_{n}": table["image"].cat.rename_categories(lambda name: f"condition of {name}") for n in range(8)}
    measured = {f"pupil_{n}": random.uniform(2, 8, ROWS).round(4) for n in range(2)}
    table.assign(**notes, **measured).to_csv(folder / "wide.csv", index=False)
    return {
        "fixations, CSV": (folder / "clean.csv", {}),
        "fixations, UTF-16 and 1,5": (folder / "german.csv", german),
        "fixations with 11 further columns": (folder / "wide.csv", {}),
        "gaze samples, CSV": (folder / "samples.csv", {}),
    }


def _measure(reader: str, path: Path, options: dict[str, str]) -> tuple[float, float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    if reader == "open_dataset":
        assert len(open_dataset(path.parent / "images", [path]).fixations) == IMAGES
    else:
        pd.read_csv(path, **options)
    return time.perf_counter() - wall, time.process_time() - cpu, own_peak_bytes() / 1e6


if __name__ == "__main__":
    run()
