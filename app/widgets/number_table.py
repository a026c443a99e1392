"""A small table of figures, filled in one go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from salengine.figures.colours import NEUTRAL

from .parts import tip

_ROW = 28


@dataclass(frozen=True)
class Cell:
    text: str
    explanation: str = ""
    bold: bool = False
    colour: str = ""


def muted(text: str, explanation: str = "") -> Cell:
    return Cell(text, explanation, colour=NEUTRAL)


class NumberTable(QTableWidget):
    """Text in the first column, and numbers in the rest."""

    def __init__(self, name: str):
        super().__init__()
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(False)

    def show_cells(self, headers: Mapping[str, str], rows: Sequence[Sequence[Cell]], *, whole: bool = False) -> None:
        """`headers` are titles with their explanations. With `whole`, the table is as high as its rows."""
        self.clear()
        self.setColumnCount(len(headers))
        self.setRowCount(len(rows))
        for column, header in enumerate(headers.items()):
            self.setHorizontalHeaderItem(column, _item(Cell(*header), column))
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                self.setItem(row, column, _item(cell, column))
        self.resizeColumnsToContents()
        for column in range(1, len(headers)):
            self.setColumnWidth(column, self.columnWidth(column) + 8)
        if headers:
            self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        if whole:
            self.setFixedHeight(self.horizontalHeader().sizeHint().height() + _ROW * len(rows) + 4)

    def texts(self) -> list[list[str]]:
        return [
            [self.model().index(r, c).data() or "" for c in range(self.columnCount())] for r in range(self.rowCount())
        ]


def _item(cell: Cell, column: int) -> QTableWidgetItem:
    item = QTableWidgetItem(cell.text)
    item.setTextAlignment(
        Qt.AlignmentFlag.AlignVCenter | (Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft)
    )
    item.setToolTip(tip(cell.explanation))
    if cell.bold:
        font = item.font()
        font.setBold(True)
        item.setFont(font)
    if cell.colour:
        item.setForeground(QColor(cell.colour))
    return item
