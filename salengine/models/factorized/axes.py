"""The directions in which the bases' activations vary most."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ...data.sampling import spread_sample

_AT_ONCE = 32


def telling_points(fixated: NDArray, random: np.random.Generator, count: int = 96) -> NDArray[np.float64]:
    """Up to `count` relative points, half of them fixated: what draws gaze is small, and chance would miss it."""
    return np.r_[spread_sample(fixated, count // 2), random.random((count // 2, 2))]


def principal_axes(images: Iterable[NDArray]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """(N,) variances within images and (N, N) axes as columns, the largest first, from each image's (cells, N)."""
    total, count, remaining = np.zeros(()), 0, iter(images)
    while batch := [(cells - cells.mean(0)) / len(cells) ** 0.5 for cells in islice(remaining, _AT_ONCE)]:
        rows = np.concatenate(batch)
        total, count = total + rows.T @ rows, count + len(batch)
    variances, axes = np.linalg.eigh(total.astype(np.float64) / count)
    return variances[::-1].clip(0), axes[:, ::-1]
