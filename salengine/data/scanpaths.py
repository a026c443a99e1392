"""The order and timing of the fixations on one image."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .fixations import Fixations


def viewing_numbers(fixations: Fixations) -> NDArray[np.intp]:
    """A number from 0 for each fixation, the same within one viewer's one trial."""
    numbers = np.unique(fixations.subject, return_inverse=True)[1]
    if "trial" in fixations.extra:
        trials, which = np.unique(fixations.extra["trial"], return_inverse=True)
        numbers = np.unique(numbers * len(trials) + which, return_inverse=True)[1]
    return numbers


def scanpaths(fixations: Fixations) -> list[NDArray[np.intp]]:
    """The rows of each viewing, in the order of recording."""
    numbers = viewing_numbers(fixations)
    return np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum()[:-1]) if len(numbers) else []


def onsets_ms(fixations: Fixations) -> NDArray[np.float64]:
    """When each fixation began, from the image's appearance. NaN where that is unknown.

    Without recorded onsets, it is the sum of the viewing's earlier durations, which leaves out the saccades.
    """
    onsets = np.array(fixations.extra.get("onset_ms", np.full(len(fixations), np.nan)), float)
    if np.isnan(onsets).any() and not np.isnan(fixations.duration_ms).all():
        for rows in scanpaths(fixations):
            durations = fixations.duration_ms[rows]
            if np.isnan(onsets[rows]).all() and not np.isnan(durations).all():
                onsets[rows] = np.concatenate([[0], durations[:-1].cumsum()])
    return onsets


def with_onsets(fixations: Fixations) -> Fixations:
    """With `onsets_ms` as a column, since sums of durations could not be told once some fixations are gone."""
    onsets = onsets_ms(fixations)
    return fixations if np.isnan(onsets).all() else replace(fixations, extra={**fixations.extra, "onset_ms": onsets})


def has_recorded_onsets(fixations: Fixations) -> bool:
    return "onset_ms" in fixations.extra and not np.isnan(fixations.extra["onset_ms"]).any()
