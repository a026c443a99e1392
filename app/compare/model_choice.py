"""The part of the setup in which models are chosen to be compared."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

import salengine as sal
from salengine.errors import UserError
from salengine.models.factorized.folder import read_card
from salengine.progress import Progress

from ..state.session import Session
from ..widgets.check_list import CheckList
from ..widgets.forms import PathField
from ..widgets.parts import button, column, label
from .candidates import Candidate, candidates
from .fields import titled


class ModelChoice(QWidget):
    def __init__(self, session: Session):
        super().__init__()
        self._session = session
        self.folders: list[Path] = []
        """Of models that the user has added."""
        self._candidates: dict[str, Candidate] = {}
        self.list = CheckList("Models")
        self.unaligned = label(role="warning", wrap=True)
        self.align = QCheckBox("Align all on the open images")
        self.regions = PathField("Model-labelled", files=True)
        self.regions.text.setMinimumWidth(60)
        self._annotations = titled("Annotations", self.regions)
        models = titled("Models", self.list, button("Add a folder…", self._browse), self.unaligned, self.align)
        self.setLayout(column(models, self._annotations, spacing=10))
        for signal in (self.list.itemChanged, self.align.toggled):
            signal.connect(self._arrange)
        session.model_changed.connect(self._list)

    def showEvent(self, event: object) -> None:
        self._list()

    def request(self, study: sal.Study) -> Callable[[Progress], sal.Comparison]:
        chosen = [self._candidates[name] for name in self.list.ticked()]
        if len(chosen) < 2:
            raise UserError("Tick at least two models. Train more from the Model menu, or add a folder.")
        if not self.align.isChecked() and (unaligned := [one.title for one in chosen if not one.aligned]):
            raise UserError(f"Not aligned yet: {', '.join(unaligned)}. Tick “{self.align.text()}”.")
        models = {one.title: one.name for one in chosen}
        align_on, regions = study if self.align.isChecked() else None, [path] if (path := self.regions.path) else []
        return lambda progress: sal.compare_models(models, align_on=align_on, regions=regions, progress=progress)

    def add_folder(self, folder: Path) -> None:
        read_card(folder)
        self.folders.append(folder)
        self._list(str(folder))

    def _list(self, added: str = "") -> None:
        if not (self.isVisible() or added):
            return
        ticked, self._candidates = {*self.list.ticked(), added}, candidates(self.folders)
        titles = {
            name: one.title if one.aligned else f"{one.title} (not aligned)" for name, one in self._candidates.items()
        }
        self.list.offer(titles, ticked)
        self._arrange()

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Add a model's folder"):
            try:
                self.add_folder(Path(folder))
            except UserError as error:
                self._session.messages.fail(error)

    def _arrange(self) -> None:
        waiting = sum(not self._candidates[name].aligned for name in self.list.ticked())
        self.unaligned.setText(f"{waiting} of these must be aligned with concepts first.")
        self.unaligned.setVisible(waiting > 0 and not self.align.isChecked())
        self._annotations.setVisible(self.align.isChecked())
