"""The colour scales that the window and exported pictures share."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

SEQUENTIAL = "inferno"
DIVERGING = "RdBu_r"
MASSES = (0.25, 0.5, 0.75)
"""The shares of probability that contours enclose."""


@cache
def lookup_table(name: str) -> NDArray[np.uint8]:
    """(256, 3) colours of a matplotlib scale."""
    from matplotlib import colormaps

    return colormaps[name](np.linspace(0, 1, 256), bytes=True)[:, :3]


def mass_thresholds(density: NDArray, masses: Sequence[float] = MASSES) -> NDArray:
    """For each mass, the value whose contour encloses the smallest area with that share of the probability."""
    falling = np.sort(density, axis=None)[::-1]
    total = falling.cumsum(dtype=np.float64)
    return falling[total.searchsorted(np.multiply(masses, total[-1]))]
