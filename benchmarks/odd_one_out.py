"""How often a model's raw map peaks on the odd bar: python benchmarks/odd_one_out.py [DISPLAYS [MODEL...]]"""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
from harness import empty_home, show
from PIL import Image

from salengine.data.images import Stimulus
from salengine.data.samples import FEATURES, odd_one_out
from salengine.models.catalogue import load_model
from salengine.models.running import predict

MODELS = ("rare", "deeprare-noface", "deeprare", "deeprare-face-text", "deeprare-plus", "rarity:dinov2", "default")
FIRST_SEED = 100
"""Beyond those of the samples and the tests."""


def main(folder: Path, count: str = "10", *names: str) -> None:
    displays = {feature: [] for feature in FEATURES}
    for feature, seed in ((feature, FIRST_SEED + n) for feature in FEATURES for n in range(int(count))):
        display, path = odd_one_out(feature, seed), folder / f"{feature}-{seed}.png"
        Image.fromarray(display.image).save(path, compress_level=1)
        displays[feature].append((Stimulus.open(path), display.target))
    best = 0.0
    for name in names or MODELS:
        model, hits = load_model(name), dict.fromkeys(FEATURES, 0)
        for feature, stimulus, (x0, y0, x1, y1) in ((f, *pair) for f in FEATURES for pair in displays[f]):
            values = model.raw_map(predict(model, stimulus).map, stimulus.shape)
            y, x = np.unravel_index(values.argmax(), values.shape)
            hits[feature] += bool(x0 <= x < x1 and y0 <= y < y1)
        share = sum(hits.values()) / (len(FEATURES) * int(count))
        best = max(best, share if model.needs_calibration else 0)
        show(name, f"{share:.0%} ({', '.join(f'{feature} {n}/{count}' for feature, n in hits.items())})")
    show("Peak on the odd bar, best rarity model", f"{best:.0%}", target="90%", met=best >= 0.9)


if __name__ == "__main__":
    with empty_home() as home:
        main(home, *sys.argv[1:])
