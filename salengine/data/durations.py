"""Durations that would make dwell times wrong: those in another unit, and those that are missing."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..words import counted, some
from .gaze_table import GazeTable
from .import_errors import SettingNeeded
from .import_settings import ImportSettings

_SHORTEST_MS, _LONGEST_MS = 10, 30_000
"""No viewer's typical fixation is shorter or longer."""


def mend_durations(table: GazeTable, settings: ImportSettings) -> None:
    rows = table.rows
    rows["duration_ms"] = rows["duration_ms"].mask(rows["duration_ms"] < 0).mask(np.isinf(rows["duration_ms"]))
    if rows["duration_ms"].notna().any():
        _convert_units(table)
        _treat_blanks(table, settings.blank_durations)


def _convert_units(table: GazeTable) -> None:
    """Viewers' files may have been put together from exports in seconds and in milliseconds."""
    rows = table.rows
    viewers = rows.groupby(["source", "subject"], observed=True).ngroup()
    durations = rows["duration_ms"].where(rows["duration_ms"] > 0)
    typical = durations.groupby(viewers).transform("median")
    others_in_ms = typical.between(_SHORTEST_MS, _LONGEST_MS).any()
    has_fractions = (durations % 1 > 0).groupby(viewers).transform("any")
    too_short, too_long = (typical < _SHORTEST_MS) & has_fractions, (typical > _LONGEST_MS) & others_in_ms
    factors = np.select([too_short, too_long], [1000, 0.001], 1)
    if (factors == 1).all():
        return
    rows["duration_ms"] *= factors
    # Their onsets are most likely in the same unit. One fixation to the next takes about as long as a fixation.
    steps = rows["onset_ms"].groupby(rows["showing"]).diff().groupby(viewers).transform("median")
    rows["onset_ms"] *= np.where((steps / typical).between(0.03, 30), factors, 1)
    names = [name or "an unnamed viewer" for name in rows["subject"][factors != 1].unique()]
    table.remarks.append(f"The durations of {some(names, 5)} were out by a factor of 1,000, and were converted to ms.")


def _treat_blanks(table: GazeTable, choice: str) -> None:
    rows = table.rows
    # A published data set is taken as it is.
    from_tables = np.array([bool(source.report.header) for source in table.sources])[rows["source"]]
    blank = rows["duration_ms"].isna() & table.counting & from_tables
    if not blank.any() or rows["duration_ms"][table.counting].isna().all():
        return
    amount = f"{blank.sum():,} of {counted(int(table.counting.sum()), 'fixation')}"
    if choice == "auto":
        raise SettingNeeded(
            f"{amount} have no duration, the first in {table.source_name(blank)}. Dwell times would be too short.",
            "Fill them in, or use {blank_durations:estimate}, or {blank_durations:keep} to leave them unknown.",
        )
    if choice == "estimate":
        rows["duration_ms"] = rows["duration_ms"].mask(blank, _estimates(rows))
    table.remarks.append(f"The durations of {amount} {'were estimated' if choice == 'estimate' else 'are unknown'}.")


def _estimates(rows: pd.DataFrame) -> pd.Series:
    """The time to the next onset less a typical saccade, or else the viewer's mean duration, or else everyone's."""
    durations = rows["duration_ms"]
    to_next = -rows["onset_ms"].groupby(rows["showing"]).diff(-1)
    by_onsets = to_next - np.nan_to_num((to_next - durations).median())
    own_mean = durations.groupby(rows["subject"], observed=True).transform("mean")
    return by_onsets.where(by_onsets > 0).fillna(own_mean).fillna(durations.mean())
