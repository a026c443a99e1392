"""From a detector's box to the object in it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..models import maps
from ..models.maps import Map, Shape

_SHARPNESS = 6.0
_TOLERANCE = 0.2
"""A place is half as likely to be the object where it is this much less like the box's middle than is usual there."""
_FLOOR = 0.4
"""What any place in the box gets, since an object's parts can look unlike each other."""
_USUAL_AREA = 0.1
_SMALL_BOX_POWER = 0.2
"""A smaller box counts for more, so that a cup goes before the table that it stands on."""


def evidence_in_box(box: NDArray, looks: NDArray[np.float32], shape: Shape) -> Map:
    """How strongly a box speaks for its object at each cell of `shape`: 0 outside, and about 1 on the object.

    `box` is x0, y0, x1, y1, as shares of the image's sides. `looks` is (rows, columns, channels) unit vectors.
    """
    from scipy.special import expit

    grid = looks.shape[:2]
    middle = _coverage(box, grid) * _nearness_to_middle(box, grid) + 1e-12
    typical = np.tensordot(middle, looks, 2)
    likeness = looks @ (typical / np.linalg.norm(typical))
    belongs = expit(_SHARPNESS * (maps.resize(likeness, shape) - np.average(likeness, weights=middle) + _TOLERANCE))
    area = max(float((box[2] - box[0]) * (box[3] - box[1])), 1e-4)
    return _coverage(box, shape) * (_FLOOR + (1 - _FLOOR) * belongs) * (_USUAL_AREA / area) ** _SMALL_BOX_POWER


def _coverage(box: NDArray, shape: Shape) -> Map:
    """The share of each cell that lies in the box."""
    across, down = (
        (high * cells - np.arange(cells)).clip(0, 1) - (low * cells - np.arange(cells)).clip(0, 1)
        for low, high, cells in zip(box[:2], box[2:], shape[::-1], strict=True)
    )
    return np.outer(down, across).astype(np.float32)


def _nearness_to_middle(box: NDArray, shape: Shape) -> Map:
    """A Gaussian around the box's middle, whose sigma is a third of each side."""
    across, down = (
        np.exp(-0.5 * (((np.arange(cells) + 0.5) / cells - (low + high) / 2) / max((high - low) / 3, 0.5 / cells)) ** 2)
        for low, high, cells in zip(box[:2], box[2:], shape[::-1], strict=True)
    )
    return np.outer(down, across).astype(np.float32)
