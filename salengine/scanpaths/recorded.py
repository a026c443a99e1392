"""Recorded fixations as the steps that a scanpath model is fitted to and scored on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.fixations import Fixations
from ..data.sampling import spread_sample
from ..data.scanpaths import scanpaths
from ..errors import UserError
from .history import Histories
from .static_map import Places, StaticMap

_CENTRAL = 0.045
"""In longer sides. A starting fixation is typically within 0.02 of the centre, and the one after it 0.13 away."""


@dataclass(frozen=True, eq=False)
class Steps:
    """Each fixation to be predicted, with the fixations that came before it and no others."""

    histories: Histories
    targets: Places
    rows: NDArray[np.intp]
    """Of the targets among the image's fixations."""
    present_ms: NDArray[np.float64]
    """How long each history's present fixation lasted. NaN for the starting one, and where it is unknown."""

    def __len__(self) -> int:
        return len(self.rows)


def named_scanpaths(fixations: Fixations) -> list[NDArray[np.intp]]:
    """The rows of each scanpath. Fixations without a viewer's name have no known order, and are left out."""
    return [rows for rows in scanpaths(fixations) if fixations.subject[rows[0]]]


def has_scanpaths(dataset: Dataset) -> bool:
    """Whether the fixations have a known order, from each viewing's beginning."""
    return bool(dataset.viewers) and not dataset.window_ms[0]


def check_scanpaths(dataset: Dataset) -> None:
    if not dataset.viewers:
        raise UserError(f"The fixations of {dataset.name} name no viewers, so their order is unknown. Add that column.")
    if not has_scanpaths(dataset):
        raise UserError("A scanpath is predicted from its beginning. Let the filter's time window start at 0.")


def keeps_starting_fixation(dataset: Dataset) -> bool:
    """Whether scanpaths begin with the fixation on the central cross, as trackers export them.

    Published data sets mostly leave it out.
    """
    distances = []
    for stimulus in spread_sample(dataset.fixated, 200):
        fixations = dataset.fixations[stimulus.name]
        first = fixations[np.array([rows[0] for rows in named_scanpaths(fixations)], np.intp)]
        distances += list(np.hypot(first.x - stimulus.width / 2, first.y - stimulus.height / 2) / max(stimulus.shape))
    return bool(distances and np.median(distances) < _CENTRAL)


def recorded_steps(fixations: Fixations, static: StaticMap, keeps_start: bool) -> Steps | None:
    """None if there is no step. A recorded starting fixation is history, and the image's centre stands in for none."""
    places = static.places(fixations.x, fixations.y)
    histories, targets, durations = [], [], []
    for rows in named_scanpaths(fixations):
        start, later = (places[rows[:1]], rows[1:]) if keeps_start else (np.zeros(1, np.complex64), rows)
        if len(later):
            histories.append(Histories.along(np.concatenate([start, places[later[:-1]]])))
            targets.append(later)
            durations.append(np.concatenate([[np.nan], fixations.duration_ms[later[:-1]]]))
    if not targets:
        return None
    rows = np.concatenate(targets)
    return Steps(Histories.join(histories), places[rows], rows, np.concatenate(durations))
