"""The colour scales that the window and exported pictures share."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

Colours = str | tuple[str, str]
"""The name of a matplotlib scale, or the two ends of one that is white in the middle."""

SEQUENTIAL = "inferno"
DIVERGING = "RdBu_r"
FADING = np.minimum(1, 0.3 + 2.4 * np.linspace(0, 1, 256, dtype=np.float32))
"""How much of its opacity a map has at each level from 0 to its peak, so that the image stays legible around it."""
MASSES = (0.25, 0.5, 0.75)
"""The shares of probability that contours enclose."""
CATEGORY_COLOURS = {
    "action": "#882255",
    "social": "#cc6677",
    "animal": "#e69f00",
    "vehicle": "#5b4fc0",
    "clothing": "#aa4499",
    "text": "#0072b2",
    "sky": "#88ccee",
    "ground": "#999933",
    "scene": "#117733",
    "color": "#44aa99",
    "other": "#999999",
}
"""Mostly Paul Tol's muted scheme, which stays distinct under the common kinds of colour blindness."""
SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#777777")
"""Okabe and Ito's colours, for models and conditions."""
DRAWS, REPELS = "#d6604d", "#4393c3"
"""From the two ends of the diverging scale."""
NEUTRAL, AHEAD, BEHIND = "#858b98", "#6b7cf0", "#e08a4c"
"""For scores: a reference such as the gold standard, a gain, and a loss. They suit both themes."""
MARKS = ("#35e0f0", "#ffd23f", "#7ee081", "#ff8fc7", "#a9b4ff", "#ffa35c", "#d2f56b", "#d9a3ff", "#5eead4", "#ff8a80")
"""For fixations, viewers and areas: light enough for dark text, and to stand out from the maps."""


@cache
def lookup_table(name: Colours) -> NDArray[np.uint8]:
    """(256, 3) colours."""
    from matplotlib import colormaps
    from matplotlib.colors import LinearSegmentedColormap

    scale = colormaps[name] if isinstance(name, str) else LinearSegmentedColormap.from_list("", [name[0], "w", name[1]])
    return scale(np.linspace(0, 1, 256), bytes=True)[:, :3]


def mass_thresholds(density: NDArray, masses: Sequence[float] = MASSES) -> NDArray:
    """For each mass, the value whose contour encloses the smallest area with that share of the probability."""
    falling = np.sort(density, axis=None)[::-1]
    total = falling.cumsum(dtype=np.float64)
    return falling[total.searchsorted(np.multiply(masses, total[-1]))]


def half_share(density: NDArray) -> float:
    """The smallest share of an image that holds half of the probability."""
    return min(0.5, float((density >= mass_thresholds(density, (0.5,))[0]).mean()))
