"""Tables as people save them: any separator, encoding and decimal mark, with title rows, or in a workbook."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from ...errors import UserError
from ...tables import FORMULA
from ..encoding import encoding_of
from . import numbers

MAX_BYTES, MAX_ROWS = 4 << 30, 50_000_000
"""Starts a cell that a spreadsheet would run. An apostrophe before it keeps it text."""
_HEAD_LINES = 300
_SEPARATORS = ("\t", ";", ",", "|", " ")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Text:
    """A text file, or one sheet of a workbook written as text."""

    path: Path
    encoding: str = "utf-8"
    sheet: str = ""
    """Empty unless the workbook has several."""
    content: str | None = None

    def __str__(self) -> str:
        return f"{self.path}, sheet {self.sheet}" if self.sheet else str(self.path)

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        try:
            with self.path.open(encoding=self.encoding) if self.content is None else io.StringIO(self.content) as file:
                yield file
        except (OSError, UnicodeError) as error:
            raise UserError(f"Cannot read {self}: {error}.") from error

    @cached_property
    def head(self) -> list[str]:
        with self.open() as file:
            return [line.rstrip("\n").lstrip("\ufeff")[:100_000] for line in islice(file, _HEAD_LINES)]

    @cached_property
    def tables(self) -> list[Table]:
        """A table for each way in which a line of the head may be a header."""
        # A title is more likely to look like a header when it is split at spaces, so those come last.
        ways = [(n, line, sep) for n, line in enumerate(self.head, 1) for sep in _SEPARATORS if sep in line]
        ways.sort(key=lambda way: way[2] == " ")
        split = (Table(self, sep, n, (*[""] * self._names_rows(n, sep), *_split(line, sep))) for n, line, sep in ways)
        return [table for table in split if sum(any(map(str.isalpha, name)) for name in table.header) > 1]

    def _names_rows(self, line: int, separator: str) -> bool:
        """R starts each row with its number in quotes, and gives that column no name."""
        if line > 1 or not all(re.match(r'"\d+"', row) for row in self.head[1:] if row):
            return False
        header, *rows = (_split(row, separator) for row in self.head if row)
        return bool(rows) and all(len(row) == len(header) + 1 and row[-1] for row in rows)

    def stated(self, label: str) -> str:
        """The value in a line such as "Subject: P01" above the table, or empty text."""
        pattern = re.compile(rf'[#\s"]*(?:{label}):[\s,;"]*(.*?)[\s,;"]*')
        return next((found[1] for found in map(pattern.fullmatch, self.head) if found), "")

    def stated_size(self, label: str) -> tuple[int, int] | None:
        size = re.fullmatch(r"([1-9]\d{1,5})\D+([1-9]\d{1,5})", self.stated(label))
        return (int(size[1]), int(size[2])) if size else None


def open_texts(path: Path) -> list[Text]:
    """A text file, or each sheet of a workbook. The content decides: Data Viewer's .xls files are text."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is larger than {MAX_BYTES >> 30} GB, which is the limit. Export it in parts.")
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    if data.startswith(_WORKBOOKS):
        return _sheets(path, data)
    if data.count(b"\n") > MAX_ROWS:
        raise UserError(f"{path} has more than {MAX_ROWS:,} rows, which is the limit. Export it in parts.")
    return [Text(path, encoding_of(data, path))]


def _sheets(path: Path, data: bytes) -> list[Text]:
    from python_calamine import CalamineWorkbook

    texts, merges = [], path.suffix.lower() != ".ods"
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            sheet, out = book.get_sheet_by_name(name, load_merged_cells=merges), io.StringIO()
            rows = sheet.to_python(skip_empty_area=False)
            # A name that is merged down over several rows belongs to each of them.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            csv.writer(out, lineterminator="\n").writerows(
                [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row] for row in rows
            )
            if content := out.getvalue():
                texts.append((name, content))
    except Exception as error:  # Calamine has a kind of error for each layer of the format.
        raise UserError(f"Cannot read {path} as a workbook: {error}.") from error
    return [Text(path, sheet=name if len(texts) > 1 else "", content=content) for name, content in texts]


def key(header: str) -> str:
    """A column's name without case, spaces or punctuation. Signs that are units stay, as words."""
    return re.sub(r"[\W_]+", "", header.casefold().replace("°", "deg").replace("%", "percent"))


