"""Which viewers and trials stand out. A flag is a reason to look at the gaze, and excludes nothing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

FLAGS = {
    "no_fixations": "no fixations",
    "data_loss": "much data lost",
    "off_image": "often off the image",
    "offset": "tracker offset",
    "low_agreement": "unlike the others",
    "few_fixations": "few fixations",
    "many_fixations": "many fixations",
    "short_fixations": "short fixations",
    "long_fixations": "long fixations",
    "few_trials": "few trials",
}
"""Each flag's key, and how it reads as a reason for an exclusion."""

VIEWER_OFFSET_DEG, TRIAL_SLIP_DEG = 0.75, 1.5
_OUTLYING = 3.0
"""Robust standard deviations from the median."""
_MAD_TO_SD = 1.4826


def viewer_flags(viewers: pd.DataFrame) -> list[list[str]]:
    """An outlier must also be far from the median in plain terms, since alike viewers have a tiny spread."""
    counts, durations, agreement = (viewers[c] for c in ("fixations_per_trial", "duration_ms", "agreement_corrected"))
    return _listed(
        {
            "no_fixations": viewers["fixations"] == 0,
            "data_loss": viewers["data_loss"] > 0.25,
            "off_image": viewers["off_image"] > 0.15,
            "offset": viewers["offset_reliable"] & (viewers["remaining_offset_deg"] > VIEWER_OFFSET_DEG),
            "low_agreement": (_robust_z(agreement) < -_OUTLYING) & (agreement < agreement.median() - 0.5),
            "few_fixations": (_robust_z(counts) < -_OUTLYING) & counts.between(1e-9, counts.median() / 1.5),
            "many_fixations": (_robust_z(counts) > _OUTLYING) & (counts > counts.median() * 1.5),
            "short_fixations": (_robust_z(durations) < -_OUTLYING) & (durations < durations.median() / 1.5),
            "long_fixations": (_robust_z(durations) > _OUTLYING) & (durations > durations.median() * 1.5),
            "few_trials": viewers["trials"] < viewers["trials"].median() / 2,
        }
    )


def trial_flags(trials: pd.DataFrame) -> list[list[str]]:
    """Each trial is set against the others on its image."""
    usual = trials.groupby("image")[["fixations", "duration_ms", "agreement_corrected"]].transform("median")
    agreement = trials["agreement_corrected"] - usual["agreement_corrected"]
    return _listed(
        {
            "no_fixations": trials["fixations"] == 0,
            "data_loss": trials["data_loss"] > 0.4,
            "off_image": trials["off_image"] > 0.4,
            "offset": trials["slip_deg"] > TRIAL_SLIP_DEG,
            "low_agreement": (_robust_z(agreement) < -_OUTLYING) & (agreement < -1.5),
            "few_fixations": (trials["fixations"] > 0) & (trials["fixations"] < usual["fixations"] / 3),
            "many_fixations": trials["fixations"] > usual["fixations"] * 3,
            "short_fixations": trials["duration_ms"] < usual["duration_ms"] / 3,
            "long_fixations": trials["duration_ms"] > usual["duration_ms"] * 3,
        }
    )


def _robust_z(values: pd.Series) -> pd.Series:
    deviations = values - values.median()
    return deviations / max(_MAD_TO_SD * deviations.abs().median(), 1e-9)


def _listed(raised: Mapping[str, pd.Series]) -> list[list[str]]:
    rows = zip(*(column.tolist() for column in raised.values()), strict=True)
    return [[flag for flag, is_raised in zip(raised, row, strict=True) if is_raised] for row in rows]
