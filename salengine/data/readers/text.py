"""From a file to its texts: unpacked, decoded, and one for each sheet of a workbook."""

from __future__ import annotations

import codecs
import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TextIO

from python_calamine import CalamineWorkbook

from ...errors import UserError
from ..encoding import encoding_of
from .file_names import TEXT_SUFFIXES, is_companion, unpacked_name
from .numbers import is_number

MAX_BYTES, MAX_ROWS = 4 << 30, 50_000_000
SEPARATORS = ("\t", ";", ",", "|", " ")
_TITLE_LINES, _HEAD_LINES, _HEAD_WIDTH = 10, 300, 100_000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_GZIP = b"\x1f\x8b"


class Header(NamedTuple):
    separator: str
    line: int
    """From 1."""
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Text:
    """A text file, a file in an archive, or one sheet of a workbook written as CSV."""

    path: Path
    data: bytes
    """UTF-8 without a byte order mark."""
    member: str = ""
    """Its path inside a zip archive."""
    sheet: str = ""
    """Empty unless the workbook has several."""

    def __str__(self) -> str:
        return ", ".join(filter(None, (str(self.path), self.member, self.sheet and f"sheet {self.sheet}")))

    @property
    def stem(self) -> str:
        """The file's own name, without its endings."""
        return PurePosixPath(self.member or unpacked_name(self.path.name)).stem

    def open(self) -> TextIO:
        return io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8")

    @cached_property
    def head(self) -> list[str]:
        return [line.rstrip("\n")[:_HEAD_WIDTH] for line in islice(self.open(), _HEAD_LINES)]

    @cached_property
    def headers(self) -> list[Header]:
        """Each way in which a line of the head may be a table's header."""
        found = []
        for number, line in enumerate(self.head, 1):
            for separator in (one for one in SEPARATORS if one in line):
                names = split_cells(line, separator)
                # Every reader tries every candidate, so the table's own rows are left out.
                is_row = number > _TITLE_LINES and sum(map(is_number, names)) >= 2
                if not is_row and len(list(islice(filter(_has_letter, names), 2))) == 2:
                    unnamed = [""] if number == 1 and self._has_row_names(separator) else []
                    found.append(Header(separator, number, (*unnamed, *names)))
        # A title is more likely to look like a header when it is split at spaces, so those come last.
        return sorted(found, key=lambda header: header.separator == " ")

    def _has_row_names(self, separator: str) -> bool:
        """R starts each row with its number in quotes, and gives that column no name."""
        if not all(re.match(r'"\d+"', row) for row in self.head[1:] if row):
            return False
        header, *rows = (split_cells(row, separator) for row in self.head if row)
        return bool(rows) and all(len(row) == len(header) + 1 and row[-1] for row in rows)

    def stated(self, label: str) -> str:
        """The value in a line such as "Subject: P01" above the table, or empty text. The label is a pattern."""
        pattern = re.compile(rf'[#\s"]*(?:{label}):(.*)', re.IGNORECASE)
        return next((found[1].strip(' \t,;|"') for found in map(pattern.match, self.head) if found), "")

    def stated_size(self, label: str) -> tuple[int, int] | None:
        size = re.fullmatch(r"([1-9]\d{1,5})\D+([1-9]\d{1,5})", self.stated(label))
        return (int(size[1]), int(size[2])) if size else None


def split_cells(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def open_texts(path: Path) -> list[Text]:
    return list(texts_in(path))


def texts_in(path: Path) -> Iterator[Text]:
    """The content decides what a file is, since Data Viewer's .xls files are text."""
    try:
        for member, data in _unpacked(path):
            if data.startswith(_WORKBOOKS):
                yield from _sheets(path, member, data)
            else:
                yield Text(path, _as_utf_8(data, path), member)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def _unpacked(path: Path) -> Iterator[tuple[str, bytes]]:
    """The name in the archive, if any, and the content of each file. Sizes are checked before memory is taken."""
    _check_size(path.stat().st_size, path)
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            members = {member.filename: member for member in archive.infolist() if _is_text(member.filename)}
            _check_size(sum(member.file_size for member in members.values()), path)
            paths = set(map(Path, members))
            for name in sorted(members):
                if not is_companion(Path(name), paths):
                    yield name, archive.read(members[name])
        return
    with path.open("rb") as file:
        packed = file.read(len(_GZIP)) == _GZIP
    with gzip.open(path) if packed else path.open("rb") as file:
        if packed:
            _check_size(file.seek(MAX_BYTES + 1), path)
            file.seek(0)
        yield "", file.read()


def _is_text(member: str) -> bool:
    hidden = PurePosixPath(member).name.startswith((".", "~$"))
    return member.lower().endswith(TEXT_SUFFIXES) and not hidden


def _check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{path} holds more than {MAX_BYTES >> 30} GB, which is the limit. Export it in parts.")


def _as_utf_8(data: bytes, path: Path) -> bytes:
    if data.count(b"\n") > MAX_ROWS:
        raise UserError(f"{path} has more than {MAX_ROWS:,} rows, which is the limit. Export it in parts.")
    encoding = encoding_of(data, path)
    if encoding != "utf_8":
        data = data.decode(encoding).encode()
    # Excel on the Mac ends lines with a carriage return alone.
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _sheets(path: Path, member: str, data: bytes) -> list[Text]:
    contents = {}
    merges = not (member or path.name).lower().endswith(".ods")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
            rows = sheet.to_python(skip_empty_area=False)
            # A name that is merged down over several rows belongs to each of them.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            if rows:
                contents[name] = _as_csv(rows)
    except Exception as error:  # Calamine has a kind of error for each layer of the format.
        raise UserError(f"Cannot read {path} as a workbook: {error}.") from error
    return [Text(path, content, member, name if len(contents) > 1 else "") for name, content in contents.items()]


def _as_csv(rows: list[list]) -> bytes:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row] for row in rows
    )
    return out.getvalue().encode()


def _has_letter(name: str) -> bool:
    return any(map(str.isalpha, name))
