"""What a model and the face detector say of each image. Offsets and noise are measured against it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data.images import Stimulus
from ..errors import UserError
from ..models import maps
from ..models.base import Model
from ..models.detectors import detect
from ..models.factorized.prior import OFF
from ..models.running import predict_all
from ..progress import Progress
from ..words import some

_STRAY_SHARE = 0.1
"""A floor under the density, so that one stray fixation cannot outweigh many others."""


@dataclass(frozen=True, eq=False)
class ImageMap:
    density: maps.Map
    """Over the image and without a centre bias, with a mean of 1."""
    faces: NDArray[np.float64]
    """(n, 4) left, top, right and bottom in image pixels."""


ImageMaps = Mapping[Path, ImageMap]
"""By the image's file."""


def image_maps(model: Model, stimuli: Sequence[Stimulus], progress: Progress) -> ImageMaps:
    """Of the images that can be read. It is an error if none can."""
    readout, found, errors = model.readout(None, OFF), {}, []
    predictions = predict_all(model, stimuli, progress)
    for stimulus, prediction in progress.track(predictions, f"Running {model.name}", len(stimuli)):
        if isinstance(prediction, UserError):
            errors.append(prediction)
            continue
        logits = readout.logits(prediction.map, stimulus.shape)
        faces = np.array([face.box for face in detect("faces", stimulus, progress)], float).reshape(-1, 4)
        found[stimulus.path] = ImageMap(maps.times_chance(logits, (logits.shape[0], logits.shape[1])), faces)
    if not found:
        raise errors[0]
    return found


def unreadable_notes(stimuli: Sequence[Stimulus], found: ImageMaps) -> list[str]:
    names = [stimulus.name for stimulus in stimuli if stimulus.path not in found]
    return [f"Left out, since the model has no map of them: {some(names, 5)}."] if names else []


def log_likelihood(density: NDArray) -> NDArray:
    """Of a fixation where the density is this, in nats above chance."""
    return np.log((1 - _STRAY_SHARE) * density + _STRAY_SHARE)


def even_points(side: int) -> NDArray[np.float64]:
    """(side * side, 2): x and y in 0..1 of the middles of a grid's cells, row after row."""
    steps = (np.arange(side) + 0.5) / side
    return np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
