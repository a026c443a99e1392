"""Intervals and tests for means over images. They are seeded, so the same data give the same figures."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

LEVEL, SIGNIFICANT = 0.95, 0.05
RESAMPLES = 4000
MIN_IMAGES = 5
"""The bootstrap of fewer is far too narrow."""


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float | None = None
    high: float | None = None
    """The bootstrap interval; None for too few images."""

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.low is None or self.high is None else (self.low, self.high)

    def __neg__(self) -> Estimate:
        return Estimate(-self.mean, *(None if end is None else -end for end in (self.high, self.low)))


def estimates(values: NDArray) -> list[Estimate | None]:
    """For each column of (images, columns), its mean and percentile interval, or None if it holds a NaN."""
    count = len(values)
    if not count:
        return [None] * values.shape[1]
    means = values.mean(0).tolist()
    bounds = [(None, None)] * len(means)
    if count >= MIN_IMAGES:
        resampled = _weighted_means(values, _times_drawn)
        bounds = np.quantile(resampled, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], 0).T.tolist()
    return [None if np.isnan(mean) else Estimate(mean, *pair) for mean, pair in zip(means, bounds, strict=True)]


def sign_flip_p(differences: NDArray) -> list[float]:
    """For each column of (images, columns), the two-sided p of a paired permutation test that its mean is 0."""
    count = len(differences)
    if not count:
        return [1.0] * differences.shape[1]
    flipped = _weighted_means(differences, lambda random, shape: 2 * random.integers(2, size=shape) - 1)
    extreme = np.abs(flipped) >= np.abs(differences.mean(0)) * (1 - 1e-9)
    return ((extreme.sum(0) + 1) / (RESAMPLES + 1)).tolist()


def holm(p: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them is held."""
    order = np.argsort(p, kind="stable")
    adjusted = np.maximum.accumulate(np.take(p, order) * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted[order.argsort()].tolist()


def _times_drawn(random: np.random.Generator, shape: tuple[int, int]) -> NDArray:
    resamples, count = shape
    drawn = random.integers(count, size=shape) + count * np.arange(resamples)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(shape)


def _weighted_means(values: NDArray, draw: Callable[[np.random.Generator, tuple[int, int]], NDArray]) -> NDArray:
    """One set of weights serves all columns, which makes every pair of models and every metric one product."""
    random = np.random.default_rng(0)
    # Thousands of short draws, each letting go of the GIL and seizing it again, would starve a window's thread.
    chunks = (draw(random, (100, len(values))).astype(float) for _ in range(RESAMPLES // 100))
    return np.concatenate([weights @ values for weights in chunks]) / len(values)
