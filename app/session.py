"""The state that all workspaces share. They change it through its methods, and follow it through its signals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from salengine.data.dataset import Dataset
from salengine.data.images import Stimulus
from salengine.data.inputs import Inputs
from salengine.models.catalogue import DEFAULT_MODEL, model_title

from .areas.book import AreaBook
from .jobs import Job, Jobs, Lane
from .state import tasks
from .state.layers import Layer, Look
from .state.ranking import Ranking
from .state.scene import Scene
from .study.keeper import Keeper
from .study.material import Material

if TYPE_CHECKING:
    from salengine.evaluation.results import Evaluation

_PATIENCE_MS = 120
"""How long the previous scene stays up before the bare image takes its place. Less would flicker while browsing."""


class Session(QObject):
    dataset_changed = Signal()
    model_changed = Signal()
    library_changed = Signal()
    """One of the user's models was added, renamed or removed."""
    model_removed = Signal(str)
    ranking_changed = Signal()
    selection_changed = Signal()
    beside_changed = Signal()
    scene_changed = Signal()
    looks_changed = Signal()
    failed = Signal(str)
    informed = Signal(str)
    workspace_requested = Signal(str)
    image_clicked = Signal(float, float)
    """x and y on the selected image, from Explore's canvas."""
    box_dragged = Signal(float, float, float, float)
    """Left, top, right and bottom, likewise."""

    def __init__(self, parent: QObject | None = None):
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.areas, self.data, self.study = AreaBook(self), Material(self), Keeper(self)
        self.dataset: Dataset | None = None
        """What passes the filter."""
        self.model = DEFAULT_MODEL
        self.centre_bias: str | None = None
        """One of the model's own, or None for the one that suits the data."""
        self.ranking: Ranking | None = None
        self.scores: tasks.Scores | None = None
        self.runs = 0
        """How often the results were dropped."""
        self.scoring: Job | None = None
        self.selected: Stimulus | None = None
        self.beside: str | None = None
        """The name of the image that Explore shows beside the selected one."""
        self.scene: Scene | None = None
        self.scene_status = ""
        """Why the scene has no map, if it has none."""
        self.looks: dict[str, Look] = {}
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._preview)
        self.jobs.ended.connect(self._announce)
        self.areas.edited.connect(self.study.protect)

    @property
    def evaluation(self) -> Evaluation | None:
        return self.ranking.evaluation if self.ranking else None

    @property
    def model_title(self) -> str:
        return model_title(self.model)

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.data.inputs.paths

    @property
    def annotated(self) -> Dataset | None:
        """The data set with its present areas and tags, which change without `dataset` doing so."""
        return self.data.work.annotate(self.dataset) if self.dataset else None

    def add(self, paths: Sequence[Path], *, alone: bool = False) -> None:
        """Open paths together with those opened so far, or `alone`. If that fails, what was open stays."""
        self.data.add(paths, alone=alone)

    def open_samples(self) -> None:
        self.data.open_samples()

    def clear(self) -> None:
        self.data.clear()

    def set_dataset(self, dataset: Dataset | None, paths: tuple[Path, ...]) -> None:
        """Put a data set in place of all that is open."""
        self.data.begin(Inputs(paths), dataset)

    def show_dataset(self, dataset: Dataset | None, select: str | None = None, *, analysed: bool = False) -> None:
        """For `data` to call. The maps of images that were `analysed` before are not made ahead."""
        stimuli = dataset.stimuli if dataset else ()
        wanted = [s for s in stimuli if s.name == select]
        wanted += [s for s in stimuli if self.selected and s.path == self.selected.path]
        self.dataset, self.selected = dataset, next(iter([*wanted, *stimuli]), None)
        self._compute(ahead=not analysed)
        self.dataset_changed.emit()
        self.selection_changed.emit()

    def set_model(self, name: str) -> None:
        if name != self.model:
            self.model, self.centre_bias = name, None
            self._compute()
            self.model_changed.emit()

    def set_centre_bias(self, name: str | None) -> None:
        if name != self.centre_bias:
            self.centre_bias = name
            self._compute()

    def set_overlays(self, layers: Sequence[Layer]) -> None:
        """Lay further layers over the present scene, in place of the last ones that came this way."""
        if self.scene and (layers or self.scene.overlays):
            own = (layer for layer in self.scene.layers if layer not in self.scene.overlays)
            self._show(replace(self.scene, layers=(*own, *layers), overlays=tuple(layers)), self.scene_status)

    def select(self, stimulus: Stimulus) -> None:
        if stimulus != self.selected:
            self.selected = stimulus
            self._compose()
            self.selection_changed.emit()

    def step(self, offset: int) -> None:
        if self.dataset and self.selected:
            stimuli = self.dataset.stimuli
            self.select(stimuli[(stimuli.index(self.selected) + offset) % len(stimuli)])

    def refresh(self) -> None:
        """Drop every result at once, and compute them again, even those that the study has kept."""
        self._compute(anew=True)

    def look(self, layer: Layer) -> Look:
        return self.looks.get(layer.name, layer.look)

    def set_look(self, layer: Layer, look: Look) -> None:
        self.looks[layer.name] = look
        self.looks_changed.emit()

    def toggle(self, name: str) -> None:
        for layer in self.scene.layers if self.scene else ():
            if layer.name == name:
                self.set_look(layer, replace(self.look(layer), visible=not self.look(layer).visible))

    def _compute(self, *, anew: bool = False, ahead: bool = True) -> None:
        self.ranking = self.scores = self.scoring = None
        self.runs += 1
        self.jobs.cancel("score")
        same = self.scene and self.scene.stimulus == self.selected
        self._show(Scene(self.scene.stimulus, self.scene.photo) if self.scene and same else None, "")
        self._compose()
        if self.dataset and self.dataset.fixations:
            work = partial(tasks.score, self.dataset, self.model, self.centre_bias, self.study.study, anew)
            title = f"Scoring {self.model_title} on {self.dataset.name}"
            self.scoring = self.jobs.submit(
                work, self._scored, title=title, key="score", ended=lambda _: self.ranking_changed.emit()
            )
        elif ahead and self.dataset and len(self.dataset.stimuli) > 1:
            title = f"Running {self.model_title} on {self.dataset.name}"
            self.jobs.submit(partial(tasks.analyse, self.dataset.stimuli, self.model), title=title, key="score")
        self.ranking_changed.emit()

    def _scored(self, scores: tasks.Scores) -> None:
        self.scores, self.ranking = scores, scores.ranking
        self._compose()

    def _compose(self) -> None:
        self.jobs.cancel("preview")
        self.jobs.cancel("scene")
        self._patience.stop()
        if self.dataset and self.selected:
            work = partial(tasks.scene, self.dataset, self.selected, self.model, self.evaluation, self.centre_bias)
            self.jobs.submit(work, self._composed, lane=Lane.ANALYSIS, key="scene", failed=self._not_composed)
            self._patience.start()

    def _composed(self, scene: Scene) -> None:
        self._patience.stop()
        self.jobs.cancel("preview")
        self._show(scene, "")

    def _not_composed(self, reason: str) -> None:
        self._patience.stop()
        self._preview("No map")
        self.failed.emit(reason)

    def _preview(self, status: str = "Analysing…") -> None:
        """Show the image and its fixations while there is no map."""
        if self.dataset and self.selected:
            self._show(self.scene if self.scene and self.scene.stimulus == self.selected else None, status)
            work = partial(tasks.scene, self.dataset, self.selected, None, None, None)
            self.jobs.submit(work, lambda scene: self._show(scene, status), lane=Lane.PREVIEW, key="preview")

    def _show(self, scene: Scene | None, status: str) -> None:
        self.scene, self.scene_status = scene, status
        self.scene_changed.emit()

    def _announce(self, job: Job) -> None:
        if job.title and job.error:
            self.failed.emit(job.error)
