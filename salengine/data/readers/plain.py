"""Any table with columns for x and y, of fixations or of gaze samples."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ...words import counted
from ..import_errors import SettingNeeded
from ..import_settings import ImportSettings
from . import timing
from .columns import IMAGE, SUBJECT, TRIAL, Columns, Roles, among, assign, both_eyes, one_per_fixation
from .recording import Recording
from .tables import Table, key
from .text import Text

TITLE = "Table"

_TIME_UNIT = r"(in)?([mnuμ]?s|m?secs?|(milli|micro|nano)?seconds?)?"
_NAMED_UNITS = {"fractions": r"norm(ali[sz]ed)?|rel(ative)?|frac(tion)?", "percent": r"percent|pct"}
_AXES = str.maketrans("yY", "xX")
_LATEST_ONSET_MS = 20_000.0


def _axis(letter: str, eye: str = "") -> tuple[str, ...]:
    units = "|".join(["px|pix(els?)?", *_NAMED_UNITS.values()])
    words = rf"(fix(ation)?|gaze|eye|pos(ition)?|point|coord(inate)?|loc(ation)?|mean|avg|in|{units})*"
    if eye:
        return (rf"{words}({eye}|{eye[0]}){words}{letter}{words}", rf"{words}{letter}{words}({eye}|{eye[0]}){words}")
    named = (rf"{what}{words}{letter}{words}|{letter}{words}{what}{words}" for what in ("fix(ation)?", "(gaze|eye)"))
    return rf"{letter}(px|pixels?)?", *named, rf"{words}{letter}{words}"


def _moment(verbs: str) -> tuple[str, ...]:
    """A name that says it is a time comes first: a bare "start" may be a sample's number, as I2MC's is."""
    stem = rf"(fix|fixation)?({verbs})"
    return rf"{stem}(t|time|timestamp){_TIME_UNIT}", rf"{stem}(?=.){_TIME_UNIT}", stem


_ROLES = {
    "image": IMAGE,
    "subject": SUBJECT,
    "trial": TRIAL,
    "x": _axis("x"),
    "y": _axis("y"),
    "duration": (rf"fix(ation)?(duration|dur|dauer){_TIME_UNIT}", rf"(duration|dur|dauer){_TIME_UNIT}"),
    "time": (*_moment("onset|start"), rf"(time|timestamp|t){_TIME_UNIT}"),
    "end": _moment("end|stop"),
    "index": (r"fix(ation)?(id|index|nr|no|num|number)",),
    "eye": (r"eye",),
    "valid": (r"(is)?valid", r"validity"),
    "event": (r"(event|eyemovement)(type)?",),
}
_TWO_EYES = {
    "x": _axis("x", "left"),
    "y": _axis("y", "left"),
    "x2": _axis("x", "right"),
    "y2": _axis("y", "right"),
    "left_valid": (r"(left|l)(eye)?valid|valid(left|l)",),
    "right_valid": (r"(right|r)(eye)?valid|valid(right|r)",),
}


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if not (table := _table(text, settings)):
        return None
    _refuse_areas(table, settings)
    roles = _roles(table, settings) or _ROLES
    columns = Columns.read(table, roles, _with_position(table, roles, settings), keep=".+")
    columns = _with_viewers_by_id(columns)
    remarks = list(_passed_over(columns))
    rows = _one_position(columns)
    if settings.rows != "samples":
        rows = _only_fixations(columns, rows, remarks)
    samples = settings.rows == "samples" or (settings.rows == "auto" and timing.are_samples(columns, rows))
    if "event" in rows and (samples or not among(rows["event"], "fixation", "fix").any()):
        columns.extra[columns.names["event"]] = rows["event"]
    if "index" in rows and "time" not in rows:
        rows["order"] = pd.to_numeric(rows["index"].astype(object), errors="coerce")
    rows = timing.with_times(columns, rows, samples, remarks)
    x_name = key(columns.names["x"])
    units = next((units for units, words in _NAMED_UNITS.items() if re.search(words, x_name)), "auto")
    recording = columns.recording(TITLE, rows, units=units, samples=samples, remarks=tuple(remarks))
    # A column called onset may well begin late, as after a time window.
    is_onset = "onset" in key(columns.names.get("time", ""))
    return replace(recording, latest_start_ms=_LATEST_ONSET_MS) if is_onset else recording


def _table(text: Text, settings: ImportSettings) -> Table | None:
    by_number = all(settings.columns.get(axis, "").isdecimal() for axis in "xy")
    if by_number and (table := Table.without_header(text)):
        return table
    return Table.find(text, lambda table: _roles(table, settings))


def _roles(table: Table, settings: ImportSettings) -> Roles | None:
    """The patterns that find x and y in this table: those for one position, or those for two eyes."""
    if not (settings.columns.get("x") or any("x" in name for name in table.keys)):
        return None
    choices = (_ROLES, _ROLES | _TWO_EYES)
    return next((roles for roles in choices if {"x", "y"} <= assign(table, roles, settings).keys()), None)


def _refuse_areas(table: Table, settings: ImportSettings) -> None:
    has_sizes = table.column("w|width|x2|xmax") and table.column("h|height|y2|ymax")
    is_gaze = {"subject", "duration", "time"} & set(assign(table, _ROLES, settings))
    if has_sizes and not is_gaze and settings.rows == "auto":
        raise SettingNeeded(f"{table.text} seems to list areas, not gaze.", "If it is gaze, use {rows:fixations}.")


def _with_position(table: Table, roles: Roles, settings: ImportSettings) -> ImportSettings:
    """x and y go as a pair. R names a column of row numbers X, and that has no Y beside it."""
    if "x2" in roles or {"x", "y"} & settings.columns.keys():
        return settings
    for patterns in zip(roles["x"], roles["y"], strict=True):
        xs, ys = map(table.fitting, patterns)
        pairs = [(x, y) for x in xs for y in ys if x.translate(_AXES) == y.translate(_AXES)]
        if len(set(pairs)) > 1:
            cause = f"{table.text} has both {' and '.join(x for x, _ in pairs[:2])}."
            raise SettingNeeded(cause, "Say which is the gaze, with {columns:x} and {columns:y}.")
        if pairs:
            return replace(settings, columns={**settings.columns, "x": pairs[0][0], "y": pairs[0][1]})
    return settings


def _with_viewers_by_id(columns: Columns) -> Columns:
    """A column called ID names the viewers, unless it counts the rows, the fixations or the images."""
    name = columns.table.column("id|code|kennung")
    if "subject" in columns.names or "subject" in columns.settings.columns or not name or name not in columns.extra:
        return columns
    ids, rows = columns.extra[name], columns.rows
    numbers = pd.to_numeric(ids.cat.categories, errors="coerce").to_numpy(float)[ids.cat.codes]
    counts_up = 2 * int(np.count_nonzero(np.diff(numbers) == 1)) > len(ids) - 1
    all_differ = len(ids) > 10 and ids.is_unique
    if "image" in rows and not counts_up and not all_differ:
        pairs = len(pd.DataFrame({"id": ids, "image": rows["image"]}).drop_duplicates())
        counts_up = 1 < pairs == ids.nunique() == rows["image"].nunique()
    if counts_up or all_differ:
        return columns
    names = {**columns.names, "subject": name}
    return replace(columns, names=names, rows=rows.assign(subject=ids), extra=columns.extra.drop(columns=name))


def _passed_over(columns: Columns) -> Iterator[str]:
    """Sentences on the other columns that could have played a part."""
    for role in ("image", "subject", "x", "duration"):
        rivals = [name for name in columns.table.fitting(*_ROLES[role]) if name in columns.extra]
        if rivals and role in columns.names and role not in columns.settings.columns:
            yield f"{columns.names[role]!r} is taken for {role}, not {rivals[0]!r}."
    if "subject" in columns.rows and 0 < (blank := int((columns.rows["subject"] == "").sum())) < len(columns.rows):
        yield f"{columns.names['subject']!r} is empty in {counted(blank, 'row')}, which count as one more viewer's."


def _one_position(columns: Columns) -> pd.DataFrame:
    rows = columns.rows
    for flag, position in (("left_valid", ["x", "y"]), ("right_valid", ["x2", "y2"])):
        if flag in rows and set(position) <= set(rows):
            rows.loc[among(rows[flag], "0", "false", "no", "invalid"), position] = np.nan
    return both_eyes(rows, columns.settings.eye, from_corner=not columns.settings.from_centre)


def _only_fixations(columns: Columns, rows: pd.DataFrame, remarks: list[str]) -> pd.DataFrame:
    """One row for each fixation, in a table that lists other events too, or repeats a fixation on all its samples."""
    if "duration" not in rows and "end" not in rows and timing.are_samples(columns, rows):
        return rows
    if "event" in rows and (fixating := among(rows["event"], "fixation", "fix")).any():
        if others := int((~fixating).sum()):
            remarks.append(f"{counted(others, 'row')} left out: {columns.names['event']!r} calls them no fixations.")
        rows = rows[fixating]
    if "index" in rows:
        # A fixation's number may restart with each image, so only the same number at the same place is a repeat.
        keys = [name for name in ("image", "index", "x", "y") if name in rows]
        identity = rows.groupby(keys, observed=True, dropna=False).ngroup()
        rows = rows.loc[one_per_fixation(rows.assign(index=identity)).index]
    if "duration" in rows and "time" in rows:
        values = rows[[name for name in ("subject", "image", "trial", "x", "y", "duration") if name in rows]]
        continues = (values == values.shift()).all(axis=1) & (rows["time"].diff() > 0)
        if timing.within_fixations(columns, rows, continues):
            remarks.append("Rows that repeat a fixation's place and duration count as that one fixation.")
            between = rows["x"].isna() & rows["duration"].isna()
            rows = rows[~(continues | between)]
    return rows
