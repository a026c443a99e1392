"""A table as CSV, xlsx or LaTeX. Spreadsheets get whole numbers, and LaTeX what a report prints."""

from __future__ import annotations

import io
import re
from typing import Any

import pandas as pd
import xlsxwriter

from ..tables import csv_file
from ..words import printable
from .document import INTERVAL, SHARE, TEXT, Column, Table

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "×": r"$\times$",
    "–": "--",
    "\n": " ",
}


def table_file(table: Table, kind: str) -> bytes:
    return {"csv": _csv, "xlsx": _xlsx, "tex": _latex}[kind](table)


def _flat(table: Table) -> tuple[list[Column], list[list[Any]]]:
    """With a header row, and with an interval's ends in columns of their own."""
    columns, rows = [], [list[Any]() for _ in range(len(table.rows) + 1)]
    for place, column in enumerate(table.columns):
        values = [row[place] for row in table.rows]
        series = [[column.title, *values]]
        if column.kind == INTERVAL:
            ends = enumerate(("low", "high"))
            series = [[f"{column.title}, {name}", *(one and one[end] for one in values)] for end, name in ends]
        for cells in series:
            columns.append(column)
            for row, cell in zip(rows, cells, strict=True):
                row.append(printable(cell) if isinstance(cell, str) else cell)
    return columns, rows


def _csv(table: Table) -> bytes:
    header, *rows = _flat(table)[1]
    return csv_file(pd.DataFrame(rows, columns=header))


def _xlsx(table: Table) -> bytes:
    file, (columns, rows) = io.BytesIO(), _flat(table)
    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        book.set_properties({"title": printable(table.caption)[:255]})
        for place, column in enumerate(columns):
            pattern = f"{0:.{column.decimals}f}" + "%" * (column.kind == SHARE)
            style = book.add_format({"num_format": "@" if column.kind == TEXT else pattern})
            for line, row in enumerate(rows):
                if row[place] is not None:
                    write = sheet.write_string if isinstance(row[place], str) else sheet.write_number
                    write(line, place, row[place], style if line else bold)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return file.getvalue()


def _latex(table: Table) -> bytes:
    def line(cells: list[str]) -> str:
        return " & ".join(map(_escaped, cells)) + r" \\"

    long = len(table.rows) > 40
    alignment = "".join("l" if column.kind == TEXT else "r" for column in table.columns)
    caption = rf"\caption{{{_escaped(table.caption)}}}\label{{tab:{re.sub(r'[^a-z0-9]+', '-', table.key)}}}"
    head = [r"\toprule", line([column.title for column in table.columns]), r"\midrule"]
    body = [*map(line, table.shown(whole=True)), r"\bottomrule"]
    if long:
        lines = [rf"\begin{{longtable}}{{{alignment}}}", caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead"]
        lines += [*body, r"\end{longtable}"]
    else:
        lines = [r"\begin{table}", r"\centering\small", caption, rf"\begin{{tabular}}{{{alignment}}}", *head, *body]
        lines += [r"\end{tabular}", r"\end{table}"]
    needs = [rf"% Needs \usepackage{{booktabs{',longtable' * long}}}."]
    if max("".join(lines)) > "\u017f":
        needs.append(
            "% It has characters beyond Latin: use XeLaTeX or LuaLaTeX, and for CJK the package xeCJK or ctex."
        )
    return "\n".join([*needs, *lines, ""]).encode()


def _escaped(text: str) -> str:
    # A pair of hyphens in a name would be set as a dash.
    return re.sub("-(?=-)", "-\0", printable(text)).translate(str.maketrans(_LATEX | {"\0": "{}"}))
