"""Fixations from gaze samples.

Samples make a fixation while they stay within a small square (I-DT; Salvucci and Goldberg 2000). Where a viewer's
noise alone would overflow that square, as a webcam's does, the samples are cut where their mean position changes
(PELT; Killick, Fearnhead and Eckley 2012).
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_LONGEST_GAP_MS = 75.0
_NOISE_PER_SIDE = 1 / 6
"""With noise of this standard deviation, a fixation's samples just fit into the square."""
_PENALTY = 30.0
"""What a cut must save, in squared standard deviations. Noise alone hardly ever saves as much."""
_LONGEST_STRETCH = 1000
"""Samples that are cut at once, which keeps the time linear. Fixations that this parts are joined again."""


@dataclass(frozen=True, eq=False)
class Detected:
    first: NDArray[np.intp]
    """The index of each fixation's first sample."""
    x: Floats
    y: Floats
    duration_ms: Floats
    noise_px: float | None
    """The samples' standard deviation on each axis, if it was too large for the square."""


def detect(
    x: Floats, y: Floats, time_ms: Floats, trials: NDArray, side_px: float, shortest_ms: float, adapt: bool = True
) -> Detected:
    """For one viewer's valid samples, each trial's together and in order. `trials` has a number for each sample."""
    steps = np.diff(time_ms)
    some_steps = _thinned(steps)
    step_ms = float(np.median(some_steps[some_steps > 0])) if (some_steps > 0).any() else 0.0
    # A blink, or a clock that starts again, ends a fixation.
    breaks = (trials[1:] != trials[:-1]) | (steps < 0) | (steps > max(_LONGEST_GAP_MS, 2.5 * step_ms))
    noise_px = _noise(x, y)
    noisy = adapt and noise_px > _NOISE_PER_SIDE * side_px
    if noisy:
        spans = _spans_by_mean(x, y, breaks, noise_px, max(side_px / 2, noise_px))
        spans = spans[time_ms[spans[:, 1] - 1] - time_ms[spans[:, 0]] >= shortest_ms - step_ms]
    else:
        spans = _spans_by_dispersion(x, y, time_ms, breaks, side_px, shortest_ms - step_ms)
    first, after = spans.T
    duration_ms = time_ms[after - 1] - time_ms[first] + step_ms
    return Detected(first, _means(x, spans), _means(y, spans), duration_ms, noise_px if noisy else None)


def _thinned(values: Floats) -> Floats:
    """Enough of them for a median."""
    return values[:: len(values) // 100_000 + 1]


def _means(values: Floats, spans: NDArray[np.intp]) -> Floats:
    totals = np.concatenate([[0], np.cumsum(values)])
    first, after = spans.T
    return (totals[after] - totals[first]) / (after - first)


def _noise(x: Floats, y: Floats) -> float:
    """From the lower quartile of the distances between samples, which saccades do not reach."""
    if len(x) < 10:
        return 0.0
    quartile_per_sigma = np.sqrt(-4 * np.log(0.75))
    return float(
        np.quantile(np.hypot(_thinned(x[1:]) - _thinned(x[:-1]), _thinned(y[1:]) - _thinned(y[:-1])), 0.25)
        / quartile_per_sigma
    )


@numba.njit(cache=True, nogil=True)
def _spans_by_dispersion(x: Floats, y: Floats, time: Floats, breaks: NDArray, side: float, shortest: float) -> NDArray:
    """(n, 2) first sample of each fixation and the one after its last."""
    found = np.empty((len(x), 2), np.intp)
    count = first = 0
    while first < len(x):
        left = right = x[first]
        top = bottom = y[first]
        after = first + 1
        while after < len(x) and not breaks[after - 1]:
            left, right = min(left, x[after]), max(right, x[after])
            top, bottom = min(top, y[after]), max(bottom, y[after])
            if right - left > side or bottom - top > side:
                break
            after += 1
        if time[after - 1] - time[first] >= shortest and after - first > 1:
            found[count, 0], found[count, 1] = first, after
            count += 1
            first = after
        else:
            first += 1
    return found[:count]


def _spans_by_mean(x: Floats, y: Floats, breaks: NDArray, noise: float, nearest: float) -> NDArray[np.intp]:
    """As `_spans_by_dispersion`. Neighbours whose means are closer than `nearest` are one fixation."""
    spans: list[list[int]] = []
    for start, stop in pairwise([0, *(np.flatnonzero(breaks) + 1), len(x)]):
        cuts = [start]
        for at in range(start, stop, _LONGEST_STRETCH):
            stretch = slice(at, min(at + _LONGEST_STRETCH, stop))
            cuts += list(at + _change_points(x[stretch] / noise, y[stretch] / noise))
        previous = complex(np.inf)
        for first, after in pairwise(cuts):
            # One or two samples elsewhere are a saccade or an outlier.
            if after - first < 3:
                continue
            centre = complex(x[first:after].mean(), y[first:after].mean())
            if abs(centre - previous) < nearest:
                spans[-1][1] = after
            else:
                spans.append([first, after])
            previous = centre
    return np.array(spans, np.intp).reshape(-1, 2)


@numba.njit(cache=True, nogil=True)
def _change_points(x: Floats, y: Floats) -> NDArray:
    """The ends of the segments with the least squared distance to their means, plus `_PENALTY` for each."""
    sum_x, sum_y = np.zeros(len(x) + 1), np.zeros(len(x) + 1)
    least_cost, last_cut = np.zeros(len(x) + 1), np.zeros(len(x) + 1, np.intp)
    starts, costs, count = np.zeros(len(x) + 1, np.intp), np.zeros(len(x) + 1), 1
    for end in range(1, len(x) + 1):
        sum_x[end], sum_y[end] = sum_x[end - 1] + x[end - 1], sum_y[end - 1] + y[end - 1]
        best = 0
        for at in range(count):
            # The sum of all squares is the same however the samples are cut, so it is left out.
            start = starts[at]
            explained = ((sum_x[end] - sum_x[start]) ** 2 + (sum_y[end] - sum_y[start]) ** 2) / (end - start)
            costs[at] = least_cost[start] - explained
            if costs[at] < costs[best]:
                best = at
        least_cost[end], last_cut[end] = costs[best] + _PENALTY, starts[best]
        # A start that is behind by more than the penalty can never catch up.
        kept = 0
        for at in range(count):
            if costs[at] <= least_cost[end]:
                starts[kept] = starts[at]
                kept += 1
        starts[kept], count = end, kept + 1
    ends, count, end = starts, 0, len(x)
    while end > 0:
        ends[count], count, end = end, count + 1, last_cut[end]
    return ends[:count][::-1]
