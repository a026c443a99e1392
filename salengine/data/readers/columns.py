"""From a table's columns to their roles, for all formats that are tables."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ...errors import UserError
from ..import_settings import ImportSettings
from . import numbers
from .recording import BOX, Recording
from .tables import Table, key

Roles = Mapping[str, Sequence[str]]
"""For each role, patterns for the `key` of its column, the best first."""

_NUMERIC = {"x", "y", "duration", "time", "end", "x2", "y2", "screen_width", "screen_height", "confidence", *BOX}
_FALSE = ("0", "0.0", "false", "falsch", "no", "n", "f", "invalid")
_TRUE = ("1", "1.0", "true", "wahr", "yes", "y", "t", "valid", "")


def assign(table: Table, roles: Roles, settings: ImportSettings) -> dict[str, str]:
    """The column of each role that has one. The user's choices come first; one that the table lacks is left out."""
    chosen = {
        role: name if name in ("", *table.header) else table.column(re.escape(key(name)))
        for role, name in settings.columns.items()
    }
    found = {role: table.column(*patterns) for role, patterns in roles.items()}
    found = {role: name for role, name in found.items() if name not in chosen.values()} | chosen
    return {role: name for role, name in found.items() if name}


@dataclass(frozen=True, eq=False)
class Columns:
    """A table that has been read, with a column of `rows` for each role. A reader adds to `rows` as it needs."""

    table: Table
    names: Mapping[str, str]
    rows: pd.DataFrame
    extra: pd.DataFrame
    settings: ImportSettings

    @classmethod
    def read(cls, table: Table, roles: Roles, settings: ImportSettings, keep: str = r"group|condition") -> Columns:
        """Other columns whose `key` fits `keep` become extra columns."""
        names = assign(table, roles, settings)
        for role in ("x", "y", *(role for role, name in settings.columns.items() if name)):
            if role not in names:
                wanted = f"column {settings.columns[role]!r}" if settings.columns.get(role) else f"column for {role}"
                raise UserError(
                    f"{table.text} has no {wanted}. Its columns are {', '.join(table.header)}. "
                    f"Name one with --column {role}=NAME."
                )
        for name in names.values():
            if table.header.count(name) > 1:
                raise UserError(f"{table.text}, line {table.line} has two columns named {name!r}. Rename one.")
        floats = {name for role, name in names.items() if role in _NUMERIC}
        others = [n for n in dict.fromkeys(table.header) if n not in names.values() and re.fullmatch(keep, key(n))]
        frame = table.read([n for n in (*names.values(), *others) if n not in floats], floats, settings.decimal)
        rows = pd.DataFrame({role: frame[name] for role, name in names.items()})
        if "valid" in rows:
            flags = {flag.lower() for flag in rows["valid"].cat.categories}
            if not flags <= {*_FALSE, *_TRUE}:
                raise UserError(
                    f"{table.text} has {min(flags - {*_FALSE, *_TRUE})!r} in the column {names['valid']!r}, where 1 or "
                    "true marks a valid row and 0 or false an invalid one. To ignore the column, give --column valid=."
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
        text = self.table.text
        found = Recording(text.path, title, rows, self.extra, sheet=text.sheet, header=self.table.header)
        return replace(found, columns=self.names, **facts)


def among(column: pd.Series, *words: str) -> pd.Series:
    """Where a column of categories holds one of these lower-case words, in any case."""
    return column.isin([cell for cell in column.cat.categories if cell.lower() in words])


def one_per_fixation(rows: pd.DataFrame, keep: str = "first") -> pd.DataFrame:
    """For exports that repeat a fixation, with its number in "index", on each of its gaze samples."""
    return rows[~rows.duplicated([name for name in ("subject", "trial", "eye", "index") if name in rows], keep=keep)]


def both_eyes(rows: pd.DataFrame, eye: str) -> pd.DataFrame:
    """Put one eye's position, or the mean of those that are known, in x and y. The right eye's is in x2 and y2."""
    if "x2" not in rows or "y2" not in rows:
        return rows
    sides = {"left": ["x"], "right": ["x2"]}.get(eye, ["x", "x2"])
    return rows.assign(x=rows[sides].mean(axis=1), y=rows[[side.replace("x", "y") for side in sides]].mean(axis=1))
