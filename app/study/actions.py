"""The File menu's commands for studies, and what the window says of them."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox, QWidget

from salengine.study import recent
from salengine.study.store import study_folder

from ..state.messages import Remedy
from ..widgets import file_actions
from ..widgets.context import Context
from ..widgets.parts import STRETCH, button, empty, label, row, tip


def open_study(context: Context) -> None:
    if folder := QFileDialog.getExistingDirectory(context.window, "Open a study"):
        reopen(context, Path(folder))


def reopen(context: Context, folder: Path) -> None:
    if study_folder(folder):
        context.session.opener.add([folder], alone=True)
    elif folder.exists():
        context.session.messages.warn(
            f"{folder} is not a study.",
            Remedy("Open it as data", lambda: context.session.opener.add([folder], alone=True)),
        )
    else:
        context.session.messages.warn(f"The study {folder} was moved or deleted, or its drive is not connected.")


def save_as(context: Context) -> None:
    name = f"{context.session.dataset.name} study" if context.session.dataset else "Study"
    if folder := file_actions.ask_save_path(
        context.window, "Name a new folder for the study", name.replace(".", " "), ""
    ):
        context.session.messages.dismiss()
        context.session.autosave.save_as(folder)


def relink(context: Context) -> None:
    if folder := QFileDialog.getExistingDirectory(context.window, "Where are the missing images now?"):
        context.session.opener.relink(Path(folder))


def confirm_loss(parent: QWidget, reason: str) -> bool:
    choices = QMessageBox.StandardButton
    text = f"{reason}\n\nLeave it without the latest changes? If you stay, Save study as can keep them elsewhere."
    box = QMessageBox(QMessageBox.Icon.Warning, "Not saved", text, choices.Discard | choices.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(choices.Cancel)
    answer = box.exec()
    box.deleteLater()
    return answer == choices.Discard


def list_recent(context: Context, menu: QMenu) -> None:
    menu.clear()
    folders = recent.recent_studies()
    for folder in folders:
        menu.addAction(f"{folder.name}  –  {folder.parent}".replace("&", "&&"), partial(reopen, context, folder))
    menu.addSeparator()
    menu.addAction("Clear the list", partial(_forget, context)).setEnabled(bool(folders))


def _forget(context: Context) -> None:
    recent.forget(*recent.recent_studies())
    context.session.autosave.changed.emit()


class RecentStudies(QWidget):
    """The latest few, on the empty window."""

    def __init__(self, context: Context):
        super().__init__()
        self._context = context
        self._row = row()
        self.setLayout(row(STRETCH, self._row, STRETCH))
        context.session.autosave.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        empty(self._row)
        if folders := recent.recent_studies()[:3]:
            self._row.addWidget(label("Recent studies", "muted"))
        for folder in folders:
            name = self.fontMetrics().elidedText(folder.name, Qt.TextElideMode.ElideMiddle, 130)
            link = button(name.replace("&", "&&"), partial(reopen, self._context, folder), "link")
            link.setToolTip(tip(str(folder)))
            self._row.addWidget(link)
