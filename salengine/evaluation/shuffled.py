"""Shuffled AUC, which needs the other images' fixations and densities."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..models import maps
from ..models.maps import Map
from ..parallel import ordered_map
from ..progress import Progress
from .metrics import auc

_GRID = (128, 128)
_MAX_NEGATIVES = 200_000
"""Without a limit, time would grow with the square of the data set."""


class ShuffledAuc:
    """Scores a density over the model's mean density on the other images, against those images' fixations.

    `logits` is None for the centre bias. It knows nothing of an image, so its map is flat; the ratio would show only
    the dents that leaving out the image's own fixations makes, and score far below chance.
    """

    def __init__(
        self,
        dataset: Dataset,
        stimuli: Sequence[Stimulus],
        logits: Callable[[Stimulus], Map] | None,
        progress: Progress,
    ):
        self._dataset = dataset
        self._index = {stimulus.name: index for index, stimulus in enumerate(stimuli)}
        self._total = np.zeros(_GRID)
        self._flat = logits is None
        for density in ordered_map(lambda stimulus: _on_grid(logits(stimulus)), stimuli) if logits else ():
            progress.check()
            self._total += density
        parts = [(dataset.fixations[stimulus.name], stimulus) for stimulus in stimuli]
        points = np.concatenate([np.stack([f.x / s.width, f.y / s.height], 1) for f, s in parts])
        owners = np.repeat(np.arange(len(parts)), [len(fixations) for fixations, _ in parts])
        # The nudge keeps a whole coordinate in its pixel when it is scaled back.
        points = np.minimum(spread_sample(points, _MAX_NEGATIVES) + 1e-12, 1 - 1e-12)
        self._places = lru_cache(maxsize=8)(lambda shape: np.ravel_multi_index(maps.cells(points, shape), shape))
        self._owners = spread_sample(owners, _MAX_NEGATIVES)

    def map(self, logits: Map, log_density: Map) -> Map:
        """The log of the map that is ranked, from an image's coarse logits and its full-sized log density."""
        if self._flat:
            return np.zeros_like(log_density)
        others = np.log((self._total - _on_grid(logits)).clip(1e-30))
        return log_density - maps.resize(others, log_density.shape)

    def score(self, stimulus: Stimulus, values: Map) -> float | None:
        """For `map`'s result, or a raw map at the image's size."""
        if len(self._index) < 2:
            return None
        negatives = values.take(self._places(stimulus.shape))[self._owners != self._index[stimulus.name]]
        return auc(values[self._dataset.fixations[stimulus.name].pixels()], negatives)


def _on_grid(logits: Map) -> Map:
    return np.exp(maps.log_density(logits, _GRID))
