"""The field's measures of each area of interest in each trial, beside what the area's size alone would give."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .dataset import Dataset
from .scanpaths import onsets_ms
from .viewings import VIEWER, viewings_of

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Measure:
    title: str
    unit: str
    """"ms", "share" for a value in 0..1, "bits", or nothing for a count or a ratio."""
    definition: str


MEASURES = {
    "dwell_share": Measure("Share of dwell time", "share", "the area's dwell time over that of the whole trial"),
    "dwell_ms": Measure("Dwell time", "ms", "the summed duration of the fixations in the area, and 0 without any"),
    "fixations": Measure("Fixation count", "", "the number of fixations in the area"),
    "fixation_share": Measure("Share of fixations", "share", "the share of the trial's fixations that lay in the area"),
    "looked": Measure("Share who looked", "share", "the share of trials with at least one fixation in the area"),
    "latency_ms": Measure(
        "Latency of the first fixation",
        "ms",
        "the time from the image's onset to the first fixation in the area, as the Kaplan–Meier mean up to the "
        "median length of a trial, with trials without a look censored at their end",
    ),
    "first_duration_ms": Measure(
        "Duration of the first fixation", "ms", "the duration of the first fixation in the area, in trials with one"
    ),
    "revisits": Measure("Revisits", "", "the number of returns to the area after a fixation outside it"),
    "dwell_for_size": Measure(
        "Dwell for the area's size", "", "the area's share of dwell time over its share of the image, so 1 is chance"
    ),
}


@dataclass(frozen=True, eq=False)
class TrialGaze:
    """The fixations on one image, trial after trial and in the order of recording. NaN is an unknown time."""

    columns: Mapping[str, NDArray]
    """The viewer and the other columns of text, with one entry a trial. Some trials may have no fixation."""
    end_ms: Values
    """(trials,) until when each was watched, from the image's onset."""
    trial: NDArray[np.intp]
    """(fixations,) like the arrays below."""
    x: Values
    y: Values
    onset_ms: Values
    duration_ms: Values

    def __len__(self) -> int:
        return len(self.end_ms)

    def total(self, values: NDArray) -> Values:
        """(trials,) sums of (fixations,) values."""
        return np.bincount(self.trial, values, len(self)).astype(float)

    @property
    def counts(self) -> Values:
        return self.total(np.ones(len(self.trial)))

    @property
    def follows(self) -> NDArray[np.bool_]:
        """Whether each fixation follows another of the same trial."""
        return np.diff(self.trial, prepend=-1) == 0


def trial_gaze(dataset: Dataset, image: str) -> TrialGaze:
    viewings = viewings_of(dataset, image)
    order = np.argsort(viewings.of_fixation, kind="stable")
    trial = viewings.of_fixation[order]
    x = y = onsets = durations = np.zeros(0)
    if found := dataset.fixations.get(image):
        x, y, onsets, durations = (values[order] for values in (found.x, found.y, onsets_ms(found), found.duration_ms))
    ends = np.full(len(viewings), np.nan)
    np.fmax.at(ends, trial, onsets + np.nan_to_num(durations))
    # A trial without a fixation is taken to have lasted as long as the image's longest.
    ends[np.bincount(trial, minlength=len(ends)) == 0] = np.fmax.reduce(ends, initial=np.nan)
    ends = np.fmax(ends, _recorded_lengths(dataset, image, viewings.columns))
    return TrialGaze(viewings.columns, np.minimum(ends, dataset.window_ms[1]), trial, x, y, onsets, durations)


def measure_trials(gaze: TrialGaze, inside: NDArray[np.bool_], image_share: float) -> dict[str, Values]:
    """Each of `MEASURES` for each trial, given which fixations lie in the area. NaN where the data cannot tell.

    `latency_ms` is NaN for a trial without a look: `restricted_latency` takes such trials into account.
    """
    fixations = gaze.total(inside)
    entries = inside & ~(np.roll(inside, 1) & gaze.follows)
    # One unknown duration makes the trial's dwell time unknown, and not shorter.
    dwell = gaze.total(gaze.duration_ms * inside)
    if len(inside) and np.isnan(gaze.duration_ms).all():
        dwell[:] = np.nan
    looked, first = np.unique(gaze.trial[inside], return_index=True)
    latency, first_duration = np.full((2, len(gaze)), np.nan)
    latency[looked] = gaze.onset_ms[inside][first]
    first_duration[looked] = gaze.duration_ms[inside][first]
    dwell_share = _ratio(dwell, gaze.total(gaze.duration_ms))
    return {
        "dwell_share": dwell_share,
        "dwell_ms": dwell,
        "fixations": fixations,
        "fixation_share": _ratio(fixations, gaze.counts),
        "looked": (fixations > 0).astype(float),
        "latency_ms": latency,
        "first_duration_ms": first_duration,
        "revisits": np.maximum(gaze.total(entries) - 1, 0),
        "dwell_for_size": _ratio(dwell_share, np.full(len(gaze), image_share)),
    }


def measure_chance(gaze: TrialGaze, image_share: float, horizon_ms: float) -> dict[str, Values]:
    """What each trial would give on average if its fixations fell anywhere on the image at random."""
    counts, missed = gaze.counts, 1 - image_share
    looked = 1 - missed**counts
    entries = np.where(counts > 0, image_share + (counts - 1) * image_share * missed, 0)
    earlier = np.arange(len(gaze.trial)) - gaze.trial.searchsorted(gaze.trial)
    is_first_look = image_share * missed**earlier
    latency = gaze.total(is_first_look * np.minimum(gaze.onset_ms, horizon_ms)) + (1 - looked) * horizon_ms
    return {
        "dwell_share": np.full(len(gaze), image_share),
        "fixation_share": np.full(len(gaze), image_share),
        "dwell_for_size": np.ones(len(gaze)),
        "dwell_ms": image_share * gaze.total(gaze.duration_ms),
        "fixations": image_share * counts,
        "looked": looked,
        "latency_ms": latency,
        "revisits": entries - looked,
    }


def latency_horizon(end_ms: Values) -> float:
    """The time up to which latencies are averaged: the median length of a trial."""
    known = end_ms[~np.isnan(end_ms)]
    return float(np.median(known)) if len(known) else np.nan


def restricted_latency(latency_ms: Values, end_ms: Values, horizon_ms: float) -> Values:
    """A latency for every trial, whose mean is the Kaplan–Meier mean up to the horizon.

    A trial without a look (NaN) is censored at its end. It gets the mean of the trials that were watched for longer
    and had no look by then, or the horizon if there are none.
    """
    censored = np.isnan(latency_ms)
    times = np.minimum(np.where(censored, end_ms, latency_ms), horizon_ms)
    # From the latest back. At equal times the censored trial counts as the later one, as in Kaplan and Meier.
    order = np.lexsort((censored, times))[::-1]
    total = 0.0
    for later, trial in enumerate(order[~np.isnan(times[order])]):
        if censored[trial]:
            times[trial] = total / later if later else horizon_ms
        total += times[trial]
    return times


def _recorded_lengths(dataset: Dataset, image: str, columns: Mapping[str, NDArray]) -> Values:
    lengths = {(one.subject, one.trial): one.duration_ms for one in dataset.trials.get(image, ())}
    viewers = columns[VIEWER].tolist()
    trials = columns["trial"].tolist() if "trial" in columns else [""] * len(viewers)
    return np.array([lengths.get(key) for key in zip(viewers, trials, strict=True)], float)


def _ratio(part: Values, whole: Values) -> Values:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)
