"""A view of a `Table`. Sorting and filtering happen on its arrays, never cell by cell."""

from __future__ import annotations

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableView

from salengine.data.images import Stimulus

from ..state.ranking import Column, Rows, Table
from ..state.session import Session
from ..widgets.parts import Index, tip
from ..widgets.thumbnails import Thumbnails

_Role = Qt.ItemDataRole
_NAME = 1
_THUMBNAIL = 36
_ALIGNMENT = {
    True: Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
    False: Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter,
}


class _Cells(QAbstractTableModel):
    ranking: Table | None = None
    rows: Rows = np.zeros(0, np.intp)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.ranking.columns) if self.ranking else 0

    def stimulus(self, row: int) -> Stimulus:
        assert self.ranking
        return self.ranking.evaluation.stimuli[self.rows[row]]

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role not in _ROLES or not self.ranking:
            return None
        column = self.ranking.columns[index.column()]
        if role == _Role.TextAlignmentRole:
            return _ALIGNMENT[column.numeric]
        text = column.text(self.rows[index.row()])
        return text if role == _Role.DisplayRole else tip(text if index.column() == _NAME else column.explanation)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role not in _ROLES or not self.ranking or orientation != Qt.Orientation.Horizontal:
            return None
        column = self.ranking.columns[section]
        return dict(zip(_ROLES, (column.title, tip(column.explanation), _ALIGNMENT[column.numeric]), strict=True))[role]


_ROLES = (_Role.DisplayRole.value, _Role.ToolTipRole.value, _Role.TextAlignmentRole.value)


class RankTable(QTableView):
    arranged = Signal()

    def __init__(self, session: Session, thumbnails: Thumbnails):
        super().__init__()
        self._session = session
        self._ranking: Table | None = None
        self._search = ""
        self._gain: tuple[float, float] | None = None
        self.cells = _Cells(self)
        self.setModel(self.cells)
        self.setAccessibleName("Scores of each image")
        self.setItemDelegateForColumn(_NAME, _NameWithThumbnail(self, thumbnails))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(34)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._arrange)
        self.selectionModel().selectionChanged.connect(self._chosen)
        session.selection_changed.connect(self._follow)
        thumbnails.loaded.connect(self.viewport().update)

    def show_ranking(self, ranking: Table | None) -> None:
        self._ranking, self._gain = ranking, None
        self._arrange()
        digit = self.fontMetrics().horizontalAdvance("0")
        for index, column in enumerate(ranking.columns if ranking else ()):
            self.setColumnWidth(index, digit * _characters(column) + 16)
            self.setColumnHidden(index, not column.numeric and not (column.values != "").any())
        if ranking:
            self.horizontalHeader().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)

    def search(self, text: str) -> None:
        self._search = text
        self._arrange()

    def limit_gain(self, gain: tuple[float, float] | None) -> None:
        self._gain = gain
        self._arrange()

    def _arrange(self) -> None:
        header, ranking = self.horizontalHeader(), self._ranking
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        order = header.sortIndicatorSection(), descending, self._search, self._gain
        self.cells.beginResetModel()
        self.cells.ranking, self.cells.rows = ranking, ranking.rows(*order) if ranking else _Cells.rows
        self.cells.endResetModel()
        # A new order is read from the top, wherever the selected image went.
        self.setAutoScroll(False)
        self._follow()
        self.setAutoScroll(True)
        self.scrollToTop()
        self.arranged.emit()

    def _chosen(self) -> None:
        if (indexes := self.selectedIndexes()) and self._current():
            self._session.select(self.cells.stimulus(indexes[0].row()))

    def _current(self) -> bool:
        return self.cells.ranking is not None and self.cells.ranking.evaluation.dataset is self._session.dataset

    def _follow(self) -> None:
        ranking, stimulus = self.cells.ranking, self._session.selected
        wanted = ranking.row_of.get(stimulus.name) if ranking and stimulus else None
        if wanted is not None and len(found := np.flatnonzero(self.cells.rows == wanted)):
            self.selectRow(int(found[0]))
        else:
            self.clearSelection()


def _characters(column: Column) -> int:
    """How wide a column has to be."""
    if column.key == "rank":
        return len(f"{len(column.values):,}") + 1
    if not column.numeric:
        return 11
    return 6 if column.decimals else 4


class _NameWithThumbnail(QStyledItemDelegate):
    def __init__(self, table: RankTable, thumbnails: Thumbnails):
        super().__init__(table)
        self._table, self._thumbnails = table, thumbnails

    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        option.features |= option.ViewItemFeature.HasDecoration
        option.decorationSize = option.decorationSize.expandedTo(QSize(_THUMBNAIL + 4, 1))

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        super().paint(painter, option, index)
        area = QRectF(option.rect.x() + 6, option.rect.y() + 3, _THUMBNAIL, option.rect.height() - 7)
        blank = self._table.window().palette().alternateBase()
        self._thumbnails.paint(painter, area, self._table.cells.stimulus(index.row()), blank)
