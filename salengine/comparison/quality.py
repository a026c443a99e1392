"""The quality of a study's gaze, by viewer and by trial."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.dataset import Offsets
from ..data.exclusions import NO_REASON, Exclusion
from ..figures.numbers import number, share
from ..results import Result
from ..words import counted, text_table
from .quality_flags import FLAGS, trial_flags, viewer_flags

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_SHOWN = 60


@dataclass(frozen=True, eq=False, repr=False)
class Quality(Result):
    """How sound each viewer's and each trial's gaze is, as it was recorded. What is excluded is listed too."""

    viewer_measures: pd.DataFrame
    trial_measures: pd.DataFrame
    degree_px: float
    notes: Sequence[str] = ()
    exclusions: Sequence[Exclusion] = ()
    corrections: Offsets = field(default_factory=dict)
    """The offsets that the study subtracts."""

    @cached_property
    def viewers(self) -> pd.DataFrame:
        """A row for each viewer. Offsets are recorded minus true, and `excluded` is the reason, or empty."""
        table = self.viewer_measures
        applied = np.array([self.corrections.get(viewer, (0, 0)) for viewer in table["viewer"]], float)
        remaining = table[["offset_x_px", "offset_y_px"]].to_numpy() - applied
        table = table.assign(
            corrected=table["viewer"].isin(list(self.corrections)),
            remaining_offset_deg=np.hypot(*remaining.T) / self.degree_px,
            flagged_trials=table["viewer"].map(self.trials["flags"].map(bool).groupby(self.trials["viewer"]).sum()),
            excluded=[self._reason((viewer, None, None)) for viewer in table["viewer"]],
        )
        return table.assign(flags=viewer_flags(table))

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each trial. `slip_deg` is how far its offset lies from its viewer's."""
        table, offsets = self.trial_measures, ["offset_x_px", "offset_y_px"]
        usual = self.viewer_measures.set_index("viewer").loc[table["viewer"], offsets].to_numpy()
        reasons = [
            self._reason((v, i, t), (v, i, None), (v, None, t), (v, None, None), (None, i, None))
            for v, i, t in zip(table["viewer"], table["image"], table["trial"], strict=True)
        ]
        table = table.assign(
            slip_deg=np.hypot(*(table[offsets].to_numpy() - usual).T) / self.degree_px, excluded=reasons
        )
        return table.assign(flags=trial_flags(table))

    def offsets(self) -> dict[str, tuple[float, float]]:
        """The reliable ones, by viewer: recorded minus true x and y, in image pixels."""
        known = self.viewer_measures[self.viewer_measures["offset_reliable"]]
        return {row.viewer: (float(row.offset_x_px), float(row.offset_y_px)) for row in known.itertuples()}

    def verdict(self) -> str:
        viewers, trials = (table["flags"].map(bool) for table in (self.viewers, self.trials))
        return (
            f"Flagged: {viewers.sum():,} of {counted(len(viewers), 'viewer')} and "
            f"{trials.sum():,} of {counted(len(trials), 'trial')}."
        )

    def summary(self) -> str:
        table = self.viewers
        if len(table) > _SHOWN:
            table = table[table["flags"].map(bool)].head(_SHOWN)
        rows = [
            [
                row.viewer or "(none)",
                row.trials,
                number(row.fixations_per_trial, 1),
                number(row.duration_ms, 0),
                share(row.data_loss),
                share(row.off_image),
                f"{number(row.agreement, 2)} / {number(row.agreement_corrected, 2)}",
                number(row.offset_deg if row.offset_reliable else None, 2),
                status(row.flags, row.excluded, corrected=row.corrected),
            ]
            for row in table.itertuples()
        ]
        header = ["Viewer", "Trials", "Fixations", "Mean ms", "Lost", "Off image", "Agreement", "Offset °", "Flags"]
        key = "Agreement with the others is in bits, as recorded and with offsets corrected."
        return "\n".join([text_table(header, rows), "", key, *self.notes, self.verdict()])

    def to_frame(self, *, trials: bool = False) -> pd.DataFrame:
        """A row for each viewer, or for each trial, with the flags as one text."""
        table = self.trials if trials else self.viewers
        return table.assign(flags=table["flags"].map(" ".join))

    def draw(self, width_mm: float) -> Figure:
        """Each viewer's offset, and their agreement with the others before and after it is corrected."""
        from .plots import quality_figure

        return quality_figure(self.viewers, self.degree_px, width_mm)

    def as_json(self) -> dict[str, Any]:
        viewers = {record.pop("viewer"): record for record in _records(self.viewers)}
        trials = _records(self.trials)
        return {"viewers": viewers, "trials": trials, "px_per_degree": self.degree_px, "notes": list(self.notes)}

    @cached_property
    def _reasons(self) -> dict[tuple, str]:
        return {one.target: one.reason or NO_REASON for one in self.exclusions}

    def _reason(self, *targets: tuple) -> str:
        return next((self._reasons[target] for target in targets if target in self._reasons), "")


def flag_text(flags: Sequence[str]) -> str:
    return ", ".join(FLAGS[flag] for flag in flags)


def status(flags: Sequence[str], excluded: str, *, corrected: bool = False) -> str:
    if excluded:
        return f"excluded: {excluded}"
    return ", ".join(filter(None, [flag_text(flags), "corrected" if corrected else ""]))


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """With null for what is unknown, and each offset as one pair."""
    records = json.loads(table.to_json(orient="records"))
    for record in records:
        offset = [record.pop("offset_x_px"), record.pop("offset_y_px")]
        record["offset_px"] = None if None in offset else offset
    return records
