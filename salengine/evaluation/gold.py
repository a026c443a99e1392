"""The gold standard: how well the other viewers of an image predict each viewer."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.fixations import Fixations
from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..models import maps
from ..models.maps import Map, Shape
from ..parallel import ordered_map
from ..progress import SILENT, Progress
from . import metrics
from .centre_bias import Baseline

_BANDWIDTHS = np.geomspace(0.25, 4, 17)
"""In degrees."""
_SHARES = np.array([0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7, 0.9, 1])
_GRID_SIDE = 128
_MOST_VIEWERS = 32


@dataclass(frozen=True)
class GoldStandard:
    bandwidth_px: float
    centre_bias_share: float
    per_image: Mapping[str, float]
    """Information gain, for the images with at least two viewers."""
    auc: Mapping[str, float] = field(default_factory=dict)
    nss: Mapping[str, float] = field(default_factory=dict)

    def scores(self, image: str) -> dict[str, float | None]:
        """CC, KLD and SIM have no ceiling here: their heat map holds the viewer who is left out."""
        return {"ig": self.per_image[image], "auc": self.auc.get(image), "nss": self.nss.get(image)}

    def gains(self, fixations: Fixations, shape: Shape, baseline: NDArray) -> NDArray:
        """Bits above the centre bias at each fixation, given its natural-log density there."""
        density = _others_density(fixations, np.arange(len(fixations)), shape, np.array([self.bandwidth_px]))[0]
        return _gains(density / np.exp(baseline), self.centre_bias_share)


def gold_standard(
    dataset: Dataset, baseline: Baseline, at_fixations: Mapping[str, NDArray], progress: Progress = SILENT
) -> GoldStandard | None:
    """A leave-one-viewer-out kernel density mixed with the centre bias, or None if no image has two viewers.

    `at_fixations` has the centre bias's log density at the fixations of each image that is to be scored.
    """
    stimuli = [s for s in dataset.stimuli if s.name in at_fixations and len(set(dataset.fixations[s.name].subject)) > 1]
    if not stimuli:
        return None
    bandwidths = _BANDWIDTHS * dataset.blur_px

    def table(stimulus: Stimulus) -> NDArray:
        fixations = dataset.fixations[stimulus.name]
        scored = spread_sample(np.arange(len(fixations)), 128)
        density = _others_density(fixations, scored, stimulus.shape, bandwidths)
        return _gains(density / np.exp(at_fixations[stimulus.name][scored]), _SHARES[:, None, None]).mean(2)

    total = np.sum([table(s) for s in progress.track(spread_sample(stimuli, 200), "Fitting the gold standard")], 0)
    share, bandwidth = np.unravel_index(total.argmax(), total.shape)
    gold = GoldStandard(float(bandwidths[bandwidth]), float(_SHARES[share]), {})

    def score(stimulus: Stimulus) -> tuple[float, ...]:
        fixations, below = dataset.fixations[stimulus.name], at_fixations[stimulus.name]
        gains = gold.gains(fixations, stimulus.shape, below)
        fixated = np.exp(below) * 2**gains
        return float(gains.mean()), *_against_the_image(gold, fixations, fixated, stimulus, baseline.logits(stimulus))

    scores = progress.track(ordered_map(score, stimuli), "Scoring the gold standard", len(stimuli))
    names = [stimulus.name for stimulus in stimuli]
    gain, auc, nss = (dict(zip(names, column, strict=True)) for column in zip(*scores, strict=True))
    return replace(gold, per_image=gain, auc=auc, nss=nss)


def _gains(ratio: NDArray, share: NDArray | float) -> NDArray:
    return np.log2((1 - share) * ratio + share)


def _against_the_image(
    gold: GoldStandard, fixations: Fixations, fixated: NDArray, stimulus: Stimulus, centre_bias: Map
) -> tuple[float, float]:
    """AUC and NSS. Each viewer has a map of their own, which is smooth, so a grid stands in for its pixels."""
    grid = maps.fit_within(stimulus.shape, _GRID_SIDE)
    down, across = (
        np.exp(np.maximum(-0.5 * ((np.arange(0.5, cells) * side / cells - at[:, None]) / gold.bandwidth_px) ** 2, -25))
        for cells, side, at in zip(grid, stimulus.shape, np.add(fixations.pixels(), 0.5), strict=True)
    )
    down, across = down / down.sum(1, keepdims=True), across / across.sum(1, keepdims=True)
    everyone, floor = down.T @ across, gold.centre_bias_share * np.exp(maps.log_density(centre_bias, grid))
    fixated = fixated * (stimulus.width * stimulus.height / everyone.size)
    scores, counts = [], []
    for viewer in spread_sample(np.unique(fixations.subject), _MOST_VIEWERS):
        own = fixations.subject == viewer
        others = (everyone - down[own].T @ across[own]) * ((1 - gold.centre_bias_share) / (~own).sum())
        values = (others + floor).astype(np.float32)
        scores.append((metrics.auc(fixated[own].astype(np.float32), values), metrics.nss(fixated[own], values)))
        counts.append(own.sum())
    auc, nss = np.average(scores, 0, counts).tolist()
    return auc, nss


def _others_density(fixations: Fixations, scored: NDArray, shape: Shape, bandwidths: NDArray) -> NDArray:
    """(bandwidths, scored): the density of the other viewers' fixations at each scored one."""
    from scipy.special import ndtr  # The window's first map should not wait for SciPy.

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
