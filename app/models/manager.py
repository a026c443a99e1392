"""Listing, importing, exporting, renaming and removing the user's models."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QListWidget, QMessageBox

from salengine.models import library
from salengine.models.catalogue import DEFAULT_MODEL

from ..state.jobs import Job, Lane
from ..widgets.context import Context
from ..widgets.parts import STRETCH, button, column, frame, label, row
from .monitor import TrainingMonitor
from .request import TrainingRequest
from .train_dialog import TrainDialog


class ModelManager(QDialog):
    def __init__(self, context: Context):
        super().__init__(context.window)
        self.setWindowTitle("Your models")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._context = context
        self._models: list[library.Installed] = []
        self.list = QListWidget()
        self.list.setSpacing(3)
        self.list.setAccessibleName("Your models")
        self.list.currentRowChanged.connect(self._describe)
        self.details, self.problem = label(wrap=True), label(role="warning", wrap=True)
        self.use, self.resume = button("Use", self._use, "primary"), button("Resume…", self._resume, "primary")
        self._for_whole = button("Rename…", self._ask_title), button("Export…", self._ask_export)
        self._remove = button("Remove…", self._ask_remove)
        cards = row(
            frame("card", column(self.list, margins=8)), frame("card", column(self.details, STRETCH, margins=14))
        )
        cards.setStretch(0, 2)
        cards.setStretch(1, 3)
        buttons = button("Import…", self._ask_import), STRETCH, *self._for_whole, self._remove, self.resume, self.use
        footer = row(*buttons, button("Close", self.close))
        self.setLayout(column(cards, self.problem, footer, margins=16, grow=cards))
        self.resize(820, 420)
        self._refresh()

    @property
    def current(self) -> library.Installed:
        return self._models[self.list.currentRow()]

    def import_from(self, folder: Path) -> None:
        self._change(lambda: library.import_model(folder))

    def export_to(self, folder: Path) -> None:
        name = self.current.name
        self._change(lambda: library.export_model(name, folder / name))

    def rename(self, title: str) -> None:
        name = self.current.name
        self._change(lambda: library.rename_model(name, title))

    def remove(self) -> None:
        name, session = self.current.name, self._context.session
        if session.model == name:
            session.set_model(DEFAULT_MODEL)
        session.leaderboard.remove(name)
        self._change(lambda: library.remove_model(name))

    def _change(self, change: Callable[[], object]) -> None:
        def ended(job: Job) -> None:
            self._context.session.library_changed.emit()
            # The dialog may have been closed meanwhile.
            for manager in self._context.window.findChildren(ModelManager):
                manager.problem.setText(job.error)
                manager._refresh()

        self._context.session.jobs.submit(lambda _: change(), lane=Lane.FILES, ended=ended)

    def _refresh(self) -> None:
        place, self._models = self.list.currentRow(), library.installed_models()
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems(list(map(_title, self._models)))
        self.list.setCurrentRow(min(max(place, 0), len(self._models) - 1))
        self.list.blockSignals(False)
        self._describe()

    def _describe(self) -> None:
        model = self.current if self._models else None
        card = model.card if model else None
        idle = not any(monitor.job.active for monitor in self._context.window.findChildren(TrainingMonitor))
        for action in (self.use, *self._for_whole):
            action.setEnabled(card is not None)
        self._remove.setEnabled(bool(card or (model and idle)))
        self.resume.setVisible(bool(model and not card and idle and TrainingRequest.load(model.folder)))
        self.use.setVisible(self.resume.isHidden())
        if model is None:
            self.details.setText("You have no models of your own yet. Train, adapt or align one, or import a folder.")
        else:
            about = [card.summary(), card.results()] if card else [model.problem]
            self.details.setText("\n\n".join(filter(None, [*about, f"On the command line: --model {model.name}"])))

    def _use(self) -> None:
        self._context.session.set_model(self.current.name)
        self.close()

    def _resume(self) -> None:
        TrainDialog(self._context, self.current.folder, TrainingRequest.load(self.current.folder)).open()
        self.close()

    def _ask_import(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Import a model's folder"):
            self.import_from(Path(folder))

    def _ask_export(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Where to put the model's folder"):
            self.export_to(Path(folder))

    def _ask_title(self) -> None:
        title, accepted = QInputDialog.getText(self, "Rename", "Name", text=self.list.currentItem().text())
        if accepted:
            self.rename(title)

    def _ask_remove(self) -> None:
        answers = QMessageBox.StandardButton
        question = QMessageBox(QMessageBox.Icon.Warning, "Remove the model", "", answers.Yes | answers.Cancel, self)
        question.setTextFormat(Qt.TextFormat.PlainText)
        question.setText(f"Delete {self.list.currentItem().text()} from this computer? This cannot be undone.")
        question.setDefaultButton(answers.Cancel)
        if question.exec() == answers.Yes:
            self.remove()


def _title(model: library.Installed) -> str:
    if model.card:
        return model.card.title
    return f"{request.title} (unfinished)" if (request := TrainingRequest.load(model.folder)) else model.name
