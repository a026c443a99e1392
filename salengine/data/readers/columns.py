"""From a table's columns to their roles, for all formats that are tables."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ...errors import UserError
from ...words import some
from ..import_errors import SettingNeeded
from ..import_settings import ImportSettings
from . import numbers
from .recording import BOX, Recording, is_lost
from .tables import Table, key

Roles = Mapping[str, Sequence[str]]
"""For each role, patterns for the `key` of its column, the best first."""

_PICTURE = "(image|img|stimulus|stimuli|stim|picture|pic|photo|media|bild)"
_NUMBER = "(id|name|nr|no|num|number|code)?"
IMAGE = (rf"{_PICTURE}(file|filename|name|path)?", rf"{_PICTURE}id", r"file(name)?")
SUBJECT = (
    rf"(subject|subj|sub|participant|viewer|observer|proband|teilnehmer|versuchsperson|vpn?){_NUMBER}",
    rf"(respondent|person|sujet|sujeto|soggetto|proefpersoon|participante|pp|sbj){_NUMBER}|(patient|child|worker)id",
    rf"pid|sid|ppt|ppn|prolific(p?id)|user{_NUMBER}",
)
TRIAL = (r"trial(id|index|nr|no|num|number)?",)

_NUMERIC = {"x", "y", "x2", "y2", "duration", "time", "end", "screen_width", "screen_height", "confidence", *BOX}
_FALSE = ("0", "0.0", "false", "falsch", "no", "n", "f", "invalid")
_TRUE = ("1", "1.0", "true", "wahr", "yes", "y", "t", "valid", "")


def assign(table: Table, roles: Roles, settings: ImportSettings) -> dict[str, str]:
    """The column of each role that has one. The user's choices come first; one that the table lacks is left out."""
    chosen = {role: _chosen_column(table, name) for role, name in settings.columns.items()}
    found = {role: table.column(*patterns) for role, patterns in roles.items()}
    found = {role: name for role, name in found.items() if name not in chosen.values()} | chosen
    return {role: name for role, name in found.items() if name}


def _chosen_column(table: Table, name: str) -> str | None:
    """By its very name, by another spelling of that, or by its number from 1."""
    if name in ("", *table.header):
        return name
    numbered = {str(place): own for place, own in enumerate(table.header, 1)}
    return table.column(re.escape(key(name))) or numbered.get(name)


@dataclass(frozen=True, eq=False)
class Columns:
    """A table that has been read, with a column of `rows` for each role. A reader adds to `rows` as it needs."""

    table: Table
    names: Mapping[str, str]
    rows: pd.DataFrame
    extra: pd.DataFrame
    settings: ImportSettings

    @classmethod
    def read(
        cls,
        table: Table,
        roles: Roles,
        settings: ImportSettings,
        keep: str = r"group|condition",
        needed: Sequence[str] = ("x", "y"),
    ) -> Columns:
        """Other columns whose `key` fits `keep` become extra columns. The roles in `needed` must have a column."""
        names = assign(table, roles, settings)
        for role in (*needed, *(role for role, name in settings.columns.items() if name)):
            if role not in names:
                wanted = f"column {settings.columns[role]!r}" if settings.columns.get(role) else f"column for {role}"
                raise SettingNeeded(
                    f"{table.text} has no {wanted}. Its columns are {some([name[:60] for name in table.header], 40)}.",
                    f"Choose one with {{columns:{role}}}.",
                )
        for name in names.values():
            if table.header.count(name) > 1:
                raise UserError(f"{table.text}, line {table.line} has two columns named {name!r}. Rename one.")
        floats = {name for role, name in names.items() if role in _NUMERIC}
        others = [n for n in dict.fromkeys(table.header) if n not in names.values() and re.fullmatch(keep, key(n))]
        frame = table.read([n for n in (*names.values(), *others) if n not in floats], floats, settings.decimal)
        rows = pd.DataFrame({role: frame[name] for role, name in names.items()}, copy=False)
        if "valid" in rows:
            flags = {flag.lower() for flag in rows["valid"].cat.categories}
            if not flags <= {*_FALSE, *_TRUE}:
                raise SettingNeeded(
                    f"{table.text} has {min(flags - {*_FALSE, *_TRUE})[:40]!r} in the column {names['valid']!r}, where "
                    "1 or true marks a valid row and 0 or false an invalid one.",
                    "To ignore the column, use {columns:valid=}.",
                )
            rows["valid"] = ~among(rows["valid"], *_FALSE)
        return cls(table, names, rows, frame[others], settings)

    def ms(self, role: str, default: str) -> pd.Series:
        """A column of times in the unit that its name states, or else the user's, or else the `default`."""
        if role not in self.rows:
            return pd.Series(float("nan"), self.rows.index)
        return self.rows[role] * numbers.MS_PER_UNIT[self.unit(role) or default]

    def unit(self, role: str) -> str | None:
        chosen = self.settings.time_unit
        return numbers.stated_unit(self.names[role]) or (None if chosen == "auto" else chosen)

    def recording(self, title: str, rows: pd.DataFrame, **facts: Any) -> Recording:
        """`facts` are further fields of the recording."""
        # Columns that have served their purpose would be carried through every later step, for millions of samples.
        rows = rows.drop(columns=["time", "end", "duration", "x2", "y2"], errors="ignore")
        found = Recording(self.table.text.path, title, rows, self.extra, header=self.table.header, columns=self.names)
        return replace(found, **facts)


def among(column: pd.Series, *words: str) -> pd.Series:
    """Where a column of categories holds one of these lower-case words, in any case."""
    return column.isin([cell for cell in column.cat.categories if cell.lower() in words])


def one_per_fixation(rows: pd.DataFrame, keep: str = "first") -> pd.DataFrame:
    """For exports that repeat a fixation, with its number in "index", on each of its gaze samples."""
    return rows[~rows.duplicated([name for name in ("subject", "trial", "eye", "index") if name in rows], keep=keep)]


def both_eyes(rows: pd.DataFrame, eye: str, from_corner: bool = True) -> pd.DataFrame:
    """Put one eye's position, or the mean of those that are known, in x and y. The right eye's is in x2 and y2."""
    if "x2" not in rows or "y2" not in rows:
        return rows
    no_left = is_lost(rows["x"], rows["y"], from_corner) | (eye == "right")
    no_right = is_lost(rows["x2"], rows["y2"], from_corner) | (eye == "left")
    means = {}
    for axis in "xy":
        left, right = rows[axis].mask(no_left), rows[f"{axis}2"].mask(no_right)
        means[axis] = (left.fillna(right) + right.fillna(left)) / 2
    return rows.drop(columns=["x2", "y2"]).assign(**means)
