"""The folders and files that are imported."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QListWidget, QListWidgetItem, QMenu, QPushButton, QWidget

from salengine.data.import_settings import ImportSettings
from salengine.data.inputs import Inputs

from ..widgets.parts import STRETCH, button, column, label, row, tip

DATA, GAZE, JOIN = "data", "gaze", "join"


class SourceList(QWidget):
    changed = Signal()

    def __init__(self, inputs: Inputs):
        super().__init__()
        self._kinds: dict[Path, str] = {}
        self.list = QListWidget()
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setAccessibleName("Sources")
        self.list.setProperty("role", "boxed")
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumHeight(60)
        self.only_added = QCheckBox("Ignore the fixations in the image folders")
        self.only_added.setChecked(bool(inputs.fixations))
        self.only_added.toggled.connect(self.changed)
        add, menu = QPushButton("Add", autoDefault=False), QMenu(self)
        menu.addAction("Fixation files…", lambda: self._ask_files("Add fixation files", GAZE))
        menu.addAction("A folder of fixation files…", lambda: self._ask_folder("Add a folder of fixation files", GAZE))
        menu.addAction("Images…", lambda: self._ask_files("Add images", DATA))
        menu.addAction("A folder of images…", lambda: self._ask_folder("Add a folder of images", DATA))
        menu.addAction("A table of viewers or images…", lambda: self._ask_files("Add columns from a table", JOIN))
        add.setMenu(menu)
        add.setProperty("role", "chip")
        head = row(label("SOURCES", "heading"), STRETCH, button("Remove", self.remove, "link"), add)
        self.setLayout(column(head, self.list, self.only_added, spacing=6, grow=self.list))
        self.add(inputs.paths, DATA)
        self.add(inputs.fixations, GAZE)

    @property
    def joins(self) -> tuple[str, ...]:
        return tuple(map(str, self._of(JOIN)))

    def inputs(self, settings: ImportSettings) -> Inputs:
        data, gaze = self._of(DATA), self._of(GAZE)
        if self.only_added.isChecked():
            tables = tuple(path for path in data if Inputs.is_table(path))
            return Inputs(tuple(path for path in data if path not in tables), (*tables, *gaze), settings)
        return Inputs((*data, *gaze), (), settings)

    def add(self, paths: Sequence[Path], kind: str) -> None:
        self._kinds |= dict.fromkeys(paths, kind)
        self.list.clear()
        for path, its_kind in self._kinds.items():
            remark = "  (missing)" if not path.exists() else "  (adds columns)" * (its_kind == JOIN)
            QListWidgetItem(path.name + "/" * path.is_dir() + remark, self.list).setToolTip(tip(str(path)))
        self.changed.emit()

    def remove(self) -> None:
        paths = list(self._kinds)
        for index in self.list.selectedIndexes():
            del self._kinds[paths[index.row()]]
        self.add((), DATA)

    def _of(self, kind: str) -> tuple[Path, ...]:
        return tuple(path for path, its_kind in self._kinds.items() if its_kind == kind)

    def _ask_files(self, title: str, kind: str) -> None:
        self.add([Path(name) for name in QFileDialog.getOpenFileNames(self, title)[0]], kind)

    def _ask_folder(self, title: str, kind: str) -> None:
        if folder := QFileDialog.getExistingDirectory(self, title):
            # Otherwise its pictures, such as fixation maps, would count as stimuli.
            self.only_added.setChecked(self.only_added.isChecked() or kind == GAZE)
            self.add([Path(folder)], kind)