@dataclass(frozen=True)
class Table:
    text: Text
    separator: str
    line: int
    """Of the header, from 1."""
    header: tuple[str, ...]

    @classmethod
    def find(cls, text: Text, accepts: Callable[[Table], object]) -> Table | None:
        """The table under the first line that `accepts` takes for a header."""
        return next(filter(accepts, text.tables), None)

    @classmethod
    def likeliest(cls, text: Text) -> Table | None:
        """The table under the line with the most words, for a file whose columns are not known."""
        return max(
            text.tables, key=lambda t: (t.separator != " ", sum(n[:1].isalpha() for n in t.header)), default=None
        )

    @cached_property
    def keys(self) -> list[str]:
        return [key(name) for name in self.header]

    def column(self, *patterns: str) -> str | None:
        """The first column whose `key` fits the first pattern that any fits."""
        return next(iter(self.fitting(*patterns)), None)

    def fitting(self, *patterns: str) -> list[str]:
        """All columns that fit, in the order of the patterns."""
        fits = (re.compile(pattern).fullmatch for pattern in patterns)
        return [name for fit in fits for name, key in zip(self.header, self.keys, strict=True) if fit(key)]

    def read(self, texts: Collection[str], floats: Collection[str] = (), decimal: str = "auto") -> pd.DataFrame:
        """The named columns, as categories of stripped text or as floats. The index is the line's number."""
        places = {name: self.header.index(name) for name in (*texts, *floats)}
        head = [_split(line, self.separator) for line in self.text.head[self.line :]]
        sample = (row[places[name]] for row in head for name in floats if places[name] < len(row))
        mark = {"point": ".", "comma": ","}.get(decimal) or numbers.decimal_mark(sample)
        # Pandas may convert numbers only once the mark is certain.
        direct = [places[name] for name in floats if mark]
        raw = self._parse(sorted(set(places.values())), direct, mark or ".")
        columns = {
            name: _stripped(raw[at]) if raw[at].dtype.kind not in "fiu" else raw[at] for name, at in places.items()
        }
        frame = pd.DataFrame(columns)
        blank, heading = np.ones(len(frame), bool), np.ones(len(frame), bool)
        for name, column in frame.items():
            blank &= column.isna().to_numpy() if column.dtype.kind in "fiu" else (column == "").to_numpy()
            # Files that were joined end to end repeat their header.
            heading &= column.dtype.kind not in "fiu" and column.isin([name, f"\ufeff{name}"]).to_numpy()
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
        with self.text.open() as file:
            if not any('"' in block for block in iter(partial(file.read, 1 << 20), "")):
                return csv.QUOTE_MINIMAL
        with self.text.open() as file:
            whole = len(self.header) - 1
            for number, line in enumerate(islice(file, self.line, None), self.line + 1):
                if '"' in line and line.count(self.separator) >= whole and _left_open(line, self.separator):
                    if next(file, "").count(self.separator) < whole:
                        continue
                    if '"' in self.text.head[self.line - 1]:
                        raise UserError(f"{self.text}, line {number} opens a quote that takes in the next rows.")
                    return csv.QUOTE_NONE
        return csv.QUOTE_MINIMAL

    def _parse(self, places: Sequence[int], direct: Sequence[int], mark: str) -> pd.DataFrame:
        # One column more than the header shows rows that were split too often. Wide exports are read in part.
        spare = len(self.header)
        whole = len(places) * 2 >= spare
        with self.text.open() as file, warnings.catch_warnings(action="ignore"):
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
            except UnicodeError:
                raise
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
                raise UserError(f"{place(cell)} may hold thousands or decimals. Give the decimal mark (--decimal).")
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


def _split(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _left_open(line: str, separator: str) -> bool:
    rows = csv.reader([line], delimiter=separator, skipinitialspace=True)
    return line.count('"') % 2 == 1 and next(rows)[-1].endswith("\n")


def _plain(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def _stripped(column: pd.Series) -> pd.Series:
    """As categories without surrounding spaces, and with empty text for a missing cell."""
    codes, cells = pd.factorize(column)
    merged, names = pd.factorize(np.array([*(_plain(str(cell).strip()) for cell in cells), ""], object))
    return pd.Series(pd.Categorical.from_codes(merged[codes], names), column.index)
