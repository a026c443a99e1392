"""What a plain table's times mean: their unit, and whether its rows are fixations or gaze samples."""

from __future__ import annotations

import math

import pandas as pd

from .columns import Columns
from .numbers import MS_PER_UNIT, SHORTEST_STEP_MS, plausible_unit
from .recording import viewings

_SHORTEST_FIXATION_MS = 10
_FAST_STEP_MS = 60
"""Rows that follow each other faster than this are samples, whatever else the table has."""
_SLOW_STEP_MS = 130
"""A webcam's samples may be this far apart. A fixation and its saccade typically take longer."""
_ENOUGH_ROWS = 200_000
_FEWEST_STEPS = 10


def are_samples(columns: Columns, rows: pd.DataFrame) -> bool:
    if "time" not in rows or "end" in rows:
        return False
    rows = rows.iloc[:_ENOUGH_ROWS]
    changes = rows[["time", "x", "y"]].groupby(viewings(rows)).diff().abs()
    steps = changes["time"][changes["time"] > 0]
    stated_unit = columns.unit("time")
    if len(steps) < (_FEWEST_STEPS if "duration" in rows or not stated_unit else 1):
        return False
    step_ms = steps.median() * MS_PER_UNIT[stated_unit or plausible_unit(steps, _SHORTEST_FIXATION_MS)]
    if step_ms < _FAST_STEP_MS:
        return True
    if "duration" in rows:
        return False
    # Samples mostly stay put, and come at a regular rate. Fixations do neither, but their ranks are regular too.
    spread = sum(rows[axis].max() - rows[axis].min() for axis in "xy")
    typical_move = (changes["x"] + changes["y"]).median()
    regular = steps.median() != 1 and (steps / steps.median()).between(0.75, 1.25).mean() > 0.8
    if regular or step_ms < _SLOW_STEP_MS:
        return bool(typical_move <= 0.22 * spread)
    return bool(not stated_unit and typical_move <= 0.03 * spread)


def within_fixations(columns: Columns, rows: pd.DataFrame, repeating: pd.Series) -> bool:
    """Whether rows that repeat the one before are many, and come before that fixation has ended."""
    if 3 * repeating.sum() < rows["x"].count() or not repeating.any():
        return False
    duration_ms = columns.ms("duration", plausible_unit(rows["duration"], _SHORTEST_FIXATION_MS))
    step_ms = rows["time"].diff()[repeating]
    step_ms *= MS_PER_UNIT[columns.unit("time") or plausible_unit(step_ms, SHORTEST_STEP_MS)]
    return bool(step_ms.median() < 0.75 * duration_ms.median())


def with_times(columns: Columns, rows: pd.DataFrame, samples: bool, remarks: list[str]) -> pd.DataFrame:
    """With duration_ms and clock_ms, as far as the table gives them."""

    def ms_per_unit(role: str, spans: pd.Series, shortest_ms: float) -> float:
        found = columns.unit(role) or plausible_unit(spans, shortest_ms)
        if not columns.unit(role) and found != "ms":
            remarks.append(f"The column {columns.names[role]!r} states no unit, and was read as {found} by its size.")
        return MS_PER_UNIT[found]

    if "duration" in rows and not samples:
        factor = ms_per_unit("duration", rows["duration"], _SHORTEST_FIXATION_MS)
        rows = rows.assign(duration_ms=rows["duration"] * factor)
    if "time" not in rows:
        return rows
    if samples:
        first = rows.iloc[:_ENOUGH_ROWS]
        factor = ms_per_unit("time", first["time"].groupby(viewings(first)).diff(), SHORTEST_STEP_MS)
    elif "end" not in rows:
        factor = ms_per_unit("time", rows["time"].groupby(viewings(rows)).diff(), _SHORTEST_FIXATION_MS)
    elif not columns.unit("time") and (factor := _ms_per_sample(rows)):
        remarks.append(f"The column {columns.names['time']!r} counts samples, at about {1000 / factor:.0f} Hz.")
    else:
        factor = ms_per_unit("time", rows["end"] - rows["time"], _SHORTEST_FIXATION_MS)
    rows = rows.assign(clock_ms=rows["time"] * factor)
    if "end" in rows and not samples:
        spans = rows["end"] * MS_PER_UNIT.get(columns.unit("end") or "", factor) - rows["clock_ms"]
        rows["duration_ms"] = rows["duration_ms"].fillna(spans) if "duration_ms" in rows else spans
    return rows


def _ms_per_sample(rows: pd.DataFrame) -> float:
    """If start and end count samples, the durations tell how long one is. It is 0 if they are in a unit of time."""
    if "duration_ms" not in rows:
        return 0
    # Both the first and the last sample belong to the fixation.
    ratio = (rows["duration_ms"] / (rows["end"] - rows["time"] + 1)).median()
    as_time = (rows["duration_ms"] / (rows["end"] - rows["time"])).median()
    is_time = any(math.isclose(as_time, factor, rel_tol=0.15) for factor in MS_PER_UNIT.values())
    return float(ratio) if not is_time and SHORTEST_STEP_MS < ratio < _FAST_STEP_MS else 0
