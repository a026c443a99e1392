"""A list of labelled, signed bars, which scrolls and works from the keyboard."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractListModel, QLineF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from salengine.figures.bars import Bar
from salengine.figures.numbers import number

from .parts import Index, tip


@dataclass(frozen=True)
class BarRow:
    label: str
    bars: Sequence[Bar]
    explanation: str = ""
    text: str = ""
    """At the right, in place of the first bar's value."""
    key: Any = None


class BarList(QListView):
    chosen = Signal(BarRow)
    """The current row, whenever the user moves to another."""
    opened = Signal(BarRow)
    """On a click or Enter."""

    def __init__(self, name: str, label_share: float = 0.3):
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows: Sequence[BarRow] = ()
        self.span = (0.0, 1.0)
        self.label_share = label_share
        self._model = _Rows(self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.selectionModel().currentChanged.connect(lambda index: self._emit(self.chosen, index))
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self._emit(self.opened, index))

    def show_rows(self, rows: Sequence[BarRow], *, whole: bool = False) -> None:
        """With `whole`, the list grows to hold all rows instead of scrolling."""
        ends = [0.0, *(end for row in rows for bar in row.bars for end in (bar.value, *(bar.interval or ())))]
        self._model.beginResetModel()
        self.rows, self.span = rows, (min(ends), max(*ends, min(ends) + 1e-9))
        self._model.endResetModel()
        if whole:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setFixedHeight(len(rows) * self.row_height() + 2)

    def choose(self, key: object) -> None:
        """The row with this key, or else the first."""
        place = next((place for place, row in enumerate(self.rows) if row.key == key), 0)
        self.setCurrentIndex(self._model.index(place))

    def row_height(self) -> int:
        return max(self.fontMetrics().height() + 7, 9 * len(self.rows[0].bars) + 10 if self.rows else 0)

    def _emit(self, signal: Any, index: Index) -> None:
        if index.isValid():
            signal.emit(self.rows[index.row()])


class Legend(QWidget):
    """One line of colours and what they stand for."""

    def __init__(self, colours: Mapping[str, str]):
        super().__init__()
        self.show_colours(colours)
        self.setFixedHeight(self.fontMetrics().height() + 4)

    def show_colours(self, colours: Mapping[str, str]) -> None:
        self.colours = colours
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        left, small = 6.0, self.font()
        small.setPointSizeF(0.9 * small.pointSizeF())
        with QPainter(self) as painter:
            painter.setFont(small)
            painter.setPen(self.palette().placeholderText().color())
            for name, colour in self.colours.items():
                painter.fillRect(QRectF(left, self.height() / 2 - 4, 8, 8), QColor(colour))
                painter.drawText(QRectF(left + 12, 0, self.width(), self.height()), Qt.AlignmentFlag.AlignVCenter, name)
                left += painter.fontMetrics().horizontalAdvance(name) + 22


class _Rows(QAbstractListModel):
    def __init__(self, view: BarList):
        super().__init__(view)
        self._view = view

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._view.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        row = self._view.rows[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(row.explanation or row.label)
        return row.label if role == Qt.ItemDataRole.DisplayRole else None


class _Painter(QStyledItemDelegate):
    def __init__(self, view: BarList):
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, self._view.row_height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, area = self._view, QRectF(option.rect)
        row, palette, metrics = view.rows[index.row()], view.palette(), view.fontMetrics()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setBrush(palette.highlight())
            painter.drawRoundedRect(area, 4, 4)
        area.adjust(6, 0, -6, 0)
        label_width = area.width() * view.label_share
        value_width = metrics.horizontalAdvance("−00.00 *" if row.text else "−00.00")
        plot = area.adjusted(label_width + 6, 0, -value_width, 0)
        low, high = view.span

        def place(value: float) -> float:
            return plot.left() + (value - low) / (high - low) * plot.width()

        height = (area.height() - 8) / len(row.bars)
        for order, bar in enumerate(row.bars):
            top = area.top() + 4 + order * height
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(bar.colour))
            painter.drawRect(QRectF(place(0), top, place(bar.value) - place(0), height - 1).normalized())
            if bar.interval:
                middle = top + (height - 1) / 2
                painter.setPen(palette.text().color())
                painter.drawLine(QLineF(place(bar.interval[0]), middle, place(bar.interval[1]), middle))
        painter.setPen(palette.placeholderText().color())
        painter.drawLine(QLineF(place(0), area.top(), place(0), area.bottom()))
        align = Qt.AlignmentFlag
        painter.drawText(area, align.AlignRight | align.AlignVCenter, row.text or number(row.bars[0].value, 2))
        painter.setPen(palette.text().color())
        label = metrics.elidedText(row.label, Qt.TextElideMode.ElideRight, int(label_width))
        painter.drawText(area, align.AlignLeft | align.AlignVCenter, label)
        painter.restore()
