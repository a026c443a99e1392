"""The measures of all of a data set's areas of interest, with a model's predictions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from ..data.area_hits import area_cover, area_hits
from ..data.area_measures import Measures, measure_areas, with_observed
from ..data.dataset import Dataset
from ..data.filters import levels, spelled_as
from ..data.names import natural
from ..data.trial_measures import trial_gaze
from ..errors import UserError
from ..models import maps
from ..models.base import Model, Readout
from ..models.running import predict_all
from ..progress import SILENT, Progress

DENSITY_SIDE = 512


def measure_by(dataset: Dataset, column: str, progress: Progress = SILENT) -> list[dict[str, object]]:
    """What was observed in each area, with a row for each value of a column, such as each viewer or group.

    A row also has the other columns that have one value for it, so that a viewer's group stands beside their name.
    """
    column, rows = spelled_as(column, levels(dataset), "column"), []
    for stimulus in progress.track([s for s in dataset.viewed if dataset.areas.get(s.name)], "Measuring areas"):
        gaze = trial_gaze(dataset, stimulus.name)
        hits, covers = area_hits(dataset, stimulus.name, gaze.x, gaze.y), area_cover(dataset, stimulus, (1, 1))
        values = gaze.columns.get(column, np.full(len(gaze), ""))
        for value in sorted(set(values.tolist()), key=natural):
            own = values == value
            labels = {name: str(c[own][0]) for name, c in gaze.columns.items() if len(set(c[own].tolist())) == 1}
            for name, cover in covers.items():
                measures = asdict(with_observed(Measures(name, float(cover.mean())), gaze, hits[name], own))
                del measures["predicted_share"]
                labels = {label: text for label, text in labels.items() if label not in measures}
                rows.append({"image": stimulus.name, column: value, **labels, **measures})
    common = [name for name in rows[0] if all(name in row for row in rows)] if rows else []
    return [{name: row[name] for name in common} for row in rows]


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
        measured[name] = measure_areas(dataset, stimulus, density)
    return measured
