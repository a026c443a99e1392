"""Excluding viewers, trials and images, and taking them back."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QWidget

from salengine.data.cleaning import exclusion_for
from salengine.data.exclusions import NO_REASON
from salengine.data.names import natural
from salengine.errors import UserError

from ..state.open_data import OpenData
from ..widgets.forms import choice
from ..widgets.parts import STRETCH, button, column, label, row

_INTRODUCTION = (
    "What you exclude is left out of every analysis, whatever the filter, and a report's methods give the reasons. "
    "Its data stay in the study. Choose both a viewer and an image to exclude one trial."
)


class ExclusionsDialog(QDialog):
    def __init__(self, data: OpenData, parent: QWidget):
        super().__init__(parent)
        self.setWindowTitle("Exclusions")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        assert data.imported
        self._data, self._imported = data, data.imported
        viewers = sorted(self._imported.viewers, key=natural)
        self.viewer = choice("Viewer", {None: "All viewers"} | {name: name for name in viewers})
        self.image = choice("Image", {None: "All images"} | {s.name: s.name for s in self._imported.stimuli})
        self.viewer.setMaximumWidth(200)
        self.image.setMaximumWidth(200)
        self.reason = QLineEdit(placeholderText="Reason, such as poor calibration", maxLength=200)
        self.reason.setAccessibleName("Reason")
        self.problem = label(role="warning", wrap=True)
        self.list = QListWidget()
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setAccessibleName("Exclusions")
        exclude = button("Exclude", self.exclude, "primary")
        exclude.setDefault(True)
        self._readmit = button("Take back", self.readmit)
        self.list.itemSelectionChanged.connect(lambda: self._readmit.setEnabled(bool(self.list.selectedItems())))
        entry = row(self.viewer, self.image, self.reason, exclude, grow=self.reason)
        buttons = row(self._readmit, STRETCH, button("Close", self.accept))
        parts = label(_INTRODUCTION, "muted", wrap=True), entry, self.problem, self.list, buttons
        self.setLayout(column(*parts, margins=20, spacing=12, grow=self.list))
        self.resize(720, 400)
        self._show()

    def exclude(self) -> None:
        viewer, image = self.viewer.currentData(), self.image.currentData()
        try:
            self._data.exclude(exclusion_for(self._imported, viewer, image, reason=self.reason.text()))
        except UserError as error:
            self._show(str(error))
        else:
            self._show()

    def readmit(self) -> None:
        exclusions = self._data.work.exclusions
        self._data.readmit(*(exclusions[index.row()] for index in self.list.selectedIndexes()))
        self._show()

    def _show(self, problem: str = "") -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self.list.clear()
        for one in self._data.work.exclusions:
            text = f"{one}: {one.reason or NO_REASON}"
            self.list.addItem(text[0].upper() + text[1:])
        self._readmit.setEnabled(False)
