"""Adapting the present model to the open data."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit

from salengine.models import catalogue
from salengine.models.library import free_title, new_folder
from salengine.progress import Progress

from ..widgets.context import Context
from ..widgets.forms import FormDialog

if TYPE_CHECKING:
    from salengine.training.adapting import Adaptation


class AdaptDialog(FormDialog):
    def __init__(self, context: Context):
        session = context.session
        assert session.dataset
        introduction = (
            f"This refits only the read-out and centre bias of {session.model_title} to the fixations in "
            f"{session.dataset.name}, and checks on held-out images whether that helped. A few dozen images suffice."
        )
        super().__init__(context.window, "Adapt to my data", introduction, "Adapt")
        self._context, self._dataset = context, session.dataset
        self.name = QLineEdit(f"{session.model_title} for {session.dataset.name}")
        self.form.addRow("Name", self.name)

    def start(self) -> None:
        context, dataset, model = self._context, self._dataset, self._context.session.model
        title = free_title(self.name.text())

        def work(progress: Progress) -> tuple[Path, Adaptation]:
            from salengine.training.adapting import adapt

            folder = new_folder(title)
            return folder, adapt(catalogue.load_model(model), dataset, folder, title=title, progress=progress)

        def done(result: tuple[Path, Adaptation]) -> None:
            context.session.library_changed.emit()
            context.session.messages.inform(f"{result[1]} The model is in the list as {title}.")

        context.session.jobs.submit(work, done, title=f"Adapting to {dataset.name}")
