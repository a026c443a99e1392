"""The metrics of the MIT/Tuebingen benchmark, for one image.

`nss`, `cc`, `kld` and `log_likelihood` take NumPy arrays or torch tensors, so training optimises the very functions
that score. `fixated` holds a map's values at the fixations, one for each, repeats included.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.fixations import Fixations
from ..models.maps import Map, Shape

Array = Any
"""A NumPy array or a torch tensor."""

EPSILON = 2.2204e-16
"""MATLAB's, which the benchmark's KLD inherits."""


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    explanation: str
    higher_is_better: bool = True


METRICS = (
    Metric(
        "ig",
        "IG",
        "Information gain, in bits per fixation: how much better the model predicts gaze than the centre bias does. "
        "0 is no better, and each bit makes the fixations twice as likely.",
    ),
    Metric("auc", "AUC", "The chance that a fixated pixel outranks a random one. 0.5 is guessing and 1 is perfect."),
    Metric(
        "sauc",
        "sAUC",
        "Shuffled AUC: the chance that a fixated pixel outranks a place fixated on another image, so that a centre "
        "bias earns nothing.",
    ),
    Metric("nss", "NSS", "The map's value at the fixations, in standard deviations above its mean. 0 is guessing."),
    Metric("cc", "CC", "Correlation with the viewers' heat map, from -1 to 1."),
    Metric("kld", "KLD", "Divergence from the viewers' heat map, in nats. Lower is better, and 0 is a match.", False),
    Metric("sim", "SIM", "Overlap with the viewers' heat map, from 0 to 1."),
)


def log_likelihood(fixated_log_density: Array) -> Array:
    """Bits per fixation, from natural-log densities."""
    return fixated_log_density.mean() / math.log(2)


def information_gain(fixated_log_density: Array, fixated_baseline: Array) -> Array:
    """Bits per fixation above a baseline, from natural-log densities."""
    return log_likelihood(fixated_log_density - fixated_baseline)


def auc(fixated: NDArray, negatives: NDArray) -> float:
    """The share of `negatives` below a fixated value, with ties counting half. Pass the whole map for plain AUC."""
    ranked = np.sort(negatives, axis=None)
    return float(
        (ranked.searchsorted(fixated, "left") + ranked.searchsorted(fixated, "right")).mean() / 2 / ranked.size
    )


def nss(fixated: Array, values: Array) -> Array:
    """0 for a flat map."""
    if _is_flat(values):
        return fixated.sum() * 0
    mean = values.mean()
    return (fixated.mean() - mean) / _spread(values - mean)


def cc(predicted: Array, observed: Array) -> Array:
    """0 for a flat map."""
    if _is_flat(predicted) or _is_flat(observed):
        return predicted.sum() * 0
    a, b = predicted - predicted.mean(), observed - observed.mean()
    return (a * b).mean() / (_spread(a) * _spread(b))


def kld(predicted: Array, observed: Array) -> Array:
    """Nats, for non-negative maps."""
    p, q = predicted / predicted.sum(), observed / observed.sum()
    ratio = EPSILON + q / (p + EPSILON)
    return (q * (np.log(ratio) if isinstance(ratio, np.ndarray) else ratio.log())).sum()


def sim(predicted: NDArray, observed: NDArray) -> float:
    """For non-negative maps."""
    return float(np.minimum(predicted / predicted.sum(), observed / observed.sum()).sum())


def map_information_gain(fixated: NDArray, values: NDArray, fixated_baseline: NDArray) -> float:
    """For a non-negative map, taken for a density as it is. A fixation on a zero costs about 30 bits."""
    return float(information_gain(np.log(EPSILON + fixated / values.sum(dtype=float)), fixated_baseline))


def heat_map(
    fixations: Fixations, image: Shape, sigma: float, shape: Shape | None = None, weights: NDArray | None = None
) -> Map:
    """The fixations on an image of (height, width), blurred by `sigma` pixels, at `shape` or the image's size.

    It sums to 1, or to the mean of the fixations' `weights`: what would leave the image is mirrored back, as in
    pysaliency's `FixationMap`.
    """
    shape = shape or image
    points = fixations.relative(image)
    total = np.zeros(shape, np.float32)
    for start in range(0, len(points), 1024):
        x, y = points[start : start + 1024].T
        down = _profiles(y, shape[0], sigma / image[0])
        if weights is not None:
            down *= weights[start : start + 1024, None]
        total += down.T @ _profiles(x, shape[1], sigma / image[1])
    total /= len(points)
    return total


def _profiles(centres: NDArray, length: int, sigma: float) -> Map:
    """(n, length) Gaussians, with centres and sigma relative to the length."""
    radius = int(4 * sigma * length + 0.5)
    offsets = np.arange(-radius, radius + 1)
    weights = np.exp(-0.5 * (offsets / (sigma * length)) ** 2)
    places = ((centres * length).astype(np.intp)[:, None] + offsets) % (2 * length)
    places = np.minimum(places, 2 * length - 1 - places) + length * np.arange(len(centres))[:, None]
    summed = np.bincount(places.ravel(), np.tile(weights / weights.sum(), len(centres)), len(centres) * length)
    return summed.reshape(-1, length).astype(np.float32)


def _is_flat(values: Array) -> bool:
    # Resizing and blurring leave rounding noise on a flat map, which a z-score would blow up.
    high = values.max()
    return bool(high - values.min() <= 1e-5 * abs(high))


def _spread(centred: Array) -> Array:
    return (centred * centred).mean() ** 0.5
