"""Fixations from gaze samples, by the dispersion-threshold method (I-DT) of Salvucci and Goldberg (2000)."""

from __future__ import annotations

import numba
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .readers.recording import viewings

_LONGEST_GAP_MS = 75.0


def detect(samples: pd.DataFrame, dispersion_px: float, shortest_ms: float) -> pd.DataFrame:
    """Each fixation's first row, with its mean x and y and its duration_ms. Samples need onset_ms, x and y."""
    samples = samples[np.isfinite(samples[["x", "y", "onset_ms"]]).all(axis=1)]
    groups = viewings(samples).to_numpy()
    order = np.argsort(groups, kind="stable")
    x, y, time = (samples[name].to_numpy(float)[order] for name in ("x", "y", "onset_ms"))
    steps = np.diff(time)
    step = float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
    # A blink, or a clock that starts again, ends a fixation.
    breaks = (np.diff(groups[order]) != 0) | (steps < 0) | (steps > max(_LONGEST_GAP_MS, 2.5 * step))
    first, after = _windows(x, y, time, breaks, dispersion_px, shortest_ms - step).T
    sums = {name: np.concatenate([[0], np.cumsum(values)]) for name, values in (("x", x), ("y", y))}
    means = {name: (total[after] - total[first]) / (after - first) for name, total in sums.items()}
    return samples.iloc[order[first]].assign(**means, duration_ms=time[after - 1] - time[first] + step)


@numba.njit(cache=True, nogil=True)
def _windows(x: NDArray, y: NDArray, time: NDArray, breaks: NDArray, side: float, shortest: float) -> NDArray:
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
        if time[after - 1] - time[first] >= shortest:
            found[count] = first, after
            count += 1
            first = after
        else:
            first += 1
    return found[:count]
