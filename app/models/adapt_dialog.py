"""Adapting the present model to the open data."""

from __future__ import annotations

from PySide6.QtWidgets import QLineEdit

from salengine.models.library import free_title, new_folder
from salengine.progress import Progress
from salengine.training.results import Adaptation

from ..widgets.context import Context
from ..widgets.forms import FormDialog


class AdaptDialog(FormDialog):
    def __init__(self, context: Context):
        session = context.session
        assert session.dataset and session.study
        introduction = (
            f"This refits only the weights and centre bias of {session.model_title} to the fixations in "
            f"{session.dataset.name}, and checks on held-out images whether that helped. A few dozen images suffice."
        )
        super().__init__(context.window, "Adapt to my data", introduction, "Adapt")
        self._session, self._study = session, session.study
        self.name = QLineEdit(f"{session.model_title} for {session.dataset.name}")
        self.form.addRow("Name", self.name)

    def start(self) -> None:
        session, study, model = self._session, self._study, self._session.model
        title = free_title(self.name.text())

        def work(progress: Progress) -> Adaptation:
            return study.adapt(new_folder(title), model, title=title, progress=progress)

        def done(result: Adaptation) -> None:
            session.library_changed.emit()
            session.messages.inform(f"{result} The model is in the list as {title}.")

        session.jobs.submit(work, done, title=f"Adapting to {study.dataset.name}")
