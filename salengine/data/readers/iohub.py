"""PsychoPy's ioHub data store. Positions are in the units of PsychoPy's window, from its centre with y upwards."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from ...errors import UserError
from ..import_errors import SettingNeeded
from ..import_settings import ImportSettings
from .columns import both_eyes
from .hdf5 import as_text, opened
from .messages import Showing, in_showings, showings_from
from .recording import Recording, constant

TITLE = "PsychoPy ioHub data"

_EYE_EVENTS = "data_collection/events/eyetracker"
_MESSAGES = "data_collection/events/experiment/MessageEvent"
_CONDITIONS = "data_collection/condition_variables"
_SESSIONS = "data_collection/session_meta_data"
_SAMPLE_TABLES: tuple[str, ...] = ("BinocularEyeSampleEvent", "GazepointSampleEvent", "MonocularEyeSampleEvent")
_RIGHT_EYE = 22
_LEFT_LOST, _RIGHT_LOST = (20, 22), (2, 22)
"""A binocular sample's status."""
_LEAST_PIXELS = 50
"""Gaze that never strays further from the centre is in degrees, centimetres or parts of the window."""


def read(path: Path, settings: ImportSettings) -> list[Recording]:
    """A recording for each session."""
    with opened(path) as file:
        if "data_collection" not in file:
            return []
        tables = {name: table for name, table in file.get(_EYE_EVENTS, {}).items() if len(table)}
        rows = _fixations(tables) if settings.rows != "samples" else None
        samples = rows is None
        if (rows := _samples(tables, settings.eye) if samples else rows) is None:
            raise UserError(f"{path} is from PsychoPy's ioHub, but holds no gaze. Was the eye tracker recording?")
        _check_units(path, rows, settings)
        messages = _frame(file[_MESSAGES], "session_id", "time", "text") if _MESSAGES in file else None
        conditions = [_frame(table, *table.dtype.names) for table in file.get(_CONDITIONS, {}).values()]
        codes = dict(_frame(file[_SESSIONS], "session_id", "code").to_numpy()) if _SESSIONS in file else {}
        recordings = []
        for session, own in rows.groupby("session_id"):
            own = own.drop(columns="session_id").sort_values("clock_ms", kind="stable")
            recording = Recording(path, TITLE, own, frame="screen", origin="center", samples=samples, viewer=path.stem)
            # Builder names its one session after the file, or always 001. Only several sessions need their codes.
            if len(codes) > 1:
                own["subject"] = constant(as_text(codes.get(session, session)), own)
            showings = _showings(session, messages, conditions)
            recordings.append(in_showings(replace(recording, latest_start_ms=0), showings))
        return recordings


def _frame(table: h5py.Dataset, *names: str) -> pd.DataFrame:
    values = table.fields(list(names))[()]
    return pd.DataFrame({name: values[name] for name in names})


def _fixations(tables: dict[str, h5py.Dataset]) -> pd.DataFrame | None:
    if "FixationEndEvent" not in tables:
        return None
    events = _frame(
        tables["FixationEndEvent"], "session_id", "time", "duration", "eye", "average_gaze_x", "average_gaze_y"
    )
    if not events["average_gaze_x"].fillna(0).any():
        return None  # Some trackers leave these columns empty.
    duration_ms = 1000 * events["duration"].astype(float)
    return events[["session_id"]].assign(
        x=events["average_gaze_x"].astype(float),
        y=events["average_gaze_y"].astype(float),
        duration_ms=duration_ms,
        clock_ms=1000 * events["time"].astype(float) - duration_ms,
        eye=np.where(events["eye"] == _RIGHT_EYE, "right", "left"),
    )


def _samples(tables: dict[str, h5py.Dataset], eye: str) -> pd.DataFrame | None:
    if not (name := next((name for name in _SAMPLE_TABLES if name in tables), None)):
        return None
    if name != "MonocularEyeSampleEvent":
        positions = {"left_gaze_x": "x", "left_gaze_y": "y", "right_gaze_x": "x2", "right_gaze_y": "y2"}
        lost = {"x": _LEFT_LOST, "x2": _RIGHT_LOST}
    else:
        positions, lost = {"gaze_x": "x", "gaze_y": "y"}, {"x": _RIGHT_LOST}
    events = _frame(tables[name], "session_id", "time", "status", *positions)
    rows = events[list(positions)].rename(columns=positions).astype(float)
    for column, codes in lost.items():
        rows[column] = rows[column].mask(events["status"].isin(codes))
    rows = both_eyes(rows, eye, from_corner=False)
    return rows.assign(session_id=events["session_id"], clock_ms=1000 * events["time"].astype(float))


def _check_units(path: Path, rows: pd.DataFrame, settings: ImportSettings) -> None:
    reach = rows[["x", "y"]].abs().max(axis=1).quantile(0.9)
    if settings.units == "auto" and reach < _LEAST_PIXELS:
        raise SettingNeeded(
            f"x and y in {path} mostly lie within {reach:.2g} of the centre, so they seem not to be pixels. The file "
            "does not state the units of PsychoPy's window.",
            "Use {units:height}, which is Builder's default, or {units:norm} or {units:degrees}.",
        )


def _showings(session: int, messages: pd.DataFrame | None, conditions: list[pd.DataFrame]) -> list[Showing]:
    """From the condition variables where they have each trial's times, and else from the messages."""
    trials: list[dict[str, str]] = []
    for table in conditions:
        ids = {name.lower(): name for name in table if name.lower() in ("experiment_id", "session_id")}
        own = table[table[ids["session_id"]] == session].drop(columns=list(ids.values()))
        trials += own.map(as_text).to_dict("records")
    if trials and all({"TRIAL_START", "TRIAL_END"} <= trial.keys() for trial in trials):
        spans = [(1000 * float(trial.pop("TRIAL_START")), 1000 * float(trial.pop("TRIAL_END"))) for trial in trials]
        timed = [Showing(*span, variables=trial) for span, trial in zip(spans, trials, strict=True)]
        return sorted(timed, key=lambda showing: showing.start)
    if messages is None:
        return []
    own = messages[messages["session_id"] == session]
    showings = showings_from(zip(1000 * own["time"].astype(float), map(as_text, own["text"]), strict=True))
    if len(showings) == len(trials):
        return [replace(one, variables=trial | one.variables) for one, trial in zip(showings, trials, strict=True)]
    return showings
