"""Choosing the images and regions that the present model is aligned with."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from salengine.data.dataset import Dataset
from salengine.errors import UserError
from salengine.models import catalogue
from salengine.models.library import free_title, new_folder
from salengine.progress import Progress

from ..widgets.context import Context
from ..widgets.forms import FormDialog, PathField, tick
from ..widgets.parts import STRETCH, column, row

_LABELS = {"faces": "Faces and their parts", "text": "Text", "objects": "Objects (slow)", "colours": "Colours"}
_INTRODUCTION = (
    "Alignment finds which concepts each of the model's bases stands for, from images with labelled regions. A concept "
    "needs at least three images. If you stop it, starting it again with the same choices goes on from there."
)


class AlignDialog(FormDialog):
    def __init__(self, context: Context):
        session = context.session
        super().__init__(context.window, f"Align {session.model_title} with concepts", _INTRODUCTION, "Align")
        self._context = context
        self.name = QLineEdit(f"{session.model_title}, aligned")
        self.images = PathField(f"The open images ({session.dataset.name})" if session.dataset else "")
        self.annotations = PathField("None, or Visual Genome, COCO, LabelMe or masks", files=True)
        self.labels = {kind: tick(title, True) for kind, title in _LABELS.items()}
        self.taught = tick("The concepts that I have taught", True)
        drawn = any(session.areas.by_image.values())
        self.areas = tick("The areas of interest that I have drawn", drawn)
        self.areas.setEnabled(drawn)
        self.form.addRow("Name", self.name)
        self.form.addRow("Images", self.images)
        self.form.addRow("Annotations", column(self.annotations, self.areas))
        self.form.addRow("Model-labelled", column(row(*self.labels.values(), STRETCH, spacing=16), self.taught))

    def start(self) -> None:
        context, session, title = self._context, self._context.session, free_title(self.name.text())
        images = self.images.path or (session.dataset.stimuli if session.dataset else None)
        if not images:
            raise UserError("Choose a folder of images.")
        annotations: list[Path | Dataset] = [path] if (path := self.annotations.path) else []
        if self.areas.isChecked() and session.annotated:
            annotations.append(session.annotated)
        labels = [kind for kind, box in self.labels.items() if box.isChecked()]
        name, taught = session.model, self.taught.isChecked()

        def work(progress: Progress) -> tuple[Path, str]:
            from salengine.semantics.aligning import align
            from salengine.semantics.alignment import with_bases
            from salengine.semantics.concept_examples import own_examples
            from salengine.semantics.probe_set import open_probe_set

            model, _ = with_bases(catalogue.load_model(name))
            source = open_probe_set(images, annotations, labels, own_examples() if taught else {}, progress)
            folder = new_folder(title)
            align(model, source, folder, title=title, progress=progress)
            return folder, str(source.skipped) if source.skipped.total else ""

        def done(result: tuple[Path, str]) -> None:
            session.set_model(result[0].name)
            if session.dataset:
                context.show_workspace("Semantics")
            if result[1]:
                session.messages.inform(result[1])

        context.session.jobs.submit(work, done, title=f"Aligning {session.model_title}")
