"""The File menu's commands for studies, and what the window says of them."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox, QWidget

from salengine.study import recent
from salengine.study.store import study_folder

from .. import exchange
from ..widgets.parts import STRETCH, button, empty, label, row, tip

if TYPE_CHECKING:
    from ..window import Window


def open_study(window: Window) -> None:
    if folder := QFileDialog.getExistingDirectory(window, "Open a study"):
        reopen(window, Path(folder))


def reopen(window: Window, folder: Path) -> None:
    if study_folder(folder):
        window.session.add([folder], alone=True)
    elif folder.exists():
        window.banner.say(
            f"{folder} is not a study.", ("Open it as data", lambda: window.session.add([folder], alone=True))
        )
    else:
        window.banner.say(f"The study {folder} was moved or deleted, or its drive is not connected.")


def save_as(window: Window) -> None:
    name = f"{window.session.dataset.name} study" if window.session.dataset else "Study"
    if folder := exchange.ask_where(window, "Name a new folder for the study", name.replace(".", " "), ""):
        window.banner.hide()
        window.session.study.save_as(folder)


def relink(window: Window) -> None:
    if folder := QFileDialog.getExistingDirectory(window, "Where are the missing images now?"):
        window.session.study.relink(Path(folder))


def may_lose(window: Window, reason: str) -> bool:
    choices = QMessageBox.StandardButton
    text = f"{reason}\n\nLeave it without the latest changes? If you stay, Save study as can keep them elsewhere."
    box = QMessageBox(QMessageBox.Icon.Warning, "Not saved", text, choices.Discard | choices.Cancel, window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(choices.Cancel)
    answer = box.exec()
    box.deleteLater()
    return answer == choices.Discard


def list_recent(window: Window, menu: QMenu) -> None:
    menu.clear()
    folders = recent.recent_studies()
    for folder in folders:
        menu.addAction(f"{folder.name}  –  {folder.parent}".replace("&", "&&"), partial(reopen, window, folder))
    menu.addSeparator()
    menu.addAction("Clear the list", partial(_forget, window)).setEnabled(bool(folders))


def _forget(window: Window) -> None:
    recent.forget(*recent.recent_studies())
    window.session.study.changed.emit()


class RecentStudies(QWidget):
    """The latest few, on the empty window."""

    def __init__(self, window: Window):
        super().__init__()
        self._window = window
        self._row = row()
        self.setLayout(row(STRETCH, self._row, STRETCH))
        window.session.study.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        empty(self._row)
        if folders := recent.recent_studies()[:3]:
            self._row.addWidget(label("Recent studies", "muted"))
        for folder in folders:
            name = self.fontMetrics().elidedText(folder.name, Qt.TextElideMode.ElideMiddle, 130)
            link = button(name.replace("&", "&&"), partial(reopen, self._window, folder), "link")
            link.setToolTip(tip(str(folder)))
            self._row.addWidget(link)
