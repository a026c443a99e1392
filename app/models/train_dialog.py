"""Choosing what to train, on which data and for how long."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QListWidget, QSpinBox

from salengine.errors import UserError
from salengine.models.library import free_title, new_folder
from salengine.training.recipe import OBJECTIVES, PRESETS

from ..state.jobs import Job, Lane
from ..widgets.context import Context
from ..widgets.forms import FormDialog, choice, refill
from ..widgets.parts import STRETCH, button, column, frame, row
from .monitor import TrainingMonitor
from .request import TrainingRequest

_ARCHITECTURES = {
    "dinov2": "DINOv2: the most accurate, and the quickest to train",
    "dinet": "DINet on ResNet-50, as in Chen et al.",
    "salicon": "SALICON on ResNet-50, as in Chen et al.",
    "transalnet": "TranSalNet on ResNet-50, as in Chen et al.",
}
_INTRODUCTION = (
    "A data set with a split.csv is learned from its train images and checked on val. Otherwise a tenth of its images "
    "is held out. With only a few dozen images, adapt a trained model instead."
)


class TrainDialog(FormDialog):
    """Given a stopped run's `folder` and `request`, it resumes that run."""

    def __init__(self, context: Context, folder: Path | None = None, request: TrainingRequest | None = None):
        super().__init__(context.window, "Train a model", _INTRODUCTION, "Resume" if folder else "Train")
        self._context, self._folder = context, folder
        study = context.session.study
        self._study = study if study and study.dataset.fixations else None
        self._open_data = self._study.dataset.name if self._study else ""
        self._request = request = request or TrainingRequest(open_data=self._open_data)
        self.name = QLineEdit(request.title)
        self.use_open = QCheckBox(f"The open data set ({request.open_data or 'none'})".replace("&", "&&"))
        self.use_open.setChecked(bool(request.open_data))
        self.use_open.setEnabled(bool(request.open_data))
        self.folders = QListWidget()
        self.folders.setAccessibleName("Further data sets")
        self.folders.setFixedHeight(60)
        self.folders.addItems(request.folders)
        self.architecture = choice("Architecture", _ARCHITECTURES, request.architecture)
        self.preset = choice("Preset", _presets({}), request.preset)
        self.objective = choice("Objective", {None: "The architecture's usual one", **OBJECTIVES}, request.objective)
        self.seed = QSpinBox(maximum=2**31 - 1, value=request.seed)
        self.factorized = QCheckBox("Factorized head, so that the model can be explained")
        self.factorized.setChecked(request.factorized)
        self.stages = QCheckBox("Keep the frozen and one-epoch stages")
        self.stages.setChecked(request.keep_stages)
        editing = column(button("Add a folder…", self._browse), button("Remove", self._remove), STRETCH, spacing=4)
        self.form.addRow("Name", self.name)
        self.form.addRow(
            "Learn from", column(self.use_open, row(frame("card", column(self.folders, margins=4)), editing))
        )
        for field in (self.architecture, self.preset, self.objective):
            self.form.addRow(field.accessibleName(), field)
        self.form.addRow("Seed", self.seed)
        self.form.addRow("", column(self.factorized, self.stages))
        self.use_open.toggled.connect(self._estimate)
        self.architecture.currentIndexChanged.connect(self._estimate)
        self.destroyed.connect(lambda: context.session.jobs.cancel("estimate"))
        self._estimate()

    def request(self) -> TrainingRequest:
        return TrainingRequest(
            self.name.text().strip(),
            self._request.open_data * self.use_open.isChecked(),
            tuple(self.folders.item(place).text() for place in range(self.folders.count())),
            self.architecture.currentData(),
            self.preset.currentData(),
            self.objective.currentData(),
            self.seed.value(),
            self.factorized.isChecked(),
            self.stages.isChecked() and self.stages.isEnabled(),
        )

    def start(self) -> None:
        request = replace(self.request(), title=free_title(self.name.text()))
        if not (request.open_data or request.folders):
            raise UserError("Add a folder that holds images and their fixations.")
        if request.open_data and request.open_data != self._open_data:
            raise UserError(f"This run learned from {request.open_data}. Open that first, and then resume.")
        folder = self._folder or new_folder(request.title)
        TrainingMonitor(self._context, request.title, folder, partial(request.train, self._study, folder)).show()

    def add_folder(self, folder: Path) -> None:
        self.folders.addItem(str(folder))
        self._estimate()

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Add a data set"):
            self.add_folder(Path(folder))

    def _remove(self) -> None:
        self.folders.takeItem(self.folders.currentRow())
        self._estimate()

    def _estimate(self) -> None:
        def ended(job: Job) -> None:
            if not job.cancelled:
                self.problem.setText(job.error)

        self.stages.setEnabled(self.architecture.currentData() != "dinov2")
        refill(self.preset, _presets({}))
        work = partial(self.request().estimates, self._study)
        self._context.session.jobs.submit(
            work, lambda times: refill(self.preset, _presets(times)), lane=Lane.DETAILS, key="estimate", ended=ended
        )


def _presets(times: dict[str, str]) -> dict[str, str]:
    return {
        name: f"{name.capitalize()}: {summary[0].lower()}{summary[1:]}" + (f" ({times[name]} here)" if times else "")
        for name, summary in PRESETS.items()
    }
