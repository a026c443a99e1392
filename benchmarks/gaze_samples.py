"""Importing 1000 Hz gaze samples and detecting their fixations, beside pymovements reading the same ASC file.

Targets for an hour: under 15 s and 1 GB, and twice as fast as pymovements. `python gaze_samples.py 10` tries ten hours.
"""

from __future__ import annotations

import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from harness import duration, own_peak_bytes, show
from PIL import Image

TRIAL_MS, FIXATION_MS, IMAGES = 6000, 300, 100
SCREEN = (1024, 768)
"""The images fill it."""


def run(hours: float = 1) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, trials = Path(scratch), round(hours * 3_600_000 / TRIAL_MS)
        _write(folder, trials)
        peer = _alone("pymovements", folder / "gaze.asc") if hours <= 1 and find_spec("pymovements") else None
        for title, name, rows in (
            ("ASC, detecting fixations", "gaze.asc", "samples"),
            ("ASC, the tracker's fixations", "gaze.asc", "auto"),
            ("CSV, detecting fixations", "gaze.csv", "auto"),
        ):
            wall, cpu, peak_mb, found = _alone(rows, folder / name)
            assert found == trials * TRIAL_MS // FIXATION_MS
            met, beside = wall < 15 * hours and peak_mb < 1000 * hours, ""
            if peer and name == "gaze.asc":
                beside = f"pymovements, reading only: {_figures(*peer[:3])}; {peer[1] / cpu:.1f}x our CPU time"
                met = met and peer[0] > 2 * wall
            show(f"{hours:g} h of samples: {title}", _figures(wall, cpu, peak_mb), beside, "15 s and 1 GB an hour", met)


def _figures(wall: float, cpu: float, peak_mb: float) -> str:
    return f"{duration(wall)} ({duration(cpu)} of CPU), {peak_mb:.0f} MB"


def _write(folder: Path, trials: int) -> None:
    """All trials have the same gaze, which keeps writing quick and changes nothing for the readers."""
    (folder / "images").mkdir()
    for number in range(IMAGES):
        Image.new("1", SCREEN).save(folder / f"images/scene_{number}.png")
    random, count = np.random.default_rng(0), TRIAL_MS // FIXATION_MS
    places = (np.stack(np.divmod(random.permutation(count), 5), 1) + 0.5) / (4, 5) * SCREEN
    points = places.repeat(FIXATION_MS, 0) + random.normal(0, 1.5, (TRIAL_MS, 2))
    # Each trial's times are its number, in place of the @, and then four digits.
    asc, table = [], []
    for at, (x, y) in enumerate(points):
        asc.append(f"@{at:04}\t{x:7.1f}\t{y:7.1f}\t 1140.0\t...\n")
        table.append(f"p1,IMAGE,@,@{at:04},{x:.1f},{y:.1f}\n")
        if (at + 1) % FIXATION_MS == 0:
            x, y = places[at // FIXATION_MS]
            asc.append(f"EFIX R   @{at + 1 - FIXATION_MS:04}\t@{at:04}\t{FIXATION_MS}\t{x:7.1f}\t{y:7.1f}\t   1140\n")
    start = (
        "MSG\t@0000 TRIALID @\nMSG\t@0000 RECCFG CR 1000 2 1 R\nMSG\t@0000 GAZE_COORDS 0.00 0.00 1023.00 767.00\n"
        "START\t@0000 \tRIGHT\tSAMPLES\tEVENTS\nEVENTS\tGAZE\tRIGHT\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2\n"
        "SAMPLES\tGAZE\tRIGHT\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2\nMSG\t@0000 !V IMGLOAD FILL IMAGE\n"
    )
    end = f"END\t@{TRIAL_MS} \tSAMPLES\tEVENTS\tRES\t  38.00\t  38.00\n"
    files = {
        "gaze.asc": ("** CONVERTED FROM gaze.edf\n", start + "".join(asc) + end),
        "gaze.csv": ("subject,image,trial,time_ms,x,y\n", "".join(table)),
    }
    for name, (head, trial) in files.items():
        with (folder / name).open("w") as file:
            file.write(head)
            for number in range(100, 100 + trials):
                file.write(trial.replace("@", str(number)).replace("IMAGE", f"scene_{number % IMAGES}.png"))


def _alone(reader: str, path: Path) -> tuple[float, float, float, int]:
    """In a process of its own, because peak memory only ever rises."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, reader, path).result()


def _measure(reader: str, path: Path) -> tuple[float, float, float, int]:
    """Seconds on the clock and of CPU, both with the imports; the peak in MB; and the fixations or events found."""
    wall, cpu = time.perf_counter(), time.process_time()
    if reader == "pymovements":
        import pymovements

        found = len(pymovements.gaze.from_asc(path, events=True).events)
    else:
        import salengine as sal

        found = sal.open_study(path.parent / "images", path, rows=reader, progress=False).dataset.fixation_count
    return time.perf_counter() - wall, time.process_time() - cpu, own_peak_bytes() / 1e6, found


if __name__ == "__main__":
    run(*map(float, sys.argv[1:]))
