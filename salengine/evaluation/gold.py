"""The gold standard: how well the other viewers of an image predict each viewer."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from ..data.dataset import Dataset
from ..data.fixations import Fixations
from ..data.sampling import spread_sample
from ..models.maps import Shape
from ..parallel import ordered_map
from ..progress import SILENT, Progress

_BANDWIDTHS = np.geomspace(0.25, 4, 17)
"""In degrees."""
_SHARES = np.array([0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7, 0.9, 1])


@dataclass(frozen=True)
class GoldStandard:
    bandwidth_px: float
    centre_bias_share: float
    per_image: Mapping[str, float]
    """Information gain, for the images with at least two viewers."""


def gold_standard(
    dataset: Dataset, baseline: Mapping[str, NDArray], progress: Progress = SILENT
) -> GoldStandard | None:
    """A leave-one-viewer-out kernel density mixed with the centre bias, or None if no image has two viewers.

    `baseline` has the centre bias's log density at the fixations of each image that is to be scored.
    """
    stimuli = [s for s in dataset.stimuli if s.name in baseline and len(set(dataset.fixations[s.name].subject)) > 1]
    if not stimuli:
        return None

    def gains(index: int, bandwidths: NDArray, shares: NDArray, limit: int) -> NDArray:
        stimulus = stimuli[index]
        fixations = dataset.fixations[stimulus.name]
        scored = spread_sample(np.arange(len(fixations)), limit)
        ratio = _others_density(fixations, scored, stimulus.shape, bandwidths) / np.exp(baseline[stimulus.name][scored])
        return np.log2((1 - shares[:, None, None]) * ratio + shares[:, None, None]).mean(2)

    bandwidths = _BANDWIDTHS * dataset.blur_px
    sample = progress.track(spread_sample(list(range(len(stimuli))), 200), "Fitting the gold standard")
    table = np.sum([gains(index, bandwidths, _SHARES, 128) for index in sample], 0)
    share, bandwidth = np.unravel_index(table.argmax(), table.shape)
    scores = ordered_map(lambda i: gains(i, bandwidths[[bandwidth]], _SHARES[[share]], 1 << 62), range(len(stimuli)))
    tracked = progress.track(scores, "Scoring the gold standard", len(stimuli))
    per_image = {stimulus.name: score.item() for score, stimulus in zip(tracked, stimuli, strict=True)}
    return GoldStandard(float(bandwidths[bandwidth]), float(_SHARES[share]), per_image)


def _others_density(fixations: Fixations, scored: NDArray, shape: Shape, bandwidths: NDArray) -> NDArray:
    """(bandwidths, scored): the density of the other viewers' fixations at each scored one."""
    y, x = ((pixels + 0.5).astype(np.float32) for pixels in fixations.pixels())
    viewer = np.unique(fixations.subject, return_inverse=True)[1]
    sigma = bandwidths[:, None].astype(np.float32)
    on_image = (ndtr((shape[0] - y) / sigma) - ndtr(-y / sigma)) * (ndtr((shape[1] - x) / sigma) - ndtr(-x / sigma))
    heights = 1 / (2 * np.pi * sigma**2 * on_image)
    parts = []
    for rows in np.array_split(scored, len(scored) // 256 + 1):
        squares = (y[rows, None] - y) ** 2 + (x[rows, None] - x) ** 2
        other = viewer[rows, None] != viewer
        kernels = (np.exp(np.maximum(squares * (-0.5 / s**2), -40)) * other for s in sigma)
        parts.append(np.stack([k @ h for k, h in zip(kernels, heights, strict=True)]) / other.sum(1))
    return np.concatenate(parts, 1)
