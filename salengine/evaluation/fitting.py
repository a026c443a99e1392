"""Fitting a `Calibration` by the mean over images of the log-likelihood.

Once the blur and the ellipse are fixed, an image enters the likelihood only through a 20 x 12 table: how many of its
cells lie near each pair of knots. So the 32 heights are fitted without touching a map, and the two other parameters
by walking a ladder of values whose tables all folds share.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.optimize import minimize

from ..models import maps
from ..models.calibration import DISTANCE_KNOTS, VALUE_KNOTS, Calibration, blurred, distances
from ..models.maps import Map, Shape
from ..progress import SILENT, Progress

_BLURS = np.geomspace(0.003, 0.12, 17)
_ELLIPSES = np.geomspace(1 / 8, 8, 19)
_START = (8, 9)
_LEVELS = 256
"""Fixated values and distances are rounded to this many steps."""
_STIFFNESS = 10.0
"""The penalty on bends in the two log curves, in fixations. It settles knots that few fixations reach."""


@dataclass(frozen=True, eq=False)
class Example:
    grid: Map
    """The image's map, from `calibration.coarse`."""
    shape: Shape
    points: NDArray
    """(n, 2) fixations, x and y in 0..1."""


class CalibrationFitter:
    """Fits calibrations on any subsets of the examples."""

    def __init__(self, examples: Sequence[Example], progress: Progress = SILENT):
        self._examples = examples
        self._progress = progress
        self._statistics = cache(self._compute_statistics)

    def fit(self, chosen: Sequence[int]) -> Calibration:
        """The best calibration for the examples at these indices."""
        fixations = sum(len(self._examples[index].points) for index in chosen)
        start = np.r_[np.full(VALUE_KNOTS - 1, 0.15), np.linspace(0, -3, DISTANCE_KNOTS)]
        fits: dict[tuple[int, int], tuple[float, NDArray]] = {}
        best = _START
        while True:
            for blur, ellipse in product((best[0], best[0] - 1, best[0] + 1), (best[1], best[1] - 1, best[1] + 1)):
                near = blur == best[0] or ellipse == best[1]
                if near and (blur, ellipse) not in fits and 0 <= blur < len(_BLURS) and 0 <= ellipse < len(_ELLIPSES):
                    self._progress.check()
                    statistics = (part[list(chosen)] for part in self._statistics(blur, ellipse))
                    fits[blur, ellipse] = _fit_heights(start, fixations, *statistics)
            previous, best = best, min(fits, key=lambda cell: fits[cell][0])
            start = fits[best][1]
            if best == previous:
                break
        values, distance = (tuple((np.exp(curve - curve.max())).tolist()) for curve in _log_curves(start))
        return Calibration(float(_BLURS[best[0]]), values, distance, float(_ELLIPSES[best[1]]))

    def _compute_statistics(self, blur: int, ellipse: int) -> tuple[NDArray, NDArray, NDArray]:
        """For each example: its table of cells, and its fixations' shares at each level of value and of distance."""
        distance = distances(float(_ELLIPSES[ellipse]))
        tables, at_value, at_distance = [], [], []
        for example in self._examples:
            values = blurred(example.grid, example.shape, _BLURS[blur])
            tables.append(_knot_table(values, distance))
            at_value.append(_level_shares(maps.sample(values, example.points)))
            at_distance.append(_level_shares(maps.sample(distance, example.points)))
        return np.array(tables), np.array(at_value), np.array(at_distance)


def _fit_heights(
    start: NDArray, fixations: int, tables: NDArray, at_value: NDArray, at_distance: NDArray
) -> tuple[float, NDArray]:
    shares = (at_value.mean(0), at_distance.mean(0))
    flat = tables.reshape(len(tables), -1)
    stiffness = _STIFFNESS / fixations

    def loss(parameters: NDArray) -> tuple[float, NDArray]:
        curves = _log_curves(parameters)
        joint = np.exp(curves[0][:, None] + curves[1]).ravel()
        # einsum, because waking the BLAS's threads takes longer than these products.
        totals = np.einsum("nk,k->n", flat, joint)
        expected = (np.einsum("n,nk->k", 1 / totals, flat) * joint).reshape(tables.shape[1:]) / len(tables)
        value, gradients = np.log(totals).mean(), [expected.sum(1), expected.sum(0)]
        for curve, share, gradient in zip(curves, shares, gradients, strict=True):
            heights, hats = np.exp(curve), _hats(len(curve))
            fixated, bends = hats @ heights, np.diff(curve, 2)
            value += stiffness * (bends @ bends) - share @ np.log(fixated)
            gradient += 2 * stiffness * np.convolve(bends, [1, -2, 1]) - (share / fixated) @ hats * heights
        return value, np.r_[gradients[0][:0:-1].cumsum()[::-1], gradients[1]]

    bounds = [(0, 2)] * (VALUE_KNOTS - 1) + [(-12, 4)] * DISTANCE_KNOTS
    result = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7})
    return result.fun, result.x


def _log_curves(parameters: NDArray) -> tuple[NDArray, NDArray]:
    """The first parameters are the monotone function's rises."""
    return np.r_[0, parameters[: VALUE_KNOTS - 1].cumsum()], parameters[VALUE_KNOTS - 1 :]


@cache
def _hats(knots: int) -> NDArray:
    """(levels, knots): each knot's weight in a piecewise-linear function at each level."""
    return (1 - np.abs(np.linspace(0, knots - 1, _LEVELS)[:, None] - np.arange(knots))).clip(0)


def _level_shares(values: NDArray) -> NDArray:
    levels = (values.clip(0, 1) * (_LEVELS - 1) + 0.5).astype(np.intp)
    return (np.bincount(levels, minlength=_LEVELS) / len(values)).astype(np.float32)


@njit(nogil=True, cache=True, fastmath=True)
def _knot_table(values: Map, distance: Map) -> NDArray:
    table = np.zeros((VALUE_KNOTS, DISTANCE_KNOTS))
    for value, far in zip(values.ravel(), distance.ravel()):  # noqa: B905 (numba has no strict zip)
        v, d = value * (VALUE_KNOTS - 1), far * (DISTANCE_KNOTS - 1)
        i, j = max(0, min(int(v), VALUE_KNOTS - 2)), min(int(d), DISTANCE_KNOTS - 2)
        v, d = v - i, d - j
        table[i, j] += (1 - v) * (1 - d)
        table[i, j + 1] += (1 - v) * d
        table[i + 1, j] += v * (1 - d)
        table[i + 1, j + 1] += v * d
    return table / values.size
