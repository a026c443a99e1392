"""The measures of the areas of interest in every trial, and the time course of looking at them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..data.area_hits import area_cover, area_hits
from ..data.trial_measures import (
    MEASURES,
    TrialGaze,
    latency_horizon,
    measure_chance,
    measure_trials,
    restricted_latency,
)
from ..progress import Progress
from .random_effects import Values
from .results import TimeCourse
from .testing import margin_of_mean
from .trials import Showing, Trials

_BIN_MS, _MOST_BINS = 100, 60


@dataclass(frozen=True, eq=False)
class AreaValues:
    """Of one area. The arrays have an entry for each trial, which is NaN if its image lacks the area."""

    measures: Mapping[str, Values]
    """By the keys of `MEASURES`. Trials without a look have the latency that `restricted_latency` gives them."""
    chance: Mapping[str, Values]
    """What the area's size alone would give, for the measures that have such a value."""
    first_fixation_ms: Values
    """The latency as it was observed, and NaN without a look."""
    looks: Sequence[tuple[Showing, NDArray[np.bool_]]]
    """The showings that have the area, each with which of its fixations lie in it."""


def trial_ends(trials: Trials) -> Values:
    return np.concatenate([showing.gaze.end_ms for showing in trials.showings])


def measure_area_values(trials: Trials, names: Sequence[str], progress: Progress) -> dict[str, AreaValues]:
    looks: dict[str, list] = {name: [] for name in names}
    for showings in progress.track(trials.images, "Measuring areas"):
        covers: dict[int, Mapping[str, NDArray]] = {}
        for showing in showings:
            dataset, stimulus, gaze = showing.dataset, showing.stimulus, showing.gaze
            # The conditions of one study share their areas, whose sizes are then measured once.
            if id(dataset.areas) not in covers:
                covers[id(dataset.areas)] = area_cover(dataset, stimulus, (1, 1))
            for name, inside in area_hits(dataset, stimulus.name, gaze.x, gaze.y).items():
                if name in looks:
                    looks[name].append((showing, inside, float(covers[id(dataset.areas)][name].mean())))
    return {name: _area_values(trials, found) for name, found in looks.items()}


def _area_values(trials: Trials, looks: Sequence[tuple[Showing, NDArray, float]]) -> AreaValues:
    ends = trial_ends(trials)
    horizon = latency_horizon(ends)
    measures = {key: np.full(len(trials), np.nan) for key in MEASURES}
    chance: dict[str, Values] = {}
    for showing, inside, image_share in looks:
        for key, values in measure_trials(showing.gaze, inside, image_share).items():
            measures[key][showing.rows] = values
        for key, values in measure_chance(showing.gaze, image_share, horizon).items():
            if key not in chance:
                chance[key] = np.full(len(trials), np.nan)
            chance[key][showing.rows] = values
    observed = measures["latency_ms"].copy()
    # Each viewer has a Kaplan–Meier curve of their own in each condition.
    cell = trials.layout.viewer * (trials.layout.condition.max() + 1) + trials.layout.condition
    rows = np.flatnonzero(~np.isnan(measures["looked"]))
    rows = rows[np.argsort(cell[rows], kind="stable")]
    for own in np.split(rows, np.flatnonzero(np.diff(cell[rows])) + 1):
        measures["latency_ms"][own] = restricted_latency(observed[own], ends[own], horizon)
    return AreaValues(measures, chance, observed, [(showing, inside) for showing, inside, _ in looks])


def time_courses(trials: Trials, conditions: Sequence[str], areas: Mapping[str, AreaValues]) -> list[TimeCourse]:
    """Up to the median length of a trial. A trial counts for as long as it lasted. Empty without durations."""
    start, horizon = trials.showings[0].dataset.window_ms[0], latency_horizon(trial_ends(trials))
    if not horizon > start:
        return []
    step = _BIN_MS * math.ceil((horizon - start) / _BIN_MS / _MOST_BINS)
    edges = np.append(np.arange(start, horizon, step), horizon)
    layout, courses = trials.layout, []
    unit = layout.viewer if len(trials.viewers) > 1 else layout.image
    for name, values in areas.items():
        inside_ms, watched_ms = np.zeros((2, len(conditions), unit.max() + 1, len(edges) - 1))
        for showing, inside in values.looks:
            cells = layout.condition[showing.rows], unit[showing.rows]
            for totals, part in zip((inside_ms, watched_ms), _binned(showing.gaze, inside, edges), strict=True):
                np.add.at(totals, cells, part)
        for condition, looking, watched in zip(conditions, inside_ms, watched_ms, strict=True):
            if (bins := watched.any(0)).any():
                shares = np.ma.masked_where(watched == 0, looking / watched.clip(1e-9))[:, bins]
                margins = margin_of_mean(shares.std(0, ddof=1).filled(0), shares.count(0).clip(2))
                middles = (edges[:-1] + edges[1:])[bins] / 2
                courses.append(TimeCourse(name, condition, middles.tolist(), shares.mean(0).tolist(), margins.tolist()))
    return courses


def _binned(gaze: TrialGaze, inside: NDArray[np.bool_], edges: NDArray) -> tuple[NDArray, NDArray]:
    """(trials, bins): the milliseconds spent on the area, and those for which the trial lasted."""
    ends = gaze.onset_ms + gaze.duration_ms
    is_timed = ~np.isnan(gaze.total(ends) + gaze.end_ms)
    counted = inside & is_timed[gaze.trial]
    overlaps = np.minimum(ends[counted, None], edges[1:]) - np.maximum(gaze.onset_ms[counted, None], edges[:-1])
    looking = np.zeros((len(gaze), len(edges) - 1))
    np.add.at(looking, gaze.trial[counted], overlaps.clip(0))
    lengths = np.where(is_timed, gaze.end_ms, 0)
    return looking, (np.minimum(lengths[:, None], edges[1:]) - edges[:-1]).clip(0)
