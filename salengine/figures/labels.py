"""Placing the labels of areas, for figures and for the window alike."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

_STEPS = 8
"""How many of its own heights a label may move away from its area."""
_LABEL_COST, _AREA_COST, _DISTANCE_COST = 100.0, 30.0, 0.5


def place_labels(boxes: ArrayLike, sizes: Sequence[ArrayLike | None], bounds: ArrayLike) -> dict[int, NDArray]:
    """Left, top, right and bottom of each label, by the index of its area.

    `boxes` (n, 4) and `bounds` are given likewise, with y downwards. `sizes` has each label's width and height, or None
    for an area without one. A label stays within the bounds, off other labels, and off areas that it would hide.
    """
    areas, (low, high) = np.reshape(boxes, (-1, 4)).astype(float), np.reshape(bounds, (2, 2))
    surfaces = (areas[:, 2:] - areas[:, :2]).prod(1).clip(1e-9)
    placed: dict[int, NDArray] = {}
    for index, given in enumerate(sizes):
        if given is None:
            continue
        size = np.asarray(given, float)
        corners = _candidates(areas[index], size).clip(low, np.maximum(high - size, low))
        labels = np.hstack([corners, corners + size])
        gaps = np.maximum(areas[index, :2] - labels[:, 2:], labels[:, :2] - areas[index, 2:]).clip(0)
        costs = _DISTANCE_COST * np.hypot(*gaps.T) / size[1]
        costs += _AREA_COST * (_shared(labels, areas) / surfaces).sum(1)
        costs += _LABEL_COST * (_shared(labels, np.reshape(list(placed.values()), (-1, 4))) > 0).sum(1)
        placed[index] = labels[costs.round(2).argmin()]
    return placed


def _candidates(box: NDArray, size: NDArray) -> NDArray:
    """Top left corners, the best first: above, below, beside and inside, and then farther away."""
    (left, top, right, bottom), (width, height) = box, size
    gap, corners = height / 8, []
    for away in np.arange(_STEPS) * (height + gap) + gap:
        corners += [(x, y) for y in (top - height - away, bottom + away) for x in (left, right - width)]
        corners += [(right + away, top), (left - width - away, top), (left + gap, top + away)]
    return np.array(corners)


def _shared(some: NDArray, others: NDArray) -> NDArray:
    """(some, others) surfaces that the boxes have in common."""
    sides = np.minimum(some[:, None, 2:], others[:, 2:]) - np.maximum(some[:, None, :2], others[:, :2])
    return sides.clip(0).prod(2)
