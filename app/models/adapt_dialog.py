"""Adapting the present model to the open data."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit

from salengine.models import catalogue
from salengine.models.library import free_title, new_folder
from salengine.progress import Progress

from ..widgets.forms import FormDialog

if TYPE_CHECKING:
    from salengine.training.adapting import Adaptation

    from ..window import Window


class AdaptDialog(FormDialog):
    def __init__(self, window: Window):
        session = window.session
        assert session.dataset
        introduction = (
            f"This refits only the read-out and centre bias of {session.model_title} to the fixations in "
            f"{session.dataset.name}, and checks on held-out images whether that helped. A few dozen images suffice."
        )
        super().__init__(window, "Adapt to my data", introduction, "Adapt")
        self._window, self._dataset = window, session.dataset
        self.name = QLineEdit(f"{session.model_title} for {session.dataset.name}")
        self.form.addRow("Name", self.name)

    def start(self) -> None:
        window, dataset, model = self._window, self._dataset, self._window.session.model
        title = free_title(self.name.text())

        def work(progress: Progress) -> tuple[Path, Adaptation]:
            from salengine.training.adapting import adapt

            folder = new_folder(title)
            return folder, adapt(catalogue.load_model(model), dataset, folder, title=title, progress=progress)

        def done(result: tuple[Path, Adaptation]) -> None:
            window.session.library_changed.emit()
            window.session.informed.emit(f"{result[1]} The model is in the list as {title}.")

        window.session.jobs.submit(work, done, title=f"Adapting to {dataset.name}")
