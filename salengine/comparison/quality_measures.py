"""Measuring how sound each trial's and each viewer's gaze is."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.cleaning import correct_offsets
from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.names import natural
from ..data.sampling import spread_sample
from ..data.trial_measures import trial_gaze
from ..data.viewings import VIEWER, viewings_of
from ..errors import UserError
from ..evaluation.gold import GoldStandard
from ..models.base import Model
from ..progress import SILENT, Progress
from .image_maps import ImageMaps, image_maps
from .offsets import Offset, estimate_offsets, trial_offsets
from .quality import Quality

OFFSET_IMAGES = 300
"""More images would make the offsets no more exact than a tracker is steady."""
_BANDWIDTH_DEG, _STRAY_SHARE = 0.75, 0.15
_INSEPARABLE = (
    "Gaze lay almost only on large faces, where an offset cannot be told from a preference for the eyes or the mouth. "
    "Correct the offsets only if the calibrations show them too."
)


def assess_quality(recorded: Dataset, model: Model, progress: Progress = SILENT) -> Quality:
    """Of gaze as it was recorded, before exclusions and corrections."""
    if not recorded.fixations:
        raise UserError(f"{recorded.name} has no fixations, so there is no quality to check. Add a fixation file.")
    sample = spread_sample(recorded.fixated, OFFSET_IMAGES)
    maps = image_maps(model, sample, progress)
    estimates = estimate_offsets([recorded.with_images([one for one in sample if one.path in maps])], maps, progress)
    corrected = correct_offsets(recorded, {viewer: one.px for viewer, one in estimates.reliable.items()})
    tables = [
        _trials_on(recorded, corrected, stimulus, maps, estimates.reliable)
        for stimulus in progress.track(recorded.viewed, "Checking trials")
    ]
    trials = pd.concat(tables, ignore_index=True)
    viewers = _viewers(trials, estimates.viewers)
    notes = [] if estimates.separable else [_INSEPARABLE]
    if unclear := len(viewers) - len(estimates.reliable):
        notes.append(f"For {unclear:,} of {len(viewers):,} viewers, the gaze is too scarce or loose to tell an offset.")
    if trials["data_loss"].isna().all():
        notes.append("The files do not record lost samples, so data loss is unknown.")
    if not recorded.px_per_degree:
        notes.append(f"Degrees assume {recorded.degree_px:g} pixels per degree. Set the true value to make them exact.")
    return Quality(viewers, trials.drop(columns=["recorded", "timed"]), recorded.degree_px, notes)


def _trials_on(
    recorded: Dataset, corrected: Dataset, stimulus: Stimulus, maps: ImageMaps, offsets: Mapping[str, Offset]
) -> pd.DataFrame:
    gaze = trial_gaze(recorded, stimulus.name)
    viewers = gaze.columns[VIEWER].tolist()
    numbers = gaze.columns["trial"].tolist() if "trial" in gaze.columns else [""] * len(gaze)
    imported = {(one.subject, one.trial): one for one in recorded.trials.get(stimulus.name, ())}
    records = [imported.get(key) for key in zip(viewers, numbers, strict=True)]
    known = np.array([(one.recorded, one.off_image, one.data_loss) if one else (None,) * 3 for one in records], float)
    timed = gaze.total(~np.isnan(gaze.duration_ms))
    shifts = np.full((len(gaze), 2), np.nan)
    if stimulus.path in maps:
        shifts = trial_offsets(recorded, stimulus, maps, offsets)
    with np.errstate(invalid="ignore"):
        columns = {
            "viewer": viewers,
            "image": stimulus.name,
            "trial": numbers,
            "fixations": gaze.counts.astype(int),
            "duration_ms": gaze.total(np.nan_to_num(gaze.duration_ms)) / timed,
            "data_loss": known[:, 2],
            "off_image": known[:, 1] / known[:, 0],
            "agreement": _agreement(recorded, stimulus),
            "agreement_corrected": _agreement(corrected, stimulus),
            "offset_x_px": shifts[:, 0] * recorded.degree_px,
            "offset_y_px": shifts[:, 1] * recorded.degree_px,
            "recorded": known[:, 0],
            "timed": timed,
        }
    return pd.DataFrame(columns)


def _agreement(dataset: Dataset, stimulus: Stimulus) -> NDArray:
    """For each viewing, by how many bits a fixation the other viewers' heat map predicts it better than chance."""
    viewings, found = viewings_of(dataset, stimulus.name), dataset.fixations.get(stimulus.name)
    if not found or len(set(found.subject.tolist())) < 2:
        return np.full(len(viewings), np.nan)
    others = GoldStandard(_BANDWIDTH_DEG * dataset.degree_px, _STRAY_SHARE, {})
    uniform = np.full(len(found), -math.log(stimulus.width * stimulus.height))
    bits = np.bincount(viewings.of_fixation, others.gains(found, stimulus.shape, uniform), len(viewings))
    counts = np.bincount(viewings.of_fixation, minlength=len(viewings))
    return bits / np.where(counts > 0, counts, np.nan)


def _viewers(trials: pd.DataFrame, offsets: Mapping[str, Offset]) -> pd.DataFrame:
    """Durations and the share off the image are over all of a viewer's fixations, and the rest are over trials."""
    summed = trials.assign(off=trials["off_image"] * trials["recorded"], ms=trials["duration_ms"] * trials["timed"])
    grouped = summed.groupby("viewer")
    sums = grouped[["off", "recorded", "ms", "timed"]].sum()
    viewers = pd.DataFrame(
        {
            "trials": grouped.size(),
            "fixations": grouped["fixations"].sum(),
            "fixations_per_trial": grouped["fixations"].mean(),
            "duration_ms": sums["ms"] / sums["timed"],
            "data_loss": grouped["data_loss"].mean(),
            "off_image": sums["off"] / sums["recorded"],
            "agreement": grouped["agreement"].mean(),
            "agreement_corrected": grouped["agreement_corrected"].mean(),
        }
    )
    viewers = viewers.loc[sorted(viewers.index, key=natural)].reset_index()
    own = [offsets.get(viewer) for viewer in viewers["viewer"]]
    estimates = [(*one.px, math.hypot(*one.degrees), one.error_deg) if one else (None,) * 4 for one in own]
    viewers[["offset_x_px", "offset_y_px", "offset_deg", "offset_error_deg"]] = np.array(estimates, float)
    return viewers.assign(offset_reliable=[bool(one and one.reliable) for one in own])
