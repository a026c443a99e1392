"""A contact sheet: a row of captioned pictures for each image."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableWidget, QTableWidgetItem

from salengine.data.images import Rgb, Stimulus

from ..state.layers import MapLayer
from ..widgets.parts import Index, picture, tip

_NARROWEST, _WIDEST = 170, 300


@dataclass(frozen=True, eq=False)
class Tile:
    pixels: Rgb | None
    caption: str


@dataclass(frozen=True, eq=False)
class Sheet:
    headers: Sequence[str] = ()
    rows: Sequence[tuple[Stimulus, Sequence[Tile]]] = ()
    scales: Sequence[MapLayer] = ()
    """For colour bars."""
    text: str = ""


class SheetView(QTableWidget):
    opened = Signal(Stimulus)

    def __init__(self, name: str):
        super().__init__()
        self.sheet = Sheet()
        self.setAccessibleName(name)
        self.setItemDelegate(_Pictured(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.activated.connect(lambda index: self.opened.emit(self.sheet.rows[index.row()][0]))

    def show_sheet(self, sheet: Sheet) -> None:
        self.clear()
        self.sheet = sheet
        self.setRowCount(len(sheet.rows))
        self.setColumnCount(len(sheet.headers) if sheet.rows else 0)
        self.setHorizontalHeaderLabels(sheet.headers if sheet.rows else [])
        for row, (_, tiles) in enumerate(sheet.rows):
            for column, tile in enumerate(tiles):
                item = QTableWidgetItem()
                item.setData(Qt.ItemDataRole.AccessibleTextRole, tile.caption)
                item.setToolTip(tip(f"{tile.caption or sheet.headers[column]}. Double-click for a closer look."))
                self.setItem(row, column, item)
        self._size()
        self.scrollToTop()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._size()

    def _size(self) -> None:
        width = max(_NARROWEST, min(_WIDEST, self.viewport().width() // max(self.columnCount(), 1)))
        self.horizontalHeader().setDefaultSectionSize(width)
        for row, (stimulus, _) in enumerate(self.sheet.rows):
            high = (width - 8) * min(0.8, max(0.3, stimulus.height / stimulus.width))
            self.setRowHeight(row, int(high) + self.fontMetrics().height() + 14)


class _Pictured(QStyledItemDelegate):
    def __init__(self, view: SheetView):
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        super().paint(painter, option, index)
        tile, metrics = self._view.sheet.rows[index.row()][1][index.column()], self._view.fontMetrics()
        area = QRectF(option.rect).adjusted(4, 5, -4, -4)
        painter.save()
        painter.setPen(self._view.palette().placeholderText().color())
        caption = metrics.elidedText(tile.caption, Qt.TextElideMode.ElideMiddle, int(area.width()))
        painter.drawText(area, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, caption)
        if tile.pixels is not None:
            area.adjust(0, 0, 0, -metrics.height() - 4)
            height, width, _ = tile.pixels.shape
            target = QRectF(
                area.topLeft(), QSizeF(width, height).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            target.moveCenter(area.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(target, picture(tile.pixels))
        painter.restore()
