"""How well a density fitted to each condition predicts the gaze of each, on images that were held out."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp

from ..data.dataset import Dataset
from ..data.fixations import Fixations
from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..evaluation.centre_bias import Baseline
from ..models import maps
from ..progress import Progress
from .concept_regions import ConceptRegions
from .image_maps import ImageMaps, even_points, log_likelihood
from .trials import Showing, Trials

FOLDS = 3
_MOST_IMAGES = 240
_RIDGE = 0.005
_GRID = even_points(48)


@dataclass(frozen=True, eq=False)
class _Image:
    """The columns are the log centre bias, the model's log density, the distance from the middle, and concepts."""

    grid: NDArray[np.float32]
    """(places, columns), over which a density is normalised."""
    sums: NDArray
    """(conditions, columns) over the fixations."""
    counts: NDArray
    """(conditions,) of fixations."""
    is_new: bool
    """Whether the model has not learned from it."""


def cross_prediction(
    trials: Trials,
    names: Sequence[str],
    regions: ConceptRegions,
    concepts: Sequence[str],
    image_maps: ImageMaps,
    learned: Collection[Path],
    progress: Progress,
) -> dict[str, dict[str, float]]:
    """By the condition fitted to and then the one predicted: information gain over the centre bias, in bits.

    Images in `learned` are fitted to but never predicted. It is empty if a condition then has too few images.
    """
    fixated = [showings for showings in trials.images if any(len(one.gaze.x) for one in showings)]
    new = [showings for showings in fixated if showings[0].stimulus.path not in learned]
    if not new:
        return {}
    old = [showings for showings in fixated if showings[0].stimulus.path in learned]
    chosen = [*spread_sample(new, _MOST_IMAGES), *spread_sample(old, _MOST_IMAGES // 2)]
    baseline, stimuli = _pooled_baseline(chosen)
    images = []
    for showings, stimulus in zip(chosen, stimuli, strict=True):
        size = np.array([stimulus.width, stimulus.height])
        points = np.concatenate([_GRID, *(np.c_[one.gaze.x, one.gaze.y] / size for one in showings)])
        inside = regions.at(stimulus, points * size)
        columns = [
            maps.sample(baseline.logits(stimulus), points),
            log_likelihood(maps.sample(image_maps[stimulus.path].density, points)),
            4 * ((points - 0.5) ** 2).sum(1),
            *(inside.get(concept, np.zeros(len(points))) for concept in concepts),
        ]
        grid, at_fixations = np.split(np.column_stack(columns), [len(_GRID)])
        condition = np.concatenate(
            [np.full(len(one.gaze.x), trials.layout.condition[one.rows.start]) for one in showings]
        )
        member = np.eye(len(names))[condition].T
        images.append(
            _Image(grid.astype(np.float32), member @ at_fixations, member.sum(1), stimulus.path not in learned)
        )
    if (sum(image.counts > 0 for image in images if image.is_new) < np.full(len(names), FOLDS)).any():
        return {}

    centre_bias = np.eye(images[0].grid.shape[1])[0]
    gains = np.zeros((len(names), len(names)))
    for fold in progress.track(range(FOLDS), "Predicting across conditions"):
        held_out = [image for image in images[fold::FOLDS] if image.is_new]
        others = [image for image in images if image not in held_out]
        for fitted, row in enumerate(gains):
            weights = _fit(others, fitted)
            row += sum(_log_likelihoods(one, weights) - _log_likelihoods(one, centre_bias) for one in held_out)
    gains /= sum(image.counts for image in images if image.is_new) * math.log(2)
    return {name: dict(zip(names, row, strict=True)) for name, row in zip(names, gains.tolist(), strict=True)}


def _pooled_baseline(images: Sequence[Sequence[Showing]]) -> tuple[Baseline, list[Stimulus]]:
    """The centre bias of all conditions, and the images under names that differ even between data sets."""
    stimuli, fixations = [], {}
    for showings in images:
        stimuli.append(stimulus := replace(showings[0].stimulus, name=str(showings[0].stimulus.path)))
        found = (one.dataset.fixations.get(one.stimulus.name) for one in showings)
        fixations[stimulus.name] = Fixations.join([part for part in found if part])
    return Baseline(Dataset("", tuple(stimuli), fixations)), stimuli


def _log_likelihoods(image: _Image, weights: NDArray) -> NDArray:
    """(conditions,) summed over their fixations."""
    return image.sums @ weights - image.counts * logsumexp(image.grid @ weights)


def _fit(images: Sequence[_Image], condition: int) -> NDArray:
    """The columns' weights, by likelihood with a slight pull towards the model's own density."""
    start = np.r_[1, 1, np.zeros(images[0].grid.shape[1] - 2)]
    if not (images := [image for image in images if image.counts[condition]]):
        return start
    grids, counts = np.array([one.grid for one in images]), np.array([one.counts[condition] for one in images])
    observed, shares = sum(image.sums[condition] for image in images) / counts.sum(), counts / counts.sum()

    def loss(weights: NDArray) -> tuple[float, NDArray]:
        logits = grids @ weights.astype(np.float32)
        odds = np.exp(logits - (top := logits.max(1, keepdims=True)))
        totals = odds.sum(1, dtype=float)
        expected = shares / totals @ (odds[:, None] @ grids)[:, 0]
        value = shares @ (np.log(totals) + top[:, 0]) - observed @ weights + _RIDGE * ((weights - start) ** 2).sum() / 2
        return value, expected - observed + _RIDGE * (weights - start)

    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"gtol": 1e-3, "maxiter": 40}).x
