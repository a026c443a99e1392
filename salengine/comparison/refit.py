"""Fitting a read-out and a centre bias to some of the fixations, by likelihood.

The density is a mixture: mostly a softmax of weighted columns, but some fixations go anywhere, or to the centre,
whatever the image shows. Without those lapses, a noisier group would seem to have other preferences.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag, null_space
from scipy.optimize import minimize

from ..progress import Progress
from .design import PLACE, Design, Gaze

LAPSES = 2
_LAPSE_BOUNDS = (1e-4, 0.49)
_LAPSE_SCALE = 0.2
"""The likelihood bends far more in the lapses than in the weights; this evens that out for the optimiser."""

Vector = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Fit:
    parameters: Vector
    """The strength of the reference map, K - 1 departures from it, `PLACE` weights of places, and the lapses."""
    weights: Vector
    """(K,) of the design's columns."""
    scores: NDArray
    """(fixations, parameters): the gradient of each fixation's log likelihood."""

    @property
    def strength(self) -> float:
        return float(self.parameters[0])


class Refitter:
    """Fits that depart from a `reference` map at a cost of `ridge`, while its strength is free."""

    def __init__(self, design: Design, reference: Vector, ridge: float, progress: Progress):
        self._design, self._ridge, self._progress = design, ridge, progress
        self.length = float(np.linalg.norm(reference))
        self.rotation = np.c_[reference / self.length, null_space(reference[None])]
        """(K, K) from the first parameters to the columns' weights."""
        self.departures = slice(1, len(reference))
        self._to_columns = block_diag(self.rotation, np.eye(PLACE))

    def fit(self, gaze: Gaze, *, departing: bool = True, lapsing: bool = True) -> Fit:
        count = len(self.rotation)
        lapse = tuple(bound / _LAPSE_SCALE for bound in _LAPSE_BOUNDS) if lapsing else (0.0, 0.0)
        departure = (None, None) if departing else (0.0, 0.0)
        bounds = [(0.02 * self.length, None), *[departure] * (count - 1), *[(None, None)] * PLACE, *[lapse] * LAPSES]
        start = np.r_[self.length, np.zeros(count - 1), 0.7, np.zeros(PLACE - 1), [0.1 * lapsing] * LAPSES]
        penalty = np.zeros(len(start))
        penalty[self.departures] = self._ridge
        likelihood = _Likelihood(self._design, gaze, self._to_columns)

        def loss(parameters: Vector) -> tuple[float, Vector]:
            self._progress.check()
            value, gradient = likelihood.mean(parameters)
            return float(penalty @ parameters**2) / 2 - value, penalty * parameters - gradient

        options = {"ftol": 1e-8, "gtol": 2e-4, "maxiter": 100, "maxcor": 20}
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        return Fit(best, self.rotation @ best[:count], likelihood.scores(best))

    def information_gain(self, fit: Fit, gaze: Gaze) -> Vector:
        """Each fixation's bits above the centre bias of all conditions together."""
        likelihood = _Likelihood(self._design, gaze, self._to_columns)
        return np.log2(likelihood.density(fit.parameters) / likelihood.stray[:, 1])

    def expected_scores(self, fit: Fit, gaze: Gaze, truth: Fit) -> Vector:
        """The mean of the fit's scores on the gaze's images, if `truth` were what the fixations follow."""
        likelihood = _Likelihood(self._design, gaze, self._to_columns)
        return likelihood.expected_scores(fit.parameters, likelihood.density_on_grid(truth.parameters))

    def stray_scores(self, fit: Fit, gaze: Gaze) -> NDArray:
        """(parameters, `LAPSES`) likewise, if all fixations were lapses of one kind."""
        likelihood = _Likelihood(self._design, gaze, self._to_columns)
        kinds = np.moveaxis(likelihood.stray_on_grid, -1, 0)
        return np.stack([likelihood.expected_scores(fit.parameters, density) for density in kinds], 1)


class _Likelihood:
    """Densities are relative to the uniform one."""

    def __init__(self, design: Design, gaze: Gaze, to_columns: NDArray):
        images, self._image = np.unique(gaze.image, return_inverse=True)
        self._grid = design.grid if len(images) == len(design.grid) else design.grid[images]
        self._columns, self._to_columns = gaze.columns, to_columns
        centre = np.exp(self._grid[..., -PLACE])
        means = centre.mean(1)
        self.stray = np.c_[np.ones(len(gaze)), np.exp(gaze.columns[:, -PLACE]) / means[self._image]]
        self.stray_on_grid = np.stack([np.ones_like(centre), centre / means[:, None]], -1)

    def density(self, parameters: Vector) -> NDArray:
        return _mixture(parameters, self._softmax(parameters)[0], self.stray)[0]

    def density_on_grid(self, parameters: Vector) -> NDArray:
        return _mixture(parameters, self._softmax(parameters)[1], self.stray_on_grid)[0]

    def mean(self, parameters: Vector) -> tuple[float, Vector]:
        """The mean log likelihood and its gradient."""
        main, _, means = self._softmax(parameters)
        density, share, by_lapse = _mixture(parameters, main, self.stray)
        by_column = share.astype(np.float32) @ self._columns - np.bincount(self._image, share) @ means
        return float(np.log(density).mean()), np.r_[by_column @ self._to_columns / len(share), by_lapse.mean(0)]

    def scores(self, parameters: Vector) -> NDArray:
        main, _, means = self._softmax(parameters)
        _, share, by_lapse = _mixture(parameters, main, self.stray)
        return np.c_[share[:, None] * (self._columns - means[self._image]) @ self._to_columns, by_lapse]

    def expected_scores(self, parameters: Vector, density: NDArray) -> Vector:
        """The mean of the scores if the fixations followed another (images, places) density."""
        _, main, means = self._softmax(parameters)
        _, share, by_lapse = _mixture(parameters, main, self.stray_on_grid)
        mass = density * np.bincount(self._image)[:, None] / (len(self._image) * density.shape[1])
        by_column = np.tensordot((mass * share).astype(np.float32), self._grid) - (mass * share).sum(1) @ means
        return np.r_[by_column @ self._to_columns, np.tensordot(mass, by_lapse)]

    def _softmax(self, parameters: Vector) -> tuple[NDArray, NDArray, NDArray]:
        """Its density at the fixations and on the grid, and each image's mean columns under it."""
        weights = (self._to_columns @ parameters[:-LAPSES]).astype(np.float32)
        logits = self._grid @ weights
        top = logits.max(1)
        odds = np.exp(logits - top[:, None])
        totals = odds.mean(1, dtype=np.float64)
        means = (odds[:, None] @ self._grid)[:, 0] / (totals[:, None] * odds.shape[1])
        fixated = np.exp((self._columns @ weights - (top + np.log(totals))[self._image]).clip(-60, 60))
        return fixated, odds / totals[:, None].astype(np.float32), means


def _mixture(parameters: Vector, main: NDArray, stray: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The density, the softmax's share of it, and the lapses' scores."""
    lapses = parameters[-LAPSES:] * _LAPSE_SCALE
    kept = (1 - lapses.sum()) * main
    density = kept + stray @ lapses
    return density, kept / density, (stray - main[..., None]) / density[..., None] * _LAPSE_SCALE
