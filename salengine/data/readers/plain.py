"""Any table with columns for x and y, of fixations or of gaze samples."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import UserError
from ...words import counted
from ..import_settings import ImportSettings
from .columns import Columns, Roles, among, assign, both_eyes, one_per_fixation
from .numbers import MS_PER_UNIT, SHORTEST_STEP_MS, plausible_unit
from .recording import Recording, since_start, viewings
from .tables import Table, Text, key

TITLE = "Table"
_PICTURE = "(image|img|stimulus|stimuli|stim|picture|pic|photo|media|bild)"
_NUMBER = "(id|name|nr|no|number|code)?"
IMAGE = (rf"{_PICTURE}(file|filename|name|path)?", rf"{_PICTURE}id", r"file(name)?")
SUBJECT = (
    rf"(subject|subj|sub|participant|viewer|observer|proband|teilnehmer|versuchsperson|vpn?){_NUMBER}",
    rf"pid|ppt|ppn|user{_NUMBER}",
)
_TIME_UNIT = r"(in)?([mnuμ]?s|m?secs?|(milli|micro|nano)?seconds?)?"
_FRACTIONS = r"norm(ali[sz]ed)?|rel(ative)?|frac(tion)?"
_UNITS = rf"px|pix(els?)?|{_FRACTIONS}"
_AXES = str.maketrans("yY", "xX")
_SHORTEST_FIXATION_MS, _LONGEST_STEP_MS = 10, 60


def _axis(letter: str, eye: str = "") -> tuple[str, ...]:
    words = rf"(fix(ation)?|gaze|eye|pos(ition)?|point|coord(inate)?|loc(ation)?|mean|avg|in|{_UNITS})*"
    if eye:
        return (rf"{words}({eye}|{eye[0]}){words}{letter}{words}", rf"{words}{letter}{words}({eye}|{eye[0]}){words}")
    named = (rf"{what}{words}{letter}{words}|{letter}{words}{what}{words}" for what in ("fix(ation)?", "(gaze|eye)"))
    return rf"{letter}(px|pixels?)?", *named, rf"{words}{letter}{words}"


_ROLES = {
    "image": IMAGE,
    "subject": SUBJECT,
    "trial": (r"trial(id|index|nr|no|number)?",),
    "x": _axis("x"),
    "y": _axis("y"),
    "duration": (rf"fix(ation)?(duration|dur|dauer){_TIME_UNIT}", rf"(duration|dur|dauer){_TIME_UNIT}"),
    "time": (rf"(fix|fixation)?(onset|start)(time|timestamp)?{_TIME_UNIT}", rf"(time|timestamp|t){_TIME_UNIT}"),
    "end": (rf"(fix|fixation)?(end|stop)(time|timestamp)?{_TIME_UNIT}",),
    "index": (r"fix(ation)?(id|index|nr|no|number)",),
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
    def roles(table: Table) -> dict[str, tuple[str, ...]] | None:
        if not (settings.columns.get("x") or any("x" in name for name in table.keys)):
            return None
        return next((r for r in (_ROLES, _ROLES | _TWO_EYES) if {"x", "y"} <= assign(table, r, settings).keys()), None)

    if not (table := Table.find(text, roles)):
        return None
    sized = table.column("w|width|x2|xmax") and table.column("h|height|y2|ymax")
    if sized and settings.rows == "auto" and not {"subject", "duration", "time"} & set(assign(table, _ROLES, settings)):
        raise UserError(f"{text} seems to list areas, not gaze. If its rows are fixations, give --rows fixations.")
    wanted = roles(table) or _ROLES
    columns = Columns.read(table, wanted, _with_position(table, wanted, settings), keep=".+")
    rows = columns.rows
    for flag, position in (("left_valid", ["x", "y"]), ("right_valid", ["x2", "y2"])):
        if flag in rows and set(position) <= set(rows):
            rows.loc[among(rows[flag], "0", "false", "no", "invalid"), position] = np.nan
    rows = both_eyes(rows, settings.eye)
    samples = settings.rows == "samples" or (settings.rows == "auto" and _are_samples(columns, rows))
    remarks = list(_passed_over(columns, settings))
    rows = _with_times(columns, rows, samples, remarks)
    if "event" in rows and not samples and (fixations := among(rows["event"], "fixation", "fix")).any():
        if others := int((~fixations).sum()):
            remarks.append(f"{counted(others, 'row')} left out: {columns.names['event']!r} calls them no fixations.")
        rows = rows[fixations]
    elif "event" in rows:
        columns.extra[columns.names["event"]] = rows["event"]
    if "index" in rows and not samples:
        rows = _without_repeats(rows)
    units = "fractions" if re.search(_FRACTIONS, key(columns.names["x"])) else "auto"
    return columns.recording(TITLE, rows, units=units, samples=samples, remarks=tuple(remarks))


def _with_position(table: Table, roles: Roles, settings: ImportSettings) -> ImportSettings:
    """x and y go as a pair. R names a column of row numbers X, and that has no Y beside it."""
    if "x2" in roles or {"x", "y"} & settings.columns.keys():
        return settings
    for patterns in zip(roles["x"], roles["y"], strict=True):
        xs, ys = map(table.fitting, patterns)
        pairs = [(x, y) for x in xs for y in ys if x.translate(_AXES) == y.translate(_AXES)]
        if len(set(pairs)) > 1:
            raise UserError(
                f"{table.text} has both {' and '.join(x for x, _ in pairs[:2])}. Say which is the gaze, with "
                "--column x=NAME --column y=NAME."
            )
        if pairs:
            return replace(settings, columns={**settings.columns, "x": pairs[0][0], "y": pairs[0][1]})
    return settings


def _passed_over(columns: Columns, settings: ImportSettings) -> Iterator[str]:
    """Sentences on the other columns that could have played a part."""
    for role in ("image", "subject", "x", "duration"):
        rivals = [name for name in columns.table.fitting(*_ROLES[role]) if name in columns.extra]
        if rivals and role in columns.names and role not in settings.columns:
            yield f"{columns.names[role]!r} is taken for {role}, not {rivals[0]!r}; --column {role}=NAME changes that."
    if "subject" in columns.rows and 0 < (blank := int((columns.rows["subject"] == "").sum())) < len(columns.rows):
        yield f"{columns.names['subject']!r} is empty in {counted(blank, 'row')}, which count as one more viewer's."


def _are_samples(columns: Columns, rows: pd.DataFrame) -> bool:
    if "time" not in rows or "duration" in rows or "end" in rows:
        return False
    changes = rows[["time", "x", "y"]].groupby(viewings(rows)).diff().abs()
    steps = changes["time"][changes["time"] > 0]
    if unit := columns.unit("time"):
        return bool(steps.median() * MS_PER_UNIT[unit] < _LONGEST_STEP_MS)
    # Without a unit, only the positions tell: samples mostly stay put, and fixations never do.
    typical = (changes["x"] + changes["y"]).median()
    spread = sum(rows[axis].max() - rows[axis].min() for axis in "xy")
    return bool(len(steps) >= 10 and typical < 0.03 * spread)


def _with_times(columns: Columns, rows: pd.DataFrame, samples: bool, remarks: list[str]) -> pd.DataFrame:
    def unit(role: str, spans: pd.Series, shortest_ms: float) -> str:
        found = columns.unit(role) or plausible_unit(spans, shortest_ms)
        if not columns.unit(role) and found != "ms":
            remarks.append(f"The column {columns.names[role]!r} states no unit, and was read as {found} by its size.")
        return found

    if "duration" in rows:
        rows = rows.assign(
            duration_ms=columns.ms("duration", unit("duration", rows["duration"], _SHORTEST_FIXATION_MS))
        )
    if "time" not in rows:
        return rows
    groups = viewings(rows)
    steps = rows["time"].groupby(groups).diff()
    if samples:
        clock_unit = unit("time", steps, SHORTEST_STEP_MS)
    elif "index" in rows and "duration" in rows and len(_without_repeats(rows)) < len(rows):
        clock_unit = unit("time", _without_repeats(rows)["time"].groupby(groups).diff(), _SHORTEST_FIXATION_MS)
    else:
        clock_unit = unit("time", rows["end"] - rows["time"] if "end" in rows else steps, _SHORTEST_FIXATION_MS)
    clock = columns.ms("time", clock_unit)
    if "end" in rows and "duration" not in rows:
        rows = rows.assign(duration_ms=columns.ms("end", clock_unit) - clock)
    # A clock that restarts with each image gives its first fixations within moments.
    restarts = "onset" in key(columns.names["time"]) or clock.groupby(groups).min().median() < 1000
    return rows.assign(onset_ms=clock if restarts else since_start(rows, clock))


def _without_repeats(rows: pd.DataFrame) -> pd.DataFrame:
    """A fixation's number may restart with each image, so only the same number at the same place is a repeat."""
    keys = [name for name in ("image", "index", "x", "y") if name in rows]
    return one_per_fixation(rows.assign(index=rows.groupby(keys, observed=True, dropna=False).ngroup()))
