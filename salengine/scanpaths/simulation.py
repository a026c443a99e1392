"""Simulated viewers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from numbers import Integral, Real

import numpy as np
from numpy.typing import NDArray

from ..data.fixations import Fixations
from ..errors import UserError
from ..progress import SILENT, Progress
from .candidates import draw_candidates, static_log_weights
from .history import Histories
from .network import TYPICAL_DURATION_MS
from .predictor import ScanpathPredictor
from .static_map import Places, Values

MOST_VIEWERS = 20_000
LONGEST_MS = 60_000
_CANDIDATES = 48
_BATCH = 250
"""Viewers that are simulated together. More would no longer fit the processor's cache."""
_LATENCY_SPREAD = 0.3
"""The standard deviation of the log of the time to the first fixation."""
_DURATION_LIMITS_MS = (40, 3000)


@dataclass(frozen=True, eq=False)
class Step:
    """One more fixation of each viewer who still has time for one."""

    number: int
    """0 for the first fixation."""
    viewers: NDArray[np.intp]
    places: Places
    onset_ms: NDArray[np.float64]
    duration_ms: NDArray[np.float64]
    candidates: Places
    """(viewers, n) places where each might have looked."""
    chances: Values
    """Of each candidate. They sum to 1 for each viewer."""


def simulate(
    predictor: ScanpathPredictor, viewers: int, duration_ms: float, seed: int = 0, progress: Progress = SILENT
) -> Fixations:
    """The fixations that begin within `duration_ms` of the image's appearance, with `onset_ms`.

    Everyone starts at the image's centre, and that starting fixation is not among them. A longer time continues the
    scanpaths of a shorter one.
    """
    steps = [
        (step.viewers, step.places, step.onset_ms, step.duration_ms)
        for step in simulated_steps(predictor, viewers, duration_ms, seed, progress)
    ]
    who, places, onsets, durations = map(np.concatenate, zip(*steps, strict=True))
    x, y = predictor.static.pixels(places)
    names = np.array([f"simulated {number + 1:0{len(str(viewers))}}" for number in range(viewers)])
    return Fixations(x, y, names[who], durations, {"onset_ms": onsets})[np.argsort(who, kind="stable")]


def simulated_steps(
    predictor: ScanpathPredictor, viewers: int, duration_ms: float, seed: int = 0, progress: Progress = SILENT
) -> Iterator[Step]:
    """Batch after batch of viewers. The last step of each is empty."""
    check_time(duration_ms)
    if not isinstance(viewers, Integral) or not 1 <= viewers <= MOST_VIEWERS:
        raise UserError(f"The number of viewers is {viewers!r}; use a whole number from 1 to {MOST_VIEWERS:,}.")
    for first in progress.track(range(0, viewers, _BATCH), "Simulating viewers"):
        batch = np.arange(first, min(first + _BATCH, viewers))
        yield from _view(predictor, batch, duration_ms, np.random.default_rng([seed, first]))


def check_time(duration_ms: float) -> None:
    # A time in seconds, given by mistake, falls below the lower limit.
    if not isinstance(duration_ms, Real) or not 100 <= duration_ms <= LONGEST_MS:
        raise UserError(f"The viewing time is {duration_ms!r} ms; use milliseconds, from 100 to {LONGEST_MS:,}.")


def _view(
    predictor: ScanpathPredictor, viewers: NDArray[np.intp], duration_ms: float, random: np.random.Generator
) -> Iterator[Step]:
    from scipy.special import softmax

    static, timing = predictor.static, predictor.style.timing
    histories = Histories.at_start(len(viewers))
    onsets = timing.latency_ms * random.lognormal(0, _LATENCY_SPREAD, len(viewers))
    for number in count():
        # Those whose time is up go on unseen, so that the random numbers do not depend on the time asked for.
        candidates = draw_candidates(histories, static, _CANDIDATES, random)
        cues = predictor.cue_logits(histories, candidates)
        chances = softmax(sum(cues.values(), static_log_weights(histories, candidates, static)), axis=1)
        cumulative = chances.cumsum(1)
        picked = (cumulative >= (1 - random.random((len(viewers), 1))) * cumulative[:, -1:]).argmax(1)
        places = candidates[np.arange(len(viewers)), picked]
        histories = histories.then(places)
        durations = (TYPICAL_DURATION_MS * random.lognormal(*predictor.log_duration(histories))).clip(
            *_DURATION_LIMITS_MS
        )
        in_time = onsets < duration_ms
        yield Step(
            number,
            viewers[in_time],
            places[in_time],
            onsets[in_time],
            durations[in_time],
            candidates[in_time],
            chances[in_time],
        )
        if not in_time.any():
            return
        onsets = onsets + durations + timing.gap_ms
