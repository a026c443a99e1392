"""Fit the shipped centre bias and calibrations on train and val: python recipes/calibrations.py MIT1003 [MODEL...]"""

from __future__ import annotations

import sys
from dataclasses import asdict

import numpy as np

from salengine.cli.console import ConsoleProgress
from salengine.data.opening import open_dataset
from salengine.evaluation.centre_bias import CentreBias
from salengine.evaluation.fitting import CalibrationFitter, Example
from salengine.files import write_json
from salengine.models.calibration import coarse
from salengine.models.catalogue import CATALOGUE, load_model
from salengine.models.running import predict
from salengine.settings import resource


def main(folder: str, *names: str) -> None:
    dataset = open_dataset(folder)
    stimuli = dataset.in_split("train", "val")
    np.save(resource("calibrations") / "centerbias.npy", CentreBias.fit(dataset, stimuli).logits())
    models = map(load_model, names or [entry.name for entry in CATALOGUE])
    with ConsoleProgress() as progress:
        for model in (model for model in models if model.needs_calibration):
            examples = [
                Example(coarse(predict(model, s, progress).map), s.shape, dataset.fixations[s.name].relative(s.shape))
                for s in progress.track(stimuli, model.name)
            ]
            calibration = CalibrationFitter(examples, progress).fit(range(len(examples)))
            write_json(resource("calibrations") / f"{model.name}.json", asdict(calibration))


if __name__ == "__main__":
    main(*sys.argv[1:])
