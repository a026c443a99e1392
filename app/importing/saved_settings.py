"""Keeping import settings for next time, by name or in a file."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMenu, QPushButton

from salengine.data.import_settings import ImportSettings, is_settings_name, saved_names
from salengine.errors import UserError

from ..widgets import file_actions
from ..widgets.messages import confirm

_FILES = "Settings (*.json)"


class SavedSettingsButton(QPushButton):
    loaded = Signal(ImportSettings)
    failed = Signal(str)

    def __init__(self, current: Callable[[], ImportSettings]):
        super().__init__("Saved settings", autoDefault=False)
        self._current = current
        menu = QMenu(self)
        menu.aboutToShow.connect(self._fill)
        self.setMenu(menu)

    def load(self, name_or_path: str | Path) -> None:
        try:
            self.loaded.emit(ImportSettings.load(name_or_path))
        except (UserError, OSError) as error:
            self.failed.emit(str(error))

    def save(self, name_or_path: str | Path) -> None:
        try:
            self._current().save(name_or_path)
        except (UserError, OSError) as error:
            self.failed.emit(str(error))

    def _fill(self) -> None:
        menu = self.menu()
        menu.clear()
        for name in saved_names():
            menu.addAction(f"Use “{name}”", partial(self.load, name))
        menu.addSeparator()
        menu.addAction("Save these under a name…", self._save_by_name)
        menu.addAction("Save to a file…", self._save_to_file)
        menu.addAction("Load from a file…", self._load_from_file)

    def _save_by_name(self) -> None:
        name, accepted = QInputDialog.getText(self, "Save the import settings", "Name, such as that of your lab:")
        if not accepted:
            return
        if not is_settings_name(name := name.strip()):
            self.failed.emit("The settings were not saved. A name may have letters, digits, spaces and hyphens.")
        elif name not in saved_names() or confirm(self, "Replace the settings", f"“{name}” exists already.", "Replace"):
            self.save(name)

    def _save_to_file(self) -> None:
        if path := file_actions.ask_save_path(self, "Save the import settings", "import-settings.json", _FILES):
            self.save(path)

    def _load_from_file(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Load import settings", filter=_FILES)[0]:
            self.load(Path(name))
