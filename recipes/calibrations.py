"""Fit the shipped centre bias, scales and calibrations: python recipes/calibrations.py MIT1003 OSIE [MODEL...]

All use MIT1003's train and val splits, and the scales of deeprare-plus OSIE's val as well.
It also lists the fingerprints of all its images, which DeepGaze was trained on.
Which cues a model has is read from its present file.
"""

from __future__ import annotations

import sys
from dataclasses import replace

import numpy as np

from salengine.data.opening import open_dataset
from salengine.data.sampling import spread_sample
from salengine.evaluation.centre_bias import CentreBias
from salengine.evaluation.search import tune
from salengine.models.blend import Blend
from salengine.models.built_in import CATALOGUE
from salengine.models.catalogue import load_model
from salengine.models.training_images import fingerprints
from salengine.models.tuning import shipped_path
from salengine.progress_bars import reporting
from salengine.settings import resource

SEARCHED_IMAGES = 310
BY_GAIN = {"deeprare-plus"}
"""The others follow the paper, which searches by raw AUC."""


def main(folder: str, osie: str, *names: str) -> None:
    dataset = open_dataset(folder)
    stimuli = dataset.in_split("train", "val")
    np.save(resource("calibrations") / "centerbias.npy", CentreBias.fit(dataset, stimuli).logits())
    (resource("calibrations") / "mit1003-images.txt").write_text("\n".join(fingerprints(dataset.stimuli)) + "\n")
    with reporting() as progress:
        for name in names or [entry.name for entry in CATALOGUE if shipped_path(entry.name).exists()]:
            model = load_model(name)
            if isinstance(model, Blend) and len(model.scales) > 1:
                data = [(dataset, spread_sample(stimuli, SEARCHED_IMAGES // 2 if name in BY_GAIN else SEARCHED_IMAGES))]
                if name in BY_GAIN:
                    other = open_dataset(osie)
                    data.append((other, other.in_split("val")))
                search = tune(model, data, "ig" if name in BY_GAIN else "auc", progress)
                print(name, *search.tried[0], flush=True)
                model = Blend(name, search.tuning.scales)
            tuning = tune(model, [(dataset, stimuli)], None, progress).tuning
            replace(tuning, training_images=()).save(shipped_path(name))


if __name__ == "__main__":
    main(*sys.argv[1:])
