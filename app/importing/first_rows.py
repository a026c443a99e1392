"""The top of a table as its file has it, for a user who is to say which column is which."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QHeaderView

from ..widgets.number_table import Cell, NumberTable
from .form import role_title

_WIDEST_CELL = 40


class FirstRows(NumberTable):
    def __init__(self) -> None:
        super().__init__("The file's first rows")
        self.setSelectionMode(NumberTable.SelectionMode.NoSelection)

    def show_rows(self, header: Sequence[str], rows: Sequence[Sequence[str]], columns: Mapping[str, str]) -> None:
        """`columns` has the column for each role. Those are set in bold, with the role beside their names."""
        roles = {name: role_title(role) for role, name in columns.items()}
        titles = [f"{name[:_WIDEST_CELL]} → {roles[name]}" if name in roles else name[:_WIDEST_CELL] for name in header]
        cells = [
            [Cell(text[:_WIDEST_CELL], bold=name in roles) for name, text in zip(header, row, strict=False)]
            for row in rows
        ]
        # Names may repeat, so the titles are set afterwards.
        self.show_cells(dict.fromkeys(map(str, range(len(header))), ""), cells, whole=True)
        self.setHorizontalHeaderLabels(titles)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.setFixedHeight(self.height() + self.horizontalScrollBar().sizeHint().height())
