"""The list of thumbnails."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QAbstractListModel, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QListView, QStyle, QStyledItemDelegate

from salengine.data.images import Stimulus
from salengine.figures.numbers import number
from salengine.words import counted

from ..state.session import Session
from ..widgets.parts import Index, tip
from ..widgets.thumbnails import Thumbnails


class _Images(QAbstractListModel):
    stimuli: tuple[Stimulus, ...] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.stimuli)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.stimuli[index.row()].name
        return tip(str(self.stimuli[index.row()].path)) if role == Qt.ItemDataRole.ToolTipRole else None


class ImageList(QListView):
    def __init__(self, session: Session, thumbnails: Thumbnails):
        super().__init__()
        self.session, self.thumbnails = session, thumbnails
        self.images = _Images(self)
        self.setAccessibleName("Images")
        self.setUniformItemSizes(True)
        self.setModel(self.images)
        self.setItemDelegate(_Entry(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.selectionModel().selectionChanged.connect(self._chosen)
        session.dataset_changed.connect(self.filter)
        session.selection_changed.connect(self._follow)
        session.ranking_changed.connect(self.viewport().update)
        thumbnails.loaded.connect(self.viewport().update)

    def filter(self, search: str = "") -> None:
        words = search.casefold().split()
        stimuli = self.session.dataset.stimuli if self.session.dataset else ()
        self.images.beginResetModel()
        self.images.stimuli = tuple(s for s in stimuli if all(word in s.name.casefold() for word in words))
        self.images.endResetModel()
        self._follow()

    def summary(self, stimulus: Stimulus) -> str:
        dataset, ranking = self.session.dataset, self.session.ranking
        if not (dataset and dataset.fixations):
            return f"{stimulus.width} × {stimulus.height}"
        if ranking:
            row = ranking.row_of[stimulus.name]
            return ranking.by_key["note"].text(row) or f"IG {number(ranking.by_key['ig'].values[row], 2)} bit"
        count = len(dataset.fixations.get(stimulus.name, ()))
        return counted(count, "fixation") if count else "No fixations"

    def _chosen(self) -> None:
        for index in self.selectedIndexes():
            self.session.select(self.images.stimuli[index.row()])

    def _follow(self) -> None:
        if self.session.selected in self.images.stimuli:
            self.setCurrentIndex(self.images.index(self.images.stimuli.index(self.session.selected)))
        else:
            self.selectionModel().clear()


class _Entry(QStyledItemDelegate):
    def __init__(self, view: ImageList):
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(120, 60)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        stimulus, palette = self._view.images.stimuli[index.row()], QApplication.palette()
        area = QRectF(option.rect).adjusted(0, 1, -2, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(palette.highlight())
            painter.drawRoundedRect(area, 7, 7)
        self._view.thumbnails.paint(
            painter, QRectF(area.x() + 5, area.y() + 5, 64, 48), stimulus, palette.alternateBase()
        )
        text = area.adjusted(78, 10, -4, -10)
        for line, brush, side in (
            (stimulus.name, palette.text(), Qt.AlignmentFlag.AlignTop),
            (self._view.summary(stimulus), palette.placeholderText(), Qt.AlignmentFlag.AlignBottom),
        ):
            painter.setPen(brush.color())
            painter.drawText(
                text, side, option.fontMetrics.elidedText(line, Qt.TextElideMode.ElideMiddle, int(text.width()))
            )
        painter.restore()
