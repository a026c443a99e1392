"""Choosing the images and regions that the present model is aligned with."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QLineEdit

import salengine as sal
from salengine.errors import UserError
from salengine.models.library import free_title, new_folder
from salengine.progress import Progress
from salengine.semantics.concept_examples import own_examples

from ..widgets.context import Context
from ..widgets.forms import FormDialog, PathField, tick
from ..widgets.parts import STRETCH, column, row

_LABELS = {"faces": "Faces and their parts", "text": "Text", "objects": "Objects", "colours": "Colours"}
_INTRODUCTION = (
    "Alignment measures how much each concept draws gaze under this model. It needs no annotations: a few hundred "
    "varied images are enough. If you stop it, starting it again with the same choices goes on from there."
)


class AlignDialog(FormDialog):
    def __init__(self, context: Context):
        session = context.session
        super().__init__(context.window, f"Align {session.model_title} with concepts", _INTRODUCTION, "Align")
        self._context = context
        self.name = QLineEdit(f"{session.model_title}, aligned")
        self.images = PathField(f"The open images ({session.dataset.name})" if session.dataset else "")
        self.annotations = PathField("None, or Visual Genome, COCO, LabelMe or masks", files=True)
        detectors = {kind: tick(title, False) for kind, title in _LABELS.items()}
        self.labels = {"concepts": tick("All the shipped concepts, and any phrase", True), **detectors}
        self.taught = tick("The concepts that I have taught", True)
        drawn = any(session.areas.by_image.values())
        self.areas = tick("The areas of interest that I have drawn", drawn)
        self.areas.setEnabled(drawn)
        self.form.addRow("Name", self.name)
        self.form.addRow("Images", self.images)
        self.form.addRow("Annotations", column(self.annotations, self.areas))
        self.form.addRow("Model-labelled", column(self.labels["concepts"], self.taught))
        self.form.addRow("Detectors' regions", row(*detectors.values(), STRETCH, spacing=16))

    def start(self) -> None:
        context, session, title = self._context, self._context.session, free_title(self.name.text())
        images = self.images.path or session.study
        if images is None:
            raise UserError("Choose a folder of images.")
        regions: list[Path | sal.Study] = [path] if (path := self.annotations.path) else []
        if self.areas.isChecked() and (study := session.study):
            regions.append(study)
        labels = [kind for kind, box in self.labels.items() if box.isChecked()]
        name, taught = session.model, own_examples() if self.taught.isChecked() else None

        def work(progress: Progress) -> tuple[Path, str]:
            folder = new_folder(title)
            skipped = sal.align(
                name, images, folder, regions=regions, labels=labels, taught=taught, title=title, progress=progress
            ).skipped
            return folder, str(skipped) if skipped.total else ""

        def done(result: tuple[Path, str]) -> None:
            session.set_model(result[0].name)
            if session.dataset:
                context.show_workspace("Semantics")
            if result[1]:
                session.messages.inform(result[1])

        context.session.jobs.submit(work, done, title=f"Aligning {session.model_title}")
