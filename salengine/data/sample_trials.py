"""From trials of gaze samples to their fixations, data loss and length."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..words import counted
from .dataset import ASSUMED_PX_PER_DEGREE
from .detection import detect
from .import_errors import SettingNeeded
from .import_settings import AUTOMATIC, ImportSettings
from .placed import NO_FIXATION
from .readers.recording import Recording, run_starts


def fixations_in(recording: Recording, settings: ImportSettings, scale: float | None) -> tuple[pd.DataFrame, str]:
    """Rows as `Placed` has them, and a sentence on how they were detected. `scale` is in pixels per degree.

    The recording's rows are samples in image pixels, with each showing's together and the showings numbered from 0.
    """
    samples = recording.rows
    if "onset_ms" not in samples:
        raise SettingNeeded(f"The gaze samples in {recording.path} have no times.", "Name them with {columns:time}.")
    x, y, onsets, showings = (samples[name].to_numpy() for name in ("x", "y", "onset_ms", "showing"))
    valid = (samples["dropped"] == "").to_numpy() & np.isfinite(onsets)
    side_px = settings.dispersion_deg * (scale or ASSUMED_PX_PER_DEGREE)
    adapt = settings.dispersion_deg == AUTOMATIC.dispersion_deg
    starts = run_starts(samples[["showing"]])
    firsts, spans = samples.iloc[starts], list(pairwise([*starts, len(samples)]))
    parts, noises = [], []
    for trials in firsts.groupby("subject", observed=True).indices.values():
        own = np.concatenate([spans[trial][0] + np.flatnonzero(valid[slice(*spans[trial])]) for trial in trials])
        found = detect(x[own], y[own], onsets[own], showings[own], side_px, settings.shortest_ms, adapt)
        parts.append(samples.iloc[own[found.first]].assign(x=found.x, y=found.y, duration_ms=found.duration_ms))
        noises += [found.noise_px] if found.noise_px else []
    fixations = pd.concat([samples.iloc[:0], *parts]).astype({"dropped": object})
    empty = firsts[~firsts["showing"].isin(fixations["showing"])].assign(dropped=NO_FIXATION)
    rows = pd.concat([fixations, empty])
    rows = rows.iloc[np.argsort(firsts.index[rows["showing"]], kind="stable")]
    quality = np.array([_quality(onsets[first:after], valid[first:after]) for first, after in spans]).reshape(-1, 2)
    rows["data_loss"], lengths = quality[rows["showing"]].T
    rows["trial_ms"] = np.where(rows["trial_ms"].isna(), lengths, rows["trial_ms"]) if "trial_ms" in rows else lengths
    return rows, _how_detected(len(fixations), int(valid.sum()), noises, settings, scale)


def _quality(onsets: NDArray, valid: NDArray[np.bool_]) -> tuple[float, float]:
    """One trial's data loss and length. Some trackers mark lost samples, and others leave them out."""
    times = onsets[np.isfinite(onsets)]
    steps = np.diff(times)
    if not (steps > 0).any():
        return 1 - valid.mean(), np.nan
    step_ms = np.median(steps[steps > 0])
    # Only a long step counts as lost samples, since a webcam's steps are never regular.
    left_out = (steps[steps > 1.75 * step_ms] / step_ms - 1).round().sum()
    return 1 - valid.sum() / (len(valid) + left_out), times[-1] + step_ms


def _how_detected(count: int, samples: int, noises: list[float], settings: ImportSettings, scale: float | None) -> str:
    assumed = "" if scale else f", assuming {ASSUMED_PX_PER_DEGREE:g} px per degree"
    sentence = (
        f"{count:,} fixations were detected in {samples:,} gaze samples (within {settings.dispersion_deg:g}° for "
        f"{settings.shortest_ms:g} ms{assumed})."
    )
    if noises:
        sentence += (
            f" The samples of {counted(len(noises), 'viewer')} scatter by about {np.median(noises):.0f} px, which is "
            "too much for that, so they were cut where their mean position changes."
        )
    return sentence
