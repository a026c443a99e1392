"""Where on an image two conditions' preferences differ."""

from __future__ import annotations

import math

import numpy as np

from ..data.images import Stimulus
from ..errors import UserError
from ..models import maps
from ..models.base import Model
from ..models.catalogue import load_model
from ..models.running import predict
from ..progress import SILENT, Progress
from ..semantics.alignment import with_bases
from .concept_regions import find_concepts
from .results import Condition

_SIDE = 256


def difference_map(a: Condition, b: Condition, stimulus: Stimulus, progress: Progress = SILENT) -> maps.Map:
    """By how many bits `a` prefers each place to `b`.

    For models, that is the difference of their maps. For gaze, each place has the mean difference of its concepts.
    """
    if not a.effects:
        raise UserError("Only concepts and models have a map of their differences.")
    shape = maps.fit_within(stimulus.shape, _SIDE)
    if a.basis_weights:
        return (_content(a, stimulus, shape, progress) - _content(b, stimulus, shape, progress)) / np.float32(
            math.log(2)
        )
    shared = [name for name in a.effects if name in b.effects]
    regions = find_concepts(_unchanged_model(a), [stimulus], shared, progress)
    rows, columns = np.indices(shape).reshape(2, -1) + 0.5
    places = np.c_[columns * stimulus.width / shape[1], rows * stimulus.height / shape[0]]
    totals, counts = np.zeros((2, len(places)), np.float32)
    for name, inside in regions.at(stimulus, places).items():
        totals += inside * np.float32(a.effects[name] - b.effects[name])
        counts += inside
    return maps.blur((totals / counts.clip(1)).reshape(shape), 1, 1)


def _content(condition: Condition, stimulus: Stimulus, shape: maps.Shape, progress: Progress) -> maps.Map:
    """A model's log density with its gain and centre bias taken out, and a mean of 0."""
    model, _ = with_bases(_unchanged_model(condition))
    features = predict(model, stimulus, progress).features
    assert features is not None
    weighted = model.activations(features) @ np.array(condition.basis_weights, np.float32)
    values = model.trained.priors[0].blurred(weighted)
    return maps.resize(values - values.mean(), shape)


def _unchanged_model(condition: Condition) -> Model:
    model = load_model(condition.model)
    if getattr(model, "digest", "") != condition.model_digest:
        raise UserError(f"{model.name} has changed since the comparison was made. Compare again.")
    return model
