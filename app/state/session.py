"""The state that all workspaces share. They change it through its methods, and follow it through its signals."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import salengine as sal
from salengine.comparison.comparison import Comparison
from salengine.data.dataset import Dataset
from salengine.data.images import Stimulus
from salengine.models.catalogue import DEFAULT_MODEL, model_title

from . import tasks
from .area_store import AreaStore
from .autosave import Autosave, Snapshot
from .event_loop import EventLoop
from .jobs import Job, Jobs, Lane
from .layers import Appearance, Layer
from .leaderboard import LeaderboardState, MainScores
from .messages import Messages
from .open_data import OpenData
from .opener import Opener
from .ranking import Ranking
from .scene import Scene
from .signal import Signal

if TYPE_CHECKING:
    from salengine.evaluation.results import Evaluation

_PREVIEW_DELAY_MS = 120
"""How long the previous scene stays up before the bare image takes its place. Less would flicker while browsing."""


class Session:
    """Holds the model, the selected image and the results, and wires its parts together. No part knows the session."""

    def __init__(
        self, loop: EventLoop, window_state: Callable[[], dict[str, Any]], confirm_loss: Callable[[str], bool]
    ):
        """`window_state` gives JSON values for a study to keep. For `confirm_loss`, see `Autosave`."""
        self.dataset_changed = Signal[()]()
        self.model_changed = Signal[()]()
        self.library_changed = Signal[()]()
        """One of the user's models was added, renamed or removed."""
        self.ranking_changed = Signal[()]()
        self.comparison_changed = Signal[()]()
        self.selection_changed = Signal[()]()
        self.beside_changed = Signal[()]()
        self.scene_changed = Signal[()]()
        self.appearance_changed = Signal[()]()
        self.image_clicked = Signal[float, float]()
        """x and y on the selected image, from Explore's canvas."""
        self.click_taker: Callable[[float, float], None] | None = None
        """While there is one, it gets those clicks in place of the signal."""
        self.box_dragged = Signal[float, float, float, float]()
        """Left, top, right and bottom, likewise."""

        self.jobs = Jobs(loop)
        self.messages = Messages()
        self.areas = AreaStore(self.jobs)
        self.data = OpenData(self.jobs, self.messages, self.areas)
        self.autosave = Autosave(loop, self.jobs, self.messages, self._snapshot, confirm_loss)
        self.opener = Opener(self.jobs, self.messages, self.data, self.autosave)
        self.leaderboard = LeaderboardState(self.jobs)

        self.dataset: Dataset | None = None
        """What passes the filter."""
        self.model = DEFAULT_MODEL
        self.centre_bias: str | None = None
        """One of the model's own, or None for the one that suits the data."""
        self.ranking: Ranking | None = None
        self.scoring: Job | None = None
        self.runs = 0
        """How often the results were dropped."""
        self.comparison: Comparison | None = None
        self.selected: Stimulus | None = None
        self.beside: str | None = None
        """The name of the image that Explore shows beside the selected one."""
        self.scene: Scene | None = None
        self.scene_status = ""
        """Why the scene has no map, if it has none."""
        self.appearances: dict[str, Appearance] = {}
        """By the layer's name, where the user has changed it."""
        self._scored_study: sal.Study | None = None
        self._window_state = window_state
        self._opening_study = False
        self._preview_timer = loop.timer(_PREVIEW_DELAY_MS, self._preview)

        self.jobs.ended.connect(self._announce_failure)
        self.areas.edited.connect(self.autosave.save_edits)
        self.areas.reverted.connect(self._reveal)
        self.data.edited.connect(self.autosave.save_edits)
        self.data.filtered.connect(self._show_dataset)
        self.opener.study_opening.connect(self._restore_view)
        self.library_changed.connect(self.leaderboard.update)

    @property
    def evaluation(self) -> Evaluation | None:
        return self.ranking.evaluation if self.ranking else None

    @property
    def model_title(self) -> str:
        return model_title(self.model)

    @property
    def annotated(self) -> Dataset | None:
        """The data set with its present areas and tags, which change without `dataset` doing so."""
        return self.data.work.annotate(self.dataset) if self.dataset else None

    @property
    def study(self) -> sal.Study | None:
        """What is shown, with the verbs of the public API. It is a copy, so a job can use it while the user goes on."""
        return self._study_of(self.annotated)

    def set_model(self, name: str) -> None:
        if name != self.model:
            self.model, self.centre_bias = name, None
            self._recompute()
            self.model_changed.emit()

    def set_centre_bias(self, name: str | None) -> None:
        if name != self.centre_bias:
            self.centre_bias = name
            self._recompute()

    def set_comparison(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        self.comparison_changed.emit()

    def set_overlays(self, layers: Sequence[Layer], owner: str = "") -> None:
        """Lay further layers over the present scene, in place of the last ones of the same owner."""
        if self.scene and (layers or self.scene.overlays.get(owner)):
            self._show_scene(self.scene.with_overlays(layers, owner), self.scene_status)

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
        self._recompute(anew=True)

    def appearance(self, layer: Layer) -> Appearance:
        return self.appearances.get(layer.name, layer.appearance)

    def set_appearance(self, layer: Layer, appearance: Appearance) -> None:
        self.appearances[layer.name] = appearance
        self.appearance_changed.emit()

    def toggle_layer(self, name: str) -> None:
        for layer in self.scene.layers if self.scene else ():
            if layer.name == name:
                before = self.appearance(layer)
                self.set_appearance(layer, replace(before, visible=not before.visible))

    def _study_of(self, selected: Dataset | None) -> sal.Study | None:
        if not (selected and self.data.source):
            return None
        return sal.Study(self.data.source, self.data.work, saved=self.autosave.study, selected=selected)

    def _show_dataset(self, dataset: Dataset | None, select: str | None) -> None:
        stimuli = dataset.stimuli if dataset else ()
        named = [stimulus for stimulus in stimuli if stimulus.name == select]
        same = [stimulus for stimulus in stimuli if self.selected and stimulus.path == self.selected.path]
        self.dataset = dataset
        self.selected = next(iter([*named, *same, *stimuli]), None)
        self.areas.measures.clear()
        # A study's maps were made when it was last open.
        self._recompute(prefetch=not self._opening_study)
        self._opening_study = False
        self.dataset_changed.emit()
        self.selection_changed.emit()

    def _reveal(self, image: str) -> None:
        """Select the image whose areas have changed, unless it is in view already."""
        if self.dataset and image != self.beside:
            for stimulus in self.dataset.stimuli:
                if stimulus.name == image:
                    self.select(stimulus)

    def _recompute(self, *, anew: bool = False, prefetch: bool = True) -> None:
        self.ranking = self.scoring = None
        self.runs += 1
        self._scored_study = self._study_of(self.dataset)
        self.jobs.cancel("score")
        if self.scene and self.scene.stimulus == self.selected:
            self._show_scene(Scene(self.scene.stimulus, self.scene.photo))
        else:
            self._show_scene(None)
        self._compose()
        if self._scored_study and self.dataset and self.dataset.fixations:
            work = partial(tasks.score, self._scored_study, self.model, centre_bias=self.centre_bias, anew=anew)
            title = f"Scoring {self.model_title} on {self.dataset.name}"
            self.scoring = self.jobs.submit(
                work, self._scored, title=title, key="score", disposable=True, ended=lambda _: self._announce_ranking()
            )
        elif prefetch and self.dataset and len(self.dataset.stimuli) > 1:
            title = f"Running {self.model_title} on {self.dataset.name}"
            prefetching = partial(tasks.prefetch_maps, self.dataset.stimuli, self.model)
            self.jobs.submit(prefetching, title=title, key="score", disposable=True)
        self._announce_ranking()

    def _scored(self, ranking: Ranking) -> None:
        self.ranking = ranking
        self._compose()

    def _announce_ranking(self) -> None:
        self.leaderboard.follow(MainScores(self._scored_study, self.model, self.centre_bias, self.ranking, self.runs))
        self.ranking_changed.emit()

    def _compose(self) -> None:
        self.jobs.cancel("preview")
        self.jobs.cancel("scene")
        self._preview_timer.stop()
        if self.dataset and self.selected:
            work = partial(tasks.scene, self.dataset, self.selected, self.model, self.evaluation, self.centre_bias)
            self.jobs.submit(work, self._composed, lane=Lane.ANALYSIS, key="scene", failed=self._not_composed)
            self._preview_timer.start()

    def _composed(self, scene: Scene) -> None:
        self._preview_timer.stop()
        self.jobs.cancel("preview")
        self._show_scene(scene)

    def _not_composed(self, error: Exception) -> None:
        self._preview_timer.stop()
        self._preview("No map")
        self.messages.fail(error)

    def _preview(self, status: str = "Analysing…") -> None:
        """Show the image and its fixations while there is no map."""
        if self.dataset and self.selected:
            self._show_scene(self.scene if self.scene and self.scene.stimulus == self.selected else None, status)
            work = partial(tasks.bare_scene, self.dataset, self.selected)
            self.jobs.submit(work, lambda scene: self._show_scene(scene, status), lane=Lane.PREVIEW, key="preview")

    def _show_scene(self, scene: Scene | None, status: str = "") -> None:
        self.scene, self.scene_status = scene, status
        self.scene_changed.emit()

    def _announce_failure(self, job: Job) -> None:
        if job.title and job.exception:
            self.messages.fail(job.exception)

    def _snapshot(self) -> Snapshot | None:
        if not (self.data.source and self.dataset):
            return None
        view = {
            "model": self.model,
            "centre_bias": self.centre_bias,
            "selected": self.selected.name if self.selected else None,
            "layers": {name: [one.visible, one.opacity] for name, one in self.appearances.items()},
            **self._window_state(),
        }
        scores = tuple(filter(None, (self.evaluation, self.leaderboard.evaluation)))
        return Snapshot(self.data.source, replace(self.data.work, view=view), scores)

    def _restore_view(self, view: Mapping[str, Any]) -> None:
        """This comes before the study's data set is shown, so that no other model is run on it first."""
        self._show_dataset(None, None)
        self._opening_study = bool(view)
        with tolerating_damaged_view():
            self.set_model(str(view.get("model") or self.model))
            self.centre_bias = view.get("centre_bias")
            self.appearances = {
                name: Appearance(bool(visible), float(opacity))
                for name, (visible, opacity) in view.get("layers", {}).items()
            }
            self.appearance_changed.emit()


@contextmanager
def tolerating_damaged_view() -> Iterator[None]:
    """A saved view that cannot be restored is no reason to withhold the data."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError):
        logging.getLogger(__name__).exception("Part of a study's view could not be restored")
