"""Noticing from the gaze that maps from another program are letterboxed.

A network that is given a padded image puts some saliency on the padding too, so the map alone does not show it.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..errors import UserError
from ..models import maps
from ..models.map_padding import Box, Placement, placed_box
from ..models.maps import Map
from ..models.spool import Spool
from .metrics import auc

_MOST_IMAGES = 100
_FEWEST_IMAGES = 5
_LEAST_GAIN = 0.01
_SIGNIFICANT = 0.01


def refuse_padded_maps(model: str, dataset: Dataset, stimuli: Sequence[Stimulus], spool: Spool) -> None:
    """Raise `UserError` if the spooled maps fit the fixations clearly better once they are cropped."""
    sample = spread_sample(list(stimuli), _MOST_IMAGES)
    points = {s.name: dataset.fixations[s.name].relative(s.shape) for s in sample}
    everywhere = spread_sample(np.concatenate(list(points.values())), 2000)
    gains: dict[Placement, list[float]] = {Placement.LETTERBOXED: [], Placement.FITTED_TOP_LEFT: []}
    for stimulus in sample:
        values, own = spool[stimulus.name], points[stimulus.name]
        for placement, found in gains.items():
            if box := placed_box(placement, values.shape, stimulus.shape):
                found.append(_gain_from_cropping(values, box, own, everywhere))
    if any(map(_clearly_positive, gains.values())):
        raise UserError(
            f"The maps of {model} have other shapes than their images, and fit the fixations better when taken as "
            "padded than as stretched. Crop the padding off, so that each map covers just its image."
        )


def _clearly_positive(gains: Sequence[float]) -> bool:
    if len(gains) < _FEWEST_IMAGES or np.mean(gains) < _LEAST_GAIN:
        return False
    from scipy import stats

    return stats.ttest_1samp(gains, 0, alternative="greater").pvalue < _SIGNIFICANT


def _gain_from_cropping(values: Map, box: Box, own: NDArray, everywhere: NDArray) -> float:
    """In shuffled AUC, since cropping also moves a map's centre bias, which may help or harm for no good reason."""
    stretched, cropped = (
        auc(maps.sample(part, own), maps.sample(part, everywhere)) for part in (values, values[box.slices])
    )
    return cropped - stretched
