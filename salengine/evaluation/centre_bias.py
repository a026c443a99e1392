"""The baseline of information gain: where people look on the other images of a data set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..models import maps
from ..models.base import Readout
from ..models.centerbias import shipped_centre_bias
from ..models.maps import Map, Shape

GRID = (128, 128)
MIN_IMAGES = 5
_UNIFORM_SHARES = np.geomspace(1e-3, 0.5, 10)


@dataclass(frozen=True, eq=False)
class CentreBias:
    """A kernel density in coordinates relative to the image, mixed with a uniform one."""

    bandwidth: float
    """Sigma, as a share of each side."""
    uniform: float
    counts: Map
    """Fixations in each cell of the grid."""

    @classmethod
    def fit(cls, dataset: Dataset, stimuli: Sequence[Stimulus]) -> CentreBias:
        """Choose the bandwidth and uniform share that best predict each image's fixations from the others'."""
        from scipy.optimize import minimize_scalar  # The window's first map should not wait for SciPy.

        points = [_points(dataset, stimulus) for stimulus in stimuli]
        counts = maps.cell_counts(np.concatenate(points), GRID)
        if len(points) == 1:
            return cls(0.15, 0.1, counts)
        held_out = [maps.cells(own, GRID) for own in spread_sample(points, 400)]

        def likelihoods(log_bandwidth: float) -> NDArray:
            kernel = _kernel(np.exp(log_bandwidth))
            total = kernel @ counts @ kernel.T
            densities = []
            for rows, columns in held_out:
                r, c = spread_sample(rows, 64), spread_sample(columns, 64)
                own = (kernel[r][:, rows] * kernel[c][:, columns]).sum(1)
                densities.append((total[r, c] - own).clip(0) * counts.size / (counts.sum() - len(rows)))
            shares = _UNIFORM_SHARES[:, None]
            return np.log((1 - shares) * np.concatenate(densities) + shares).mean(1)

        best = minimize_scalar(lambda b: -likelihoods(b).max(), bounds=np.log([0.008, 0.4]), options={"xatol": 0.03}).x
        return cls(float(np.exp(best)), float(_UNIFORM_SHARES[likelihoods(best).argmax()]), counts)

    def logits(self, without: NDArray | None = None) -> Map:
        """The log density on the grid, 0 for uniform, leaving out the (n, 2) relative points `without`."""
        counts = self.counts if without is None else self.counts - maps.cell_counts(without, GRID)
        kernel = _kernel(self.bandwidth)
        density = kernel @ counts @ kernel.T
        return np.log((1 - self.uniform) * density / density.mean() + self.uniform)


class Baseline:
    """Each image's centre bias, from every other image of the data set, whichever split is scored.

    A handful of images would give a baseline that is easy to beat, so those get the shipped one.
    """

    def __init__(self, dataset: Dataset, known: tuple[float, float] | None = None):
        """`known` is the bandwidth and the uniform share of an earlier fit to these data."""
        self._dataset = dataset
        fixated = dataset.fixated
        self.fitted: CentreBias | None = None
        if known:
            points = np.concatenate([_points(dataset, stimulus) for stimulus in fixated])
            self.fitted = CentreBias(*known, maps.cell_counts(points, GRID))
        elif len(fixated) >= MIN_IMAGES:
            self.fitted = CentreBias.fit(dataset, fixated)

    def __str__(self) -> str:
        if self.fitted is None:
            return f"MIT1003's centre bias, since fewer than {MIN_IMAGES} images have fixations"
        return f"the centre bias of the other images (bandwidth {self.fitted.bandwidth:.4f})"

    def logits(self, stimulus: Stimulus) -> Map:
        if self.fitted is None:
            return shipped_centre_bias()
        return self.fitted.logits(
            _points(self._dataset, stimulus) if stimulus.name in self._dataset.fixations else None
        )

    def at_fixations(self, stimulus: Stimulus) -> NDArray[np.float32]:
        """The natural-log density at each of the image's fixations."""
        return maps.log_density(self.logits(stimulus), stimulus.shape)[self._dataset.fixations[stimulus.name].pixels()]


@dataclass(frozen=True, eq=False)
class BaselineReadout(Readout):
    """Gives one image's baseline, whatever the map."""

    baseline: Baseline
    stimulus: Stimulus

    def logits(self, values: Map, shape: Shape) -> Map:
        return self.baseline.logits(self.stimulus)


def _points(dataset: Dataset, stimulus: Stimulus) -> NDArray:
    return dataset.fixations[stimulus.name].relative(stimulus.shape)


@lru_cache(maxsize=2)
def _kernel(bandwidth: float) -> Map:
    """Column j spreads a fixation in cell j over a side, keeping all of it on the image."""
    centres = (np.arange(GRID[0]) + 0.5) / GRID[0]
    # The floor keeps products of the far tails from becoming slow subnormal numbers.
    weights = np.exp(np.maximum(-0.5 * ((centres[:, None] - centres) / bandwidth) ** 2, -25))
    return (weights / weights.sum(0)).astype(np.float32)
