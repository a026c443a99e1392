"""Intervals and permutation tests for a difference of means, where whole units are what varies."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats

from ..progress import Progress

PERMUTATIONS = 1999


@dataclass(frozen=True, eq=False)
class Totals:
    """One condition's sums for each unit, which are 0 for a unit that is not in it."""

    sums: NDArray
    """(units, measures)."""
    counts: NDArray
    """(units,) of fixations."""

    @classmethod
    def of(cls, values: NDArray, unit: NDArray[np.intp], units: int) -> Totals:
        """From (fixations, measures) values and each fixation's unit."""
        member = sparse.csr_array((np.ones(len(unit)), (unit, np.arange(len(unit)))), (units, len(unit)))
        return cls(member @ values, np.bincount(unit, minlength=units))

    @property
    def units(self) -> int:
        return int((self.counts > 0).sum())

    def errors(self) -> NDArray:
        """Each unit's part in the error of the means."""
        return _errors(self.sums, self.counts)[1]


def margins(first: Totals, second: Totals | None = None) -> NDArray:
    """Half the width of the 95% interval of the means, or of their difference. A unit may be in both."""
    errors = first.errors() - (second.errors() if second else 0)
    units = min(first.units, (second or first).units)
    return stats.t.ppf(0.975, units - 1) * np.sqrt((errors**2).sum(0) * units / (units - 1))


def adjusted_p(first: Totals, second: Totals, progress: Progress) -> NDArray:
    """Two-sided, with the largest studentised difference as the yardstick, which corrects for their number.

    A unit in both conditions has its two sides swapped or not; the others are dealt anew to the two conditions.
    """
    present = (first.counts > 0) | (second.counts > 0)
    sums = np.array([first.sums[present], second.sums[present]], np.float32)
    counts = np.array([first.counts[present], second.counts[present]], np.float32)
    paired, side = counts.all(0), counts[0] == 0
    random, everyone = np.random.default_rng(0), np.arange(len(side))

    def statistics(swapped: NDArray[np.bool_]) -> NDArray:
        (one, one_errors), (other, other_errors) = (
            _errors(sums[sides, everyone], counts[sides, everyone]) for sides in (swapped * 1, 1 - swapped)
        )
        return abs(one - other) / np.sqrt(np.square(one_errors - other_errors).sum(0)).clip(1e-20)

    largest = np.empty(PERMUTATIONS)
    for index in progress.track(range(PERMUTATIONS), "Shuffling"):
        swapped = random.random(len(side)) < 0.5
        swapped[~paired] = random.permutation(side[~paired]) != side[~paired]
        largest[index] = statistics(swapped).max()
    observed = statistics(np.zeros(len(side), bool))
    # The slack counts a repeat of the observed deal as a tie, whatever the rounding.
    return (1 + (largest[:, None] >= observed * (1 - 1e-4)).sum(0)) / (1 + PERMUTATIONS)


def _errors(sums: NDArray, counts: NDArray) -> tuple[NDArray, NDArray]:
    means = sums.sum(0) / counts.sum()
    return means, (sums - counts[:, None] * means) / counts.sum()
