"""Shuffled AUC, which needs the other images' fixations and densities."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..models import maps
from ..models.base import Readout
from ..models.calibration import Calibration, coarse
from ..models.maps import Map
from ..parallel import ordered_map
from ..progress import Progress
from .metrics import auc

_GRID = (128, 128)
_MAX_NEGATIVES = 200_000
"""Without a limit, time would grow with the square of the data set."""


class ShuffledAuc:
    """Scores a density over the model's mean density on the other images, against those images' fixations.

    That mean is taken under the image's own readout. Under those of other folds, which were fitted to this image's
    fixations, the ratio would dip just where they lie, and a map that knows nothing would score far below chance.

    `readouts` is by image name, and `map_of` gives the model's map. The centre bias needs none: its ratio is flat.
    """

    def __init__(
        self,
        dataset: Dataset,
        stimuli: Sequence[Stimulus],
        readouts: Mapping[str, Readout],
        map_of: Callable[[Stimulus], Map] | None,
        progress: Progress,
    ):
        self._dataset, self._readouts = dataset, readouts
        self._index = {stimulus.name: index for index, stimulus in enumerate(stimuli)}
        self._totals = _summed_densities(stimuli, readouts, map_of, progress) if map_of else {}
        parts = [(dataset.fixations[stimulus.name], stimulus) for stimulus in stimuli]
        points = np.concatenate([np.stack([f.x / s.width, f.y / s.height], 1) for f, s in parts])
        owners = np.repeat(np.arange(len(parts)), [len(fixations) for fixations, _ in parts])
        # The nudge keeps a whole coordinate in its pixel when it is scaled back.
        points = np.minimum(spread_sample(points, _MAX_NEGATIVES) + 1e-12, 1 - 1e-12)
        self._places = lru_cache(maxsize=8)(lambda shape: np.ravel_multi_index(maps.cells(points, shape), shape))
        self._owners = spread_sample(owners, _MAX_NEGATIVES)

    def map(self, stimulus: Stimulus, logits: Map, log_density: Map) -> Map:
        """The log of the map that is ranked, from an image's coarse logits and its full-sized log density."""
        if not self._totals:
            return np.zeros_like(log_density)
        own = _on_grid(logits)
        others = (self._totals[id(self._readouts[stimulus.name])] - own).clip(1e-30)
        if np.allclose(others, own * (len(self._index) - 1), rtol=1e-4, atol=1e-29):
            # Every image has this density. Resizing would leave a faint pattern, which ranking would blow up.
            return np.zeros_like(log_density)
        return log_density - maps.resize(np.log(others), log_density.shape)

    def score(self, stimulus: Stimulus, values: Map) -> float | None:
        """For `map`'s result, or a raw map at the image's size."""
        if len(self._index) < 2:
            return None
        negatives = values.take(self._places(stimulus.shape))[self._owners != self._index[stimulus.name]]
        return auc(values[self._dataset.fixations[stimulus.name].pixels()], negatives)


def _summed_densities(
    stimuli: Sequence[Stimulus], readouts: Mapping[str, Readout], map_of: Callable[[Stimulus], Map], progress: Progress
) -> dict[int, NDArray]:
    """By the id of each readout in use: the sum of the densities that it gives all the images, on the grid."""
    distinct = {id(readout): readout for readout in readouts.values()}
    calibrated = all(isinstance(readout, Calibration) for readout in distinct.values())

    def densities(stimulus: Stimulus) -> list[Map]:
        # Each fold's calibration would shrink the map again.
        values = coarse(map_of(stimulus)) if calibrated else map_of(stimulus)
        return [_on_grid(readout.logits(values, stimulus.shape)) for readout in distinct.values()]

    totals = np.zeros((len(distinct), *_GRID))
    for found in ordered_map(densities, stimuli):
        progress.check()
        totals += found
    return dict(zip(distinct, totals, strict=True))


def _on_grid(logits: Map) -> Map:
    return np.exp(maps.log_density(logits, _GRID))
