"""Tables as people save them: with any separator and decimal mark, and with title rows."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import UserError
from ...tables import FORMULA
from ..import_errors import SettingNeeded
from . import numbers
from .text import SEPARATORS, Text, open_texts, split_cells

_LONGEST_NAME = 200
_NO_MARK = "\x01"
"""As a decimal mark, this lets pandas convert whole numbers and fail on any other."""


@lru_cache(maxsize=4096)
def key(header: str) -> str:
    """A column's name without case, spaces or punctuation. Signs that are units stay, as words."""
    return re.sub(r"[\W_]+", "", header.casefold().replace("°", "deg").replace("%", "percent"))


@dataclass(frozen=True, eq=False)
class Table:
    text: Text
    separator: str
    line: int
    """Of the header, from 1. Without a header, it is the line before the first row."""
    header: tuple[str, ...]
    numbered: bool = False
    """The file has no header, so its columns are called 1, 2, 3 and so on."""

    @classmethod
    def find(cls, text: Text, accepts: Callable[[Table], object]) -> Table | None:
        """The table under the first line that `accepts` takes for a header."""
        return next(filter(accepts, (cls(text, *header) for header in text.headers)), None)

    @classmethod
    def likeliest(cls, text: Text) -> Table | None:
        """The table under the line with the most words, for a file whose columns are not known."""
        if table := cls.without_header(text):
            return table
        tables = (cls(text, *header) for header in text.headers)
        return max(tables, key=lambda t: (t.separator != " ", sum(n[:1].isalpha() for n in t.header)), default=None)

    @classmethod
    def without_header(cls, text: Text) -> Table | None:
        """The table of a file whose first full row holds numbers, and so cannot be names."""
        for separator in SEPARATORS:
            rows = [split_cells(line, separator) for line in text.head]
            first = next((at for at, row in enumerate(rows) if sum(map(numbers.is_number, row)) >= 2), None)
            if first is None:
                continue
            width = len(rows[first])
            if any(sum(map(bool, row)) >= sum(map(bool, rows[first])) for row in rows[:first]):
                return None
            return cls(text, separator, first, tuple(str(place + 1) for place in range(width)), numbered=True)
        return None

    @cached_property
    def keys(self) -> list[str]:
        return [key(name[:_LONGEST_NAME]) for name in self.header]

    def column(self, *patterns: str) -> str | None:
        """The first column whose `key` fits the first pattern that any fits."""
        return next(iter(self.fitting(*patterns)), None)

    def fitting(self, *patterns: str) -> list[str]:
        """All columns that fit, in the order of the patterns."""
        fits = (re.compile(pattern).fullmatch for pattern in patterns)
        return [name for fit in fits for name, key in zip(self.header, self.keys, strict=True) if fit(key)]

    def first_rows(self, count: int) -> list[list[str]]:
        rows = (split_cells(line, self.separator) for line in self.text.head[self.line :])
        return list(islice(filter(any, rows), count))

    def split_off(self, marker: str, place: int) -> tuple[Table, list[list[str]]]:
        """The table without the lines that have this word in this column, from 0, and the cells of those lines.

        Blank lines take their places, so that errors still name the right line.
        """
        data, kept, lines, end = self.text.data, [], [], 0
        for found in re.finditer(re.escape(marker.encode()), data):
            if found.start() < end:
                continue
            start = data.rfind(b"\n", 0, found.start()) + 1
            stop = data.find(b"\n", start) % (len(data) + 1)
            cells = split_cells(data[start:stop].decode()[: csv.field_size_limit()], self.separator)
            if cells[place : place + 1] == [marker]:
                kept.append(memoryview(data)[end:start])
                lines.append(cells)
                end = stop
        text = replace(self.text, data=b"".join([*kept, memoryview(data)[end:]]))
        return replace(self, text=text), lines

    def read(self, texts: Collection[str], floats: Collection[str] = (), decimal: str = "auto") -> pd.DataFrame:
        """The named columns, as categories of stripped text or as floats. The index is the line's number."""
        places = {name: self.header.index(name) for name in (*texts, *floats)}
        head = [split_cells(line, self.separator) for line in self.text.head[self.line :]]
        sample = (row[places[name]] for row in head for name in floats if places[name] < len(row))
        mark = {"point": ".", "comma": ","}.get(decimal) or numbers.decimal_mark(sample)
        # Between commas, a point is a decimal point. Elsewhere pandas may convert fractions only by a known mark.
        likely_mark = mark or ("." if self.separator == "," else _NO_MARK)
        raw = self._parse(sorted(set(places.values())), [places[name] for name in floats], likely_mark)
        columns = {
            name: _stripped(raw[at]) if raw[at].dtype.kind not in "fiu" else raw[at] for name, at in places.items()
        }
        frame = pd.DataFrame(columns, copy=False)
        blank, heading = np.ones(len(frame), bool), np.ones(len(frame), bool)
        for name, column in frame.items():
            blank &= column.isna().to_numpy() if column.dtype.kind in "fiu" else (column == "").to_numpy()
            # Files that were joined end to end repeat their header.
            heading &= column.dtype.kind not in "fiu" and column.isin([name, f"\ufeff{name}"]).to_numpy()
        if (blank | heading).any():
            frame = frame[~(blank | heading)]
        spelled = {
            name: frame[name].cat.remove_unused_categories() for name in floats if frame[name].dtype == "category"
        }
        mark = mark or numbers.decimal_mark(cell for column in spelled.values() for cell in column.cat.categories)
        converted = {name: self._floats(name, column, mark) for name, column in spelled.items()}
        for name in floats:
            frame[name] = converted.get(name, frame[name]).astype(float)
        return frame

    @cached_property
    def _quoting(self) -> int:
        """Trackers and scripts write quotes as they are, and one at the start of a note would swallow the next rows."""
        if b'"' not in self.text.data:
            return csv.QUOTE_MINIMAL
        with self.text.open() as file:
            whole = len(self.header) - 1
            for number, line in enumerate(islice(file, self.line, None), self.line + 1):
                if '"' in line and line.count(self.separator) >= whole and _left_open(line, self.separator):
                    if next(file, "").count(self.separator) < whole:
                        continue
                    if not self.numbered and '"' in self.text.head[self.line - 1]:
                        raise UserError(f"{self.text}, line {number} opens a quote that takes in the next rows.")
                    return csv.QUOTE_NONE
        return csv.QUOTE_MINIMAL

    def _parse(self, places: Sequence[int], direct: Sequence[int], mark: str) -> pd.DataFrame:
        # One column more than the header shows rows that were split too often. Wide exports are read in part.
        spare = len(self.header)
        whole = self.numbered or len(places) * 2 >= spare
        with io.BytesIO(self.text.data) as file, warnings.catch_warnings(action="ignore"):
            for _ in range(self.line - (not whole)):
                file.readline()
            try:
                raw = pd.read_csv(
                    file,
                    sep=r"\s+" if self.separator == " " else self.separator,
                    header=None if whole else 0,
                    # Pandas mistakes numbers for positions when there are no rows.
                    names=list(map(str, range(spare + whole))),
                    usecols=None if whole else list(places),
                    index_col=False,
                    dtype={str(at): float if at in direct else object for at in range(spare + 1)},
                    decimal=mark,
                    keep_default_na=False,
                    na_values=dict.fromkeys(map(str, direct), numbers.MISSING),
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    quoting=self._quoting,
                )
            except ValueError as error:
                if direct:
                    # Some cell is not a plain number. As text, it can be understood or located.
                    return self._parse(places, (), mark)
                reason = str(error).rpartition("error: ")[2].strip()
                reason = re.sub(
                    r"(line|row) (\d+)", lambda m: f"line {int(m[2]) + self.line + (m[1] == 'row')}", reason
                )
                raise UserError(f"{self.text} is not a regular table: {reason}.") from error
        raw.columns = pd.Index(list(map(int, raw.columns)))
        raw.index = pd.RangeIndex(self.line + 1, self.line + 1 + len(raw))
        if whole and (long := _stripped(raw[spare]) != "").any():
            raise UserError(
                f"{self.text}, line {long.idxmax()} has more cells than the header on line {self.line}. "
                f"Put quotes round cells that contain {self.separator!r}."
            )
        return raw

    def _floats(self, name: str, column: pd.Series, mark: str | None) -> pd.Series:
        cells = pd.Series(column.cat.categories, dtype=object)

        def place(cell: str) -> str:
            return f"{self.text}, line {(column == cell).idxmax()}: {cell[:40]!r} in the column {name!r}"

        if mark is None:
            cell = numbers.doubtful(cells)
            if cell and ("," in cell or self.separator != ","):
                raise SettingNeeded(f"{place(cell)} may hold thousands or decimals.", "Say which with {decimal}.")
            mark = "," if cells.str.contains(",").any() else "."
        values = numbers.parse(cells, mark)
        if (bad := values.isna() & ~cells.str.lower().isin([m.lower() for m in numbers.MISSING])).any():
            raise UserError(f"{place(column[column.isin(cells[bad])].iloc[0])} is not a number.")
        return pd.Series(values.to_numpy()[column.cat.codes], column.index)


def read_columns(path: Path, wanted: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """A small table as text, with the columns that fit `wanted`'s patterns renamed to its keys."""
    for text in open_texts(path):
        if table := Table.find(text, lambda table: all(table.column(*patterns) for patterns in wanted.values())):
            frame = table.read([name for name in table.header if name]).astype(str)
            found = {table.column(*patterns): role for role, patterns in wanted.items()}
            return frame.drop(columns=[n for n in frame if n in wanted and n not in found]).rename(columns=found)
    raise UserError(f"{path} needs a header with the column{'s' * (len(wanted) > 1)} {' and '.join(wanted)}.")


def _left_open(line: str, separator: str) -> bool:
    if line.count('"') % 2 == 0 or len(line) > csv.field_size_limit():
        return False
    (cells,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
    return cells[-1].endswith("\n")


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def _stripped(column: pd.Series) -> pd.Series:
    """As categories without surrounding spaces, and with empty text for a missing cell."""
    codes, cells = pd.factorize(column)
    merged, names = pd.factorize(np.array([*(_unescaped(str(cell).strip()) for cell in cells), ""], object))
    return pd.Series(pd.Categorical.from_codes(merged[codes], names), column.index)
