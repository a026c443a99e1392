"""Writing a table as CSV or xlsx. A user's text stays text: no spreadsheet runs a cell of ours as a formula."""

from __future__ import annotations

import codecs
import io
import re
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import UserError
from .files import kind_of, write_bytes

if TYPE_CHECKING:
    import pandas as pd

FORMULA = re.compile(r"[=@]|[-+](?![\d.]*$)")
"""How the text starts that a spreadsheet would run. In CSV it gets an apostrophe, which our readers take off again."""
_MOST_XLSX_ROWS = 2**20 - 1


def write_table(table: pd.DataFrame, path: Path) -> None:
    """As CSV or xlsx, by the file's ending."""
    kind = kind_of(path, ("csv", "xlsx"), "A table")
    write_bytes(path, csv_file(table) if kind == "csv" else _xlsx_file(table))


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 with commas and decimal points. A missing value is an empty cell."""
    escaped = table.rename(columns=_escape_formula)
    for place, kind in enumerate(table.dtypes):
        if kind.kind not in "biuf":
            # Each distinct text is looked at once, however many rows repeat it.
            texts = table.iloc[:, place].astype("category")
            escaped.isetitem(place, texts.map(_escape_formula, na_action="ignore"))
    return escaped.to_csv(index=False, float_format=_number, lineterminator="\n").encode(errors="replace")


def csv_file(table: pd.DataFrame) -> bytes:
    """Excel needs a byte order mark to read letters beyond ASCII. Other files get none, which suits R."""
    content = csv_bytes(table)
    return content if content.isascii() else codecs.BOM_UTF8 + content


def _xlsx_file(table: pd.DataFrame) -> bytes:
    if len(table) > _MOST_XLSX_ROWS:
        raise UserError(f"This table has {len(table):,} rows, and a sheet holds {_MOST_XLSX_ROWS:,}. Save it as .csv.")
    file = io.BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False}
    table.to_excel(file, index=False, engine="xlsxwriter", engine_kwargs={"options": options}, freeze_panes=(1, 0))
    return file.getvalue()


def _number(value: float) -> str:
    """Every digit, and none after a whole number."""
    return str(value).removesuffix(".0")


def _escape_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
