"""How much attention the areas of interest on one image are predicted to get, and how much they got."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .area_hits import area_cover, area_hits
from .dataset import Dataset
from .images import Stimulus
from .screens import Screen, first_screen_of, fit_screens, screens_of
from .trial_measures import TrialGaze, latency_horizon, measure_trials, restricted_latency, trial_gaze

_COVER_SIDE = 256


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
    latency_ms: float | None = None
    """Likewise over all viewings, as the Kaplan–Meier mean: those that never looked are censored."""
    first_duration_ms: float | None = None
    """This and the next three are means over viewings of the measures in `trial_measures.MEASURES`."""
    dwell_share: float | None = None
    dwell_for_size: float | None = None
    revisits: float | None = None
    predicted_within_ms: float | None = None
    """This and the rest are the fields of `scanpaths.seen.Seen`: how many viewers will look within it, and when."""
    predicted_seen: float | None = None
    predicted_seen_low: float | None = None
    predicted_seen_high: float | None = None
    predicted_first_ms: float | None = None
    predicted_first_low_ms: float | None = None
    predicted_first_high_ms: float | None = None
    screen: int | None = None
    """On a long page or a panorama, the first screen that shows it, from 1.

    `image_share`, `predicted_share` and `observed_share` are then shares of that screen.
    """


def measure_areas(dataset: Dataset, stimulus: Stimulus, density: NDArray | None = None) -> list[Measures]:
    """One entry for each name, in order. `density` has any size and scale, and is stretched over the image."""
    screens, gaze = screens_of(stimulus), trial_gaze(dataset, stimulus.name)
    unpredicted_grid = (1, 1) if len(screens) == 1 else fit_screens(stimulus, _COVER_SIDE)
    grid = unpredicted_grid if density is None else (density.shape[0], density.shape[1])
    hits = area_hits(dataset, stimulus.name, gaze.x, gaze.y)
    measured = []
    for name, cover in area_cover(dataset, stimulus, grid).items():
        screen = first_screen_of(screens, dataset.areas[stimulus.name], name)
        cells = screen.cells(stimulus.shape, grid)
        predicted = None if density is None else float(np.average(cover[cells], weights=density[cells].astype(float)))
        measures = Measures(name, float(cover.mean(dtype=float)), predicted)
        if len(gaze):
            measures = with_observed(measures, gaze, hits[name])
        if len(screens) > 1:
            measures = _within_screen(measures, screen, cover[cells], gaze, hits[name])
        measured.append(measures)
    return measured


def _within_screen(measures: Measures, screen: Screen, cover: NDArray, gaze: TrialGaze, inside: NDArray) -> Measures:
    on_screen = screen.as_area().contains(gaze.x, gaze.y)
    observed = float(inside[on_screen].mean()) if on_screen.any() else None
    return replace(measures, screen=screen.number, image_share=float(cover.mean()), observed_share=observed)


def with_observed(
    measures: Measures, gaze: TrialGaze, inside: NDArray[np.bool_], trials: NDArray[np.bool_] | slice = slice(None)
) -> Measures:
    """With what all trials showed, or the chosen ones. `inside` says which fixations lie in the area."""
    by_trial = {key: values[trials] for key, values in measure_trials(gaze, inside, measures.image_share).items()}
    fixations, everywhere = by_trial["fixations"].sum(), gaze.counts[trials].sum()
    latencies = restricted_latency(by_trial["latency_ms"], gaze.end_ms[trials], latency_horizon(gaze.end_ms))
    return replace(
        measures,
        observed_share=float(fixations / everywhere) if everywhere else None,
        fixations=int(fixations),
        viewings_that_looked=int(by_trial["looked"].sum()),
        viewings=len(latencies),
        dwell_ms=_mean(by_trial["dwell_ms"]),
        first_fixation_ms=_mean(by_trial["latency_ms"]),
        latency_ms=_mean(latencies),
        first_duration_ms=_mean(by_trial["first_duration_ms"]),
        dwell_share=_mean(by_trial["dwell_share"]),
        dwell_for_size=_mean(by_trial["dwell_for_size"]),
        revisits=_mean(by_trial["revisits"]),
    )


def _mean(values: NDArray) -> float | None:
    return None if np.isnan(values).all() else float(np.nanmean(values))
