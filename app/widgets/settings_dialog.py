"""The settings that the window shares with the command line."""

from __future__ import annotations

import os
from dataclasses import replace

from PySide6.QtWidgets import QSpinBox, QWidget

from salengine.errors import UserError
from salengine.settings import Settings, variable

from .context import Context
from .forms import FormDialog, PathField, choice

_DEVICES = {"auto": "The fastest present", "cuda": "NVIDIA GPU (CUDA)", "mps": "Apple GPU (MPS)", "cpu": "CPU"}
_PRECISIONS = {
    "auto": "The fastest for this computer",
    "float32": "Always full precision",
    "bfloat16": "Always bfloat16 (for checking)",
    "float16": "Always float16 (for checking)",
}
_INTRODUCTION = "The weights folder is looked in before anything is downloaded, for working offline."


def open_settings(context: Context) -> None:
    dialog = SettingsDialog(context.window)
    dialog.accepted.connect(lambda: context.session.messages.dismiss())
    dialog.accepted.connect(lambda: context.session.refresh())
    dialog.open()


class SettingsDialog(FormDialog):
    def __init__(self, parent: QWidget):
        super().__init__(parent, "Settings", _INTRODUCTION, "Save")
        try:
            self._saved, shown = Settings.load(environment=False), Settings.load()
        except UserError as error:
            self._saved = shown = Settings()
            self.problem.setText(f"{error} Saving replaces the settings with those shown here.")
        self.folder = PathField("None: download weights when needed")
        self.folder.text.setText(shown.weights_folder)
        self.device = choice("Device", _DEVICES, shown.device)
        self.precision = choice("Precision", _PRECISIONS, shown.precision)
        self.cache, self.features = map(_megabytes, (shown.map_cache_mb, shown.feature_cache_mb))
        for title, name, field in (
            ("Weights folder", "weights_folder", self.folder),
            ("Device", "device", self.device),
            ("Precision", "precision", self.precision),
            ("Cache of maps", "map_cache_mb", self.cache),
            ("Cache for training", "feature_cache_mb", self.features),
        ):
            self.form.addRow(title, field)
            if os.environ.get(variable(name)):
                field.setEnabled(False)
                field.setToolTip(f"The environment variable {variable(name)} sets this.")

    def start(self) -> None:
        if (folder := self.folder.path) and not folder.is_dir():
            raise UserError(f"{folder} is not a folder.")
        chosen: dict = {
            "weights_folder": str(folder or ""),
            "device": self.device.currentData(),
            "precision": self.precision.currentData(),
            "map_cache_mb": self.cache.value(),
            "feature_cache_mb": self.features.value(),
        }
        replace(self._saved, **{name: one for name, one in chosen.items() if not os.environ.get(variable(name))}).save()


def _megabytes(value: int) -> QSpinBox:
    field = QSpinBox(suffix=" MB", maximum=10_000_000, singleStep=512)
    field.setValue(value)
    return field
