"""The measures of all of a data set's areas of interest, with a model's predictions."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ..data.area_measures import Measures, measure_areas
from ..data.dataset import Dataset
from ..errors import UserError
from ..models import maps
from ..models.base import Model, Readout
from ..models.running import predict_all
from ..progress import SILENT, Progress

DENSITY_SIDE = 512


def measure_dataset(
    dataset: Dataset,
    model: Model | None,
    readouts: Mapping[str, Readout] | None = None,
    centre_bias: str | None = None,
    progress: Progress = SILENT,
) -> dict[str, list[Measures]]:
    """For each image that has areas. `readouts` from an evaluation give the very densities that were scored.

    Without a model, or where it has no map, there is no predicted share.
    """
    stimuli = [stimulus for stimulus in dataset.stimuli if dataset.areas.get(stimulus.name)]
    own = model.readout(dataset, centre_bias) if model else None
    predictions = predict_all(model, stimuli, progress) if model else ((stimulus, None) for stimulus in stimuli)
    measured = {}
    for stimulus, prediction in progress.track(predictions, "Measuring areas", len(stimuli)):
        density, name = None, stimulus.name
        if own and prediction and not isinstance(prediction, UserError):
            logits = (readouts or {}).get(name, own).logits(prediction.map, stimulus.shape)
            density = np.exp(maps.log_density(logits, maps.fit_within(stimulus.shape, DENSITY_SIDE)))
        measured[name] = measure_areas(dataset.areas[name], stimulus, dataset.fixations.get(name), density)
    return measured
