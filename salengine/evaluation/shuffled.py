"""Shuffled AUC, which needs the other images' fixations and densities."""

from __future__ import annotations

from collections.abc import Callable, Sequence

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
    """Scores a density over the model's mean density on the other images, against those images' fixations."""

    def __init__(
        self, dataset: Dataset, stimuli: Sequence[Stimulus], logits: Callable[[Stimulus], Map], progress: Progress
    ):
        self._dataset = dataset
        self._index = {stimulus.name: index for index, stimulus in enumerate(stimuli)}
        self._total = np.zeros(_GRID)
        for density in ordered_map(lambda stimulus: _on_grid(logits(stimulus)), stimuli):
            progress.check()
            self._total += density
        parts = [(dataset.fixations[stimulus.name], stimulus) for stimulus in stimuli]
        points = np.concatenate([np.stack([f.x / s.width, f.y / s.height], 1) for f, s in parts])
        owners = np.repeat(np.arange(len(parts)), [len(fixations) for fixations, _ in parts])
        # The nudge keeps a whole coordinate in its pixel when it is scaled back.
        self._points = np.minimum(spread_sample(points, _MAX_NEGATIVES) + 1e-12, 1 - 1e-12)
        self._owners = spread_sample(owners, _MAX_NEGATIVES)

    def map(self, logits: Map, log_density: Map) -> Map:
        """The log of the map that is ranked, from an image's coarse logits and its full-sized log density."""
        others = np.log((self._total - _on_grid(logits)).clip(1e-30))
        return log_density - maps.resize(others, log_density.shape)

    def score(self, stimulus: Stimulus, logits: Map, log_density: Map) -> float | None:
        if len(self._index) < 2:
            return None
        values = self.map(logits, log_density)
        negatives = values[maps.cells(self._points, stimulus.shape)][self._owners != self._index[stimulus.name]]
        return auc(values[self._dataset.fixations[stimulus.name].pixels()], negatives)


def _on_grid(logits: Map) -> Map:
    return np.exp(maps.log_density(logits, _GRID))
