"""Predicting, beside the published programs and an earlier release, in one run.

python benchmarks/prediction.py [--earlier CHECKOUT] [--model NAME...] [--precision NAME...]
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import peers
from harness import ROOT, data, duration, empty_home, environment_of, show, show_speed_up

from salengine.data.opening import open_dataset

TARGETS = {"default": 2, "deeprare": 1.5}
"""Times as fast as version 0.1.0."""
PEER_TARGET = 5

# It runs in each checkout, so it uses only what every release documents. Each image is new to the cache.
WORKER = """
import json, sys, time
import numpy as np
from salengine.data.images import Stimulus
from salengine.models.catalogue import load_model
from salengine.models.running import predict, predict_all

name, out, *paths = sys.argv[1:]
model, images = load_model(name), [Stimulus.open(path) for path in paths]
warm_up, singly, together = images[:2], images[2:7], images[7:]
for image in warm_up:
    predict(model, image)
times = []
for image in singly:
    start = time.perf_counter()
    predict(model, image)
    times.append(time.perf_counter() - start)
start = time.perf_counter()
maps = [prediction.map for _, prediction in predict_all(model, together)]
each = (time.perf_counter() - start) / len(together)
np.save(out, model.raw_map(maps[0], together[0].shape))
print(json.dumps({"in a folder": each, "alone": float(np.median(times))}))
"""


def measure(checkout: Path, model: str, precision: str, paths: list[Path]) -> tuple[dict[str, float], np.ndarray]:
    """Seconds for an image from its file, and the raw map of the eighth."""
    with environment_of(checkout) as environment, tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", WORKER, model, "map.npy", *paths]
        printed = subprocess.check_output(command, env=environment | {"SALSTUDIO_PRECISION": precision}, cwd=folder)
        return json.loads(printed), np.load(Path(folder, "map.npy"))


def compare(model: str, precisions: list[str], earlier: Path | None, paths: list[Path]) -> None:
    if model == "deeprare":
        peer, (peer_seconds, exact) = "published method", peers.time_deeprare(paths[7:10])
    else:
        peer, peer_seconds, exact = "DeepGaze IIE's backbones", peers.time_deepgaze_backbones(), None
    for precision in precisions:
        what = f"`{model}`, precision {precision}"
        ours, values = measure(ROOT, model, precision, paths)
        show_speed_up(f"{what}: an image in a folder", ours["in a folder"], peer_seconds, peer, PEER_TARGET)
        if exact is not None:
            r = np.corrcoef(values.ravel(), exact.ravel())[0, 1]
            show(f"{what}: correlation with the {peer}", f"{r:.4f}", target="0.99", met=r >= 0.99)
        if earlier is None:
            show(f"{what}: an image alone", duration(ours["alone"]))
            continue
        for how, theirs in measure(earlier, model, precision, paths)[0].items():
            show_speed_up(f"{what}: an image {how}", ours[how], theirs, "earlier release", TARGETS[model])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", type=Path, metavar="CHECKOUT", help="a checkout of an earlier release")
    parser.add_argument("--model", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--precision", nargs="+", default=["auto", "float32"])
    parser.add_argument("--images", type=int, default=100, help="in the folder")
    arguments = parser.parse_args()
    stimuli = open_dataset(data("osie")).in_split("train")[: 7 + arguments.images]
    for model in arguments.model:
        compare(model, arguments.precision, arguments.earlier, [stimulus.path.resolve() for stimulus in stimuli])


if __name__ == "__main__":
    with empty_home():
        main()
