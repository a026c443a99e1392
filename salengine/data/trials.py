"""Telling one showing of an image from the next, and putting each in the order of time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .labels import is_design_column
from .readers.recording import VIEWING, Recording, viewings

_PAUSE_MS = 1000
"""Gaze that leaves an image for less than this may be on another image beside it."""
_JITTER_MS = 100
"""A sample's timestamp may be a little behind the last one's without the clock having restarted."""


def time_column(rows: pd.DataFrame) -> str | None:
    return next((name for name in ("onset_ms", "clock_ms", "order") if name in rows), None)


def doubled_rows(recording: Recording) -> NDArray[np.bool_]:
    """Rows that repeat an earlier one, as when an export was pasted in twice or lists a fixation once for each area."""
    rows, time = recording.rows, time_column(recording.rows)
    if not recording.header or (recording.samples and time and _always_rises(rows, time)):
        return np.zeros(len(rows), bool)
    trials = pd.DataFrame({"viewing": viewings(rows), "design": _design(recording)})
    values = rows[[name for name in (time, "x", "y", "duration_ms") if name and name in rows]]
    doubled = pd.concat([trials, values], axis=1).duplicated()
    if not doubled.any():
        return doubled.to_numpy()
    by_trial = [trials["viewing"], trials["design"]]
    # Without both a time and a duration, a few rows may agree by chance. A whole trial does not.
    mostly = doubled.groupby(by_trial).transform("mean") >= 0.4
    if "duration_ms" not in rows:
        return (doubled & mostly & bool(time)).to_numpy()
    if time:
        return (doubled & (mostly | rows[time].notna())).to_numpy()
    return (doubled & mostly & (rows["duration_ms"].groupby(by_trial).transform("nunique") >= 3)).to_numpy()


def _always_rises(rows: pd.DataFrame, time: str) -> bool:
    """Whether each trial's rows lie together, and each is later than the last."""
    trials = viewings(rows).to_numpy()
    next_trial = np.diff(trials)
    return bool((next_trial >= 0).all() and not ((np.diff(rows[time].to_numpy()) <= 0) & (next_trial == 0)).any())


def _design(recording: Recording) -> pd.Series:
    """A number for each row's combination of condition, session, block and the like."""
    names = [name for name in recording.extra if is_design_column(name)]
    if not names:
        return pd.Series(0, recording.rows.index)
    return recording.extra.loc[recording.rows.index].groupby(names, observed=True, dropna=False).ngroup()


@dataclass(frozen=True, eq=False)
class _Steps:
    """From each row to the next, with each viewer's rows on one image put together."""

    order: NDArray[np.intp]
    viewing: NDArray[np.intp]
    """Of each row in that order."""
    within: NDArray[np.bool_]
    """Whether the next row is of the same viewing."""


def in_trials(recording: Recording) -> pd.DataFrame:
    """The rows with a number in `showing` for each look at an image, and with onset_ms where they have times.

    Each showing's rows are in the order of time. Its samples lie together, and its fixations keep their places.
    """
    rows, time = recording.rows, time_column(recording.rows)
    numbers = viewings(rows).to_numpy()
    order = np.argsort(numbers, kind="stable")
    steps = _Steps(order, numbers[order], np.diff(numbers[order]) == 0)
    begins = ~steps.within
    if time:
        begins |= _restarts(recording, time, steps)
    if "trial" not in rows and recording.header and len(rows):
        begins |= _returns(recording, time, steps)
    showing = np.concatenate([[0], np.cumsum(begins)]).astype(np.int32)[: len(rows)]
    if time:
        times = rows[time].to_numpy()[order]
        if ((np.diff(times) < 0) & ~begins).any():
            # A spreadsheet may have sorted them otherwise. Where times are missing, the file's order is the best guess.
            incomplete = np.isin(showing, showing[np.isnan(times)])
            order = order[np.lexsort((np.where(incomplete, 0, times), showing))]
    if not recording.samples:
        places = np.argsort(steps.order)
        order, showing = order[places], showing[places]
    if (np.diff(order) < 0).any():
        rows = rows.iloc[order]
    rows = rows.assign(showing=showing)
    if time == "clock_ms":
        rows["onset_ms"] = _onsets(rows, recording.latest_start_ms)
    return rows.drop(columns=["clock_ms", "order"], errors="ignore")


def _restarts(recording: Recording, time: str, steps: _Steps) -> NDArray[np.bool_]:
    """Where the clock starts again. It also runs backwards in a shuffled table, but then no two rows coincide."""
    rows = recording.rows
    times = rows[time].to_numpy()[steps.order]
    backwards = steps.within & (np.diff(times) < (-_JITTER_MS if recording.samples else 0))
    if not backwards.any():
        return backwards
    share = backwards.sum() / steps.within.sum()
    if share >= 0.4 and steps.within.sum() >= 20:
        return np.zeros_like(backwards)
    has_durations = "duration_ms" in rows and time != "order"
    if not has_durations and share < 1 / 3:
        return backwards
    by_time = np.lexsort((times, steps.viewing))
    half_lengths = rows["duration_ms"].fillna(0).to_numpy()[steps.order][by_time][:-1] / 2 if has_durations else 0
    coincide = steps.within & (np.diff(times[by_time]) <= half_lengths)
    return backwards & np.isin(steps.viewing[1:], steps.viewing[1:][coincide])


def _returns(recording: Recording, time: str | None, steps: _Steps) -> NDArray[np.bool_]:
    """Where a table without trial numbers comes back to an image after another, or under another condition."""
    rows = recording.rows
    displays = pd.DataFrame({"image": rows["image"].cat.codes, "design": _design(recording)})
    viewers = [rows[name] for name in VIEWING[:2] if name in rows]
    changes = (displays.groupby(viewers, observed=True).diff() != 0).any(axis=1).to_numpy()
    returns = steps.within & changes[steps.order][1:]
    # Rows that keep changing their image are not in the order of recording.
    if not returns.any() or changes.mean() > 0.4:
        return np.zeros_like(returns)
    if time not in ("onset_ms", "clock_ms"):
        return returns
    times = rows[time].to_numpy()[steps.order]
    lengths = rows["duration_ms"].fillna(0).to_numpy()[steps.order][:-1] if "duration_ms" in rows else 0
    return returns & ((np.diff(times) - lengths > _PAUSE_MS) | (np.diff(times) < 0))


def _onsets(rows: pd.DataFrame, latest_start_ms: float) -> pd.Series:
    """The clock as it is if it restarts with each image, and else counted from each showing's first row."""
    spans = rows.groupby("showing").agg(
        subject=("subject", "first"), first=("clock_ms", "min"), last=("clock_ms", "max")
    )
    spans = spans[spans["last"] > spans["first"]].sort_values("first") if len(spans) > 1 else spans
    pauses = (spans["first"] - spans.groupby("subject", observed=True)["last"].shift()).dropna()
    runs_on = len(pauses) > 0 and (pauses > 0).mean() > 0.9
    starts = rows["clock_ms"].groupby(rows["showing"]).transform("min")
    if runs_on or not starts.median() < latest_start_ms:
        return rows["clock_ms"] - starts
    return rows["clock_ms"]
