"""All images side by side with their areas, to see at a glance what was found, missed or mistaken."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QModelIndex, QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QPainter, QShortcut
from PySide6.QtWidgets import QDialog, QListView, QStyle, QStyledItemDelegate

from salengine.data.areas import Area, count_by_name
from salengine.data.images import Stimulus
from salengine.words import counted

from ..state.area_store import SELECT
from ..widgets.context import Context
from ..widgets.forms import choice, refill, select
from ..widgets.overlay import edged, polygon
from ..widgets.parts import STRETCH, Caption, Index, button, column, label, row
from ..widgets.thumbnails import Thumbnails

_PICTURE = QSize(256, 192)
_PADDING = 6
_SHOWN = {"all": "All images", "with": "Images that have it", "without": "Images that lack it"}
_HINT = "Double-click an image to edit its areas. Select those on which the areas are wrong, and remove them."


class ContactSheet(QDialog):
    def __init__(self, context: Context):
        super().__init__(context.window)
        for other in context.window.findChildren(ContactSheet):
            if other is not self:
                other.close()
        self.setWindowTitle("Review areas")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._context, self.store = context, context.session.areas
        self.thumbnails = Thumbnails(context.session.jobs, self, side=2 * _PICTURE.width())
        self.stimuli: list[Stimulus] = []
        self.name, self.shown = choice("Area", {}), choice("Images", _SHOWN)
        self._count = Caption("muted")
        self._model = QStringListModel(self)
        self.list = QListView(viewMode=QListView.ViewMode.IconMode, resizeMode=QListView.ResizeMode.Adjust)
        self.list.setAccessibleName("Images with their areas")
        self.list.setMovement(QListView.Movement.Static)
        self.list.setUniformItemSizes(True)
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setModel(self._model)
        self.list.setItemDelegate(_Tile(self))
        self._remove, self._undo = button("Remove from selected", self.remove), button("Undo", self.store.undo)
        choices = row(label("Area"), self.name, self.shown, self._count, grow=self._count)
        buttons = row(self._remove, self._undo, label(_HINT, "muted"), STRETCH, button("Done", self.accept, "primary"))
        self.setLayout(column(choices, self.list, buttons, margins=16, grow=self.list))
        self.resize(1140, 660)
        self._connect()
        self._follow()

    def areas_on(self, image: str) -> list[Area]:
        """Those of the chosen name, or all."""
        return [area for area in self.store.on(image) if self.name.currentData() in (None, area.name)]

    def remove(self) -> None:
        images = [self.stimuli[index.row()].name for index in self.list.selectedIndexes()]
        self.store.edit(
            {image: tuple(a for a in self.store.on(image) if a not in self.areas_on(image)) for image in images}
        )

    def _connect(self) -> None:
        session = self._context.session
        self.list.activated.connect(self._edit)
        self.list.selectionModel().selectionChanged.connect(self._enable)
        self.thumbnails.loaded.connect(self.list.viewport().update)
        for box in (self.name, self.shown):
            box.activated.connect(lambda _: self._follow())
        QShortcut(Qt.Key.Key_Delete, self.list, self.remove)
        self.store.changed.connect(self._follow)
        session.dataset_changed.connect(self._follow)

    def _follow(self) -> None:
        dataset, chosen = self._context.session.dataset, self.name.currentData()
        everything = dataset.stimuli if dataset else ()
        names = dict.fromkeys(area.name for stimulus in everything for area in self.store.on(stimulus.name))
        refill(self.name, {None: "All areas"} | {name: name for name in names})
        select(self.name, chosen)
        having = {stimulus for stimulus in everything if self.areas_on(stimulus.name)}
        wanted = self.shown.currentData()
        stimuli = [one for one in everything if wanted == "all" or (one in having) == (wanted == "with")]
        if stimuli != self.stimuli:
            self.stimuli = stimuli
            self._model.setStringList([stimulus.name for stimulus in stimuli])
        self._count.setText(f"On {len(having):,} of {counted(len(everything), 'image')}")
        self.list.viewport().update()
        self._enable()

    def _enable(self, *_: object) -> None:
        self._remove.setEnabled(bool(self.list.selectedIndexes()))
        self._undo.setEnabled(bool(self.store.undo_stack))

    def _edit(self, index: QModelIndex) -> None:
        self._context.session.select(self.stimuli[index.row()])
        self._context.show_workspace("Explore")
        self.store.use(SELECT)
        self.accept()


class _Tile(QStyledItemDelegate):
    def __init__(self, sheet: ContactSheet):
        super().__init__(sheet)
        self._sheet = sheet

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return _PICTURE + QSize(2 * _PADDING, 3 * _PADDING + 2 * option.fontMetrics.height())

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        sheet, metrics, palette = self._sheet, option.fontMetrics, option.palette
        stimulus = sheet.stimuli[index.row()]
        areas = sheet.areas_on(stimulus.name)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, palette.highlight())
        painter.translate(option.rect.x() + _PADDING, option.rect.y() + _PADDING)
        lines = (stimulus.name, palette.text()), (count_by_name(areas) or "none", palette.placeholderText())
        for number, (text, brush) in enumerate(lines):
            painter.setPen(brush.color())
            baseline = _PICTURE.height() + _PADDING + number * metrics.height() + metrics.ascent()
            painter.drawText(0, baseline, metrics.elidedText(text, Qt.TextElideMode.ElideRight, _PICTURE.width()))
        scale = min(_PICTURE.width() / stimulus.width, _PICTURE.height() / stimulus.height)
        painter.translate(0, _PICTURE.height() - scale * stimulus.height)
        if (image := sheet.thumbnails.get(stimulus)) is not None:
            painter.drawImage(QRectF(0, 0, scale * stimulus.width, scale * stimulus.height), image)
        for area in areas:
            for pen in edged(sheet.store.colour(area.name), 1.25):
                painter.setPen(pen)
                painter.drawPolygon(polygon(area.outline() * scale))
        painter.restore()
