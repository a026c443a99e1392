"""MIT1003's raw gaze, a MATLAB file for each viewer and image, made into fixations by its authors' criteria.

A saccade starts where the acceleration stays above 6 degrees a second for each sample, and ends where the braking
that follows does. What lies between saccades is a fixation, at its median position (Judd et al. 2009).
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...errors import UserError
from . import mat
from .recording import Scanpath

_RATE_HZ = 240
_THRESHOLD = 6 * 34
"""Pixels a second, at the 34 pixels per degree that the authors' program uses."""
_WINDOW, _SHORTEST_RISE, _LONGEST_BRAKING, _SHORTEST_FIXATION = 4, 3, 25, 12
"""In samples."""


def scanpaths(path: Path) -> Iterator[Scanpath]:
    try:
        (trial,) = mat.load(path).values()
        samples = np.asarray(mat.cells(trial["DATA"])[0]["eyeData"], float)[:, :2]
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise UserError(f"{path} has no gaze samples in DATA(1).eyeData.") from error
    spans = fixation_spans(samples)
    known = (part[np.isfinite(part).all(1)] for part in (samples[first:after] for first, after in spans))
    x, y = np.reshape([np.median(part, 0) if len(part) else (np.nan, np.nan) for part in known], (-1, 2)).T
    first, after = spans.T * 1000 / _RATE_HZ
    labels = {"image": path.stem, "subject": path.parent.name}
    yield labels, {"x": x, "y": y, "duration_ms": after - first, "onset_ms": first}


def fixation_spans(samples: NDArray[np.float64]) -> NDArray[np.intp]:
    """(n, 2) first sample of each fixation and the one after its last, for (samples, 2) pixels at 240 Hz."""
    count, lag = len(samples), _WINDOW + 1
    steps = np.concatenate([[0], np.hypot(*np.diff(samples, axis=0).T)])
    smooth = np.convolve(steps, np.full(_WINDOW, 1 / _WINDOW))[:count]
    acceleration = np.zeros(count)
    acceleration[1:-lag] = (smooth[1 + lag :] - smooth[1:-lag]) * _RATE_HZ / _WINDOW
    braked = _runs(acceleration < -_THRESHOLD)[:, 1]
    edges = [0]
    for first, after in _runs(acceleration > _THRESHOLD):
        ends = braked[(braked > after) & (braked <= after + _LONGEST_BRAKING)]
        if after - first < _SHORTEST_RISE or not len(ends):
            continue
        if len(edges) > 1 and first - edges[-1] < _SHORTEST_FIXATION:
            edges[-1] = ends[0]
        else:
            edges += [first, ends[0]]
    ends_in_saccade = len(edges) > 1 and count - edges[-1] <= _SHORTEST_FIXATION
    return np.reshape(edges[:-1] if ends_in_saccade else [*edges, count], (-1, 2))


def _runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
