"""Importing a million fixations, beside a plain `pandas.read_csv`. Target: under 10 s, within 1 GB."""

from __future__ import annotations

import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from salengine.data.opening import open_dataset

ROWS, IMAGES, VIEWERS = 1_000_000, 1000, 50


def run() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print(f"{'A million rows':<28}{'reader':<18}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}{'fixations':>11}")
        for title, (path, options) in _write(Path(scratch)).items():
            for reader in ("pandas.read_csv", "open_dataset"):
                # A process for each, because peak memory only ever rises.
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    wall, cpu, peak, count = pool.submit(_measure, reader, path, options).result()
                print(f"{title:<28}{reader:<18}{wall:>8.2f}{cpu:>8.2f}{peak:>9.0f}{count:>11}")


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
    return {
        "fixations, CSV": (folder / "clean.csv", {}),
        "fixations, UTF-16 and 1,5": (folder / "german.csv", german),
        "gaze samples, CSV": (folder / "samples.csv", {}),
    }


def _measure(reader: str, path: Path, options: dict[str, str]) -> tuple[float, float, float, str]:
    wall, cpu, count = time.perf_counter(), time.process_time(), ""
    if reader == "open_dataset":
        count = f"{sum(map(len, open_dataset(path.parent / 'images', [path]).fixations.values())):,}"
    else:
        pd.read_csv(path, **options)
    return time.perf_counter() - wall, time.process_time() - cpu, _peak_bytes() / 2**20, count


def _peak_bytes() -> int:
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":
        # getrusage would report the parent's peak, which a child inherits.
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    run()
