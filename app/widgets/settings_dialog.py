"""The settings that the window shares with the command line."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from salengine.errors import UserError
from salengine.settings import DEVICES, PRECISIONS, Settings

from .parts import STRETCH, button, column, label, row

_DEVICES = {"auto": "The fastest present", "cuda": "NVIDIA GPU (CUDA)", "mps": "Apple GPU (MPS)", "cpu": "CPU"}
_PRECISIONS = {"auto": "Half precision where it is faster", "float32": "Always full precision"}


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget):
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self.problem = label(role="warning", wrap=True)
        try:
            self._before = Settings.load()
        except UserError as error:
            self._before = Settings()
            self.problem.setText(f"{error} Saving replaces the settings with those shown here.")
        self.folder = QLineEdit(self._before.weights_folder, placeholderText="None: download weights when needed")
        self.device = _choice({name: _DEVICES[name] for name in DEVICES}, self._before.device)
        self.precision = _choice({name: _PRECISIONS[name] for name in PRECISIONS}, self._before.precision)
        self.cache = QSpinBox(suffix=" MB", minimum=0, maximum=10_000_000, singleStep=512)
        self.cache.setValue(self._before.map_cache_mb)
        fields = {"weights_folder": self.folder, "device": self.device, "precision": self.precision}
        for name, field in (fields | {"map_cache_mb": self.cache}).items():
            if os.environ.get(variable := f"SALSTUDIO_{name.upper()}"):
                field.setEnabled(False)
                field.setToolTip(f"The environment variable {variable} sets this.")
        browse = button("Choose…", self._browse)
        browse.setEnabled(self.folder.isEnabled())
        form = QFormLayout(verticalSpacing=12, horizontalSpacing=16)
        form.addRow("Weights folder", row(self.folder, browse))
        form.addRow("", label("Looked in before downloading, for working offline.", "muted"))
        form.addRow("Device", self.device)
        form.addRow("Precision", self.precision)
        form.addRow("Cache of maps", self.cache)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, self.problem, STRETCH, buttons, margins=20))
        self.setMinimumWidth(560)

    def accept(self) -> None:
        text = self.folder.text().strip()
        folder = str(Path(text).expanduser().absolute()) if text else ""
        if folder and not Path(folder).is_dir():
            self.problem.setText(f"{folder} is not a folder.")
            return
        try:
            replace(
                self._before,
                weights_folder=folder,
                device=self.device.currentData(),
                precision=self.precision.currentData(),
                map_cache_mb=self.cache.value(),
            ).save()
        except OSError as error:
            self.problem.setText(f"Cannot save the settings: {error.strerror}.")
        else:
            super().accept()

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Weights folder", self.folder.text()):
            self.folder.setText(folder)


def _choice(titles: dict[str, str], chosen: str) -> QComboBox:
    box = QComboBox()
    for name, title in titles.items():
        box.addItem(title, name)
    box.setCurrentIndex(box.findData(chosen))
    return box
