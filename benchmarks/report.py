"""A full report from a study's stored results, as the whole command: 40 of OSIE's images, two models, a comparison."""

from __future__ import annotations

import shutil
import subprocess
import sys
from functools import partial

from harness import data, empty_home, seconds, show_time

from salengine.data.opening import open_dataset


def command(*words: object) -> bytes:
    return subprocess.run([sys.executable, "-m", "salengine", *map(str, words)], check=True, capture_output=True).stdout


with empty_home() as home:
    (images := home / "images").mkdir()
    for stimulus in open_dataset(data("osie")).in_split("test")[:40]:
        shutil.copy(stimulus.path, images)
    study, comparison, models = home / "study", home / "comparison.json", ("--model", "default", "deeprare")
    command("study", study, "--from", images, "--fixations", data("osie") / "eye" / "fixations.mat", *models)
    comparison.write_bytes(command("compare", study, "--by", "time", "--json"))
    for kind in ("pdf", "html"):
        write = partial(command, "report", study, *models, "--comparison", comparison, "--out", home / f"report.{kind}")
        show_time(f"A full report as {kind.upper()}, from stored results", seconds(write), 20)
