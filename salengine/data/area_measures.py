"""How much attention areas of interest are predicted to get, and how much they got."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .areas import Area
from .fixations import Fixations
from .images import Stimulus
from .regions.coverage import covered
from .regions.drawn import as_region
from .scanpaths import onsets_ms, viewing_numbers


@dataclass(frozen=True)
class Measures:
    """Of all areas with one name on one image. Shares are 0..1, and None stands for what the data cannot tell."""

    name: str
    image_share: float
    """Of the image's surface, which is what looking at random would give."""
    predicted_share: float | None = None
    observed_share: float | None = None
    """Of the image's fixations."""
    fixations: int | None = None
    viewings_that_looked: int | None = None
    viewings: int | None = None
    """A viewing is one viewer's one trial."""
    dwell_ms: float | None = None
    """The summed durations inside, as a mean over all viewings. One that never looked counts as 0."""
    first_fixation_ms: float | None = None
    """The onset of the first fixation inside, as a mean over the viewings that looked."""


def measure_areas(
    areas: Sequence[Area], stimulus: Stimulus, fixations: Fixations | None, density: NDArray | None
) -> list[Measures]:
    """One entry for each name, in order. `density` has any size and scale, and is stretched over the image."""
    measured = []
    for name in dict.fromkeys(area.name for area in areas):
        parts = [area for area in areas if area.name == name]
        grid = (1, 1) if density is None else (density.shape[0], density.shape[1])
        shares = covered([as_region(area) for area in parts], stimulus.shape, grid)
        predicted = None if density is None else float(np.average(shares, weights=density.astype(float)))
        measures = Measures(name, float(shares.mean(dtype=float)), predicted)
        measured.append(observed(measures, parts, fixations) if fixations else measures)
    return measured


def observed(measures: Measures, parts: Sequence[Area], fixations: Fixations) -> Measures:
    inside = np.any([area.contains(fixations.x, fixations.y) for area in parts], axis=0)
    numbers, durations = viewing_numbers(fixations), fixations.duration_ms
    looked, first = np.unique(numbers[inside], return_index=True)
    onsets = onsets_ms(fixations)[inside][first]
    timed = np.unique(numbers[~np.isnan(durations)])
    return replace(
        measures,
        observed_share=float(inside.mean()),
        fixations=int(inside.sum()),
        viewings_that_looked=len(looked),
        viewings=int(numbers.max()) + 1,
        dwell_ms=float(np.nansum(durations[inside])) / len(timed) if len(timed) else None,
        first_fixation_ms=None if np.isnan(onsets).all() else float(np.nanmean(onsets)),
    )
