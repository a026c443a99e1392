"""What the numbers of a map from another program mean: a density, a log density, or only a ranking of places."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from .maps import Map, Shape

LOG_FLOOR = -50.0
"""Takes the place of the log of 0, which would make every mean infinite."""
_TOLERANCE = 0.05
"""How far the log of a density's sum may be from 0."""
_BASES = (math.e, 2, 10)


def as_log_density(values: NDArray, image: Shape | None = None) -> Map | None:
    """Natural logs, from probabilities or from logs in base e, 2 or 10. None if the values are no density.

    A density sums to 1 over its own cells, or over the pixels of an image of (height, width).
    """
    log_sums = [0.0, math.log(values.size / (image[0] * image[1]))] if image else [0.0]
    for logs in _readings(values):
        if any(abs(_log_sum(logs) - expected) < _TOLERANCE for expected in log_sums):
            return logs.clip(min=LOG_FLOOR).astype(np.float32)
    return None


def looks_like_density(values: NDArray) -> bool:
    """Without the image. Logs may then sum to less than 1, as those of a larger image do once they are shrunk."""
    if values.max() < 0:
        return any(_log_sum(logs) < _TOLERANCE for logs in _readings(values))
    return as_log_density(values) is not None


def as_plain_map(values: NDArray) -> Map:
    """Finite values in single precision, for calibrating."""
    values = values.clip(min=values[np.isfinite(values)].min())
    # A plain map's scale means nothing, and single precision would flatten an extreme one.
    peak = abs(values).max()
    return (values / peak if 0 < peak < 1e-12 or peak > 1e12 else values).astype(np.float32)


def _readings(values: NDArray) -> list[NDArray]:
    """The natural logs that the values could stand for."""
    values = np.asarray(values, np.float64)
    if values.max() < 0:
        return [values * math.log(base) for base in _BASES]
    if values.min() >= 0 and values.max() > 0:
        with np.errstate(divide="ignore"):
            return [np.log(values)]
    return []


def _log_sum(logs: NDArray) -> float:
    peak = logs.max()
    return peak + math.log(np.exp(logs - peak).sum())
