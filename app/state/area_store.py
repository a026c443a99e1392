"""All areas of interest, with their undo history and their measures."""

from __future__ import annotations

import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from salengine.data.area_measures import Measures, measure_areas
from salengine.data.areas import Area, Areas, colours_by_name
from salengine.data.dataset import Dataset
from salengine.data.images import Stimulus
from salengine.figures.colours import MARKS
from salengine.study.work import Work

from . import tasks
from .jobs import Jobs, Lane
from .scene import Scene
from .signal import Signal

if TYPE_CHECKING:
    from salengine.scanpaths.seen import Seen

SELECT = "select"


@dataclass(frozen=True)
class _Step:
    areas: Areas
    image: str | None
    """The only image that the step changed."""


class AreaStore:
    def __init__(self, jobs: Jobs):
        self.changed = Signal[()]()
        self.edited = Signal[()]()
        """Follows `changed` unless the areas were merely loaded."""
        self.focus_changed = Signal[()]()
        """The tool, the chosen area or whether areas show."""
        self.measured = Signal[()]()
        self.reverted = Signal[str]()
        """An edit of this image was undone or redone."""
        self._jobs = jobs
        self.by_image: Areas = {}
        self.tool = ""
        """`SELECT` or a shape while areas are being edited."""
        self.chosen: tuple[str, int] | None = None
        """An image's name, and an index among its areas."""
        self.visible = True
        self.measures: dict[str, dict[str, Measures]] = {}
        """By image and name, for the images on show."""
        self.seen: dict[str, Mapping[str, Seen]] = {}
        """Likewise: how many viewers will look at each area, and when."""
        self.within_ms: float | None = None
        """The time that viewers have for that, or None for the usual one."""
        self._seen_questions: dict[str, tuple] = {}
        self.undo_stack: list[_Step] = []
        self.redo_stack: list[_Step] = []
        self._colours: dict[str, str] = {}

    def on(self, image: str) -> tuple[Area, ...]:
        return self.by_image.get(image, ())

    def colour(self, name: str) -> str:
        """White for an area that is still being drawn."""
        return self._colours.get(name, "#ffffff")

    def unused_name(self, image: str) -> str:
        return next(name for n in count(1) if (name := f"Area {n}") not in {area.name for area in self.on(image)})

    def load(self, areas: Areas) -> None:
        if areas is not self.by_image:
            self.undo_stack, self.redo_stack, self.tool = [], [], ""
            self._set_areas(areas, None)

    def put(self, image: str, areas: Sequence[Area], chosen: int | None = None) -> None:
        self.edit({image: tuple(areas)}, None if chosen is None else (image, chosen))

    def edit(self, changes: Areas, chosen: tuple[str, int] | None = None) -> None:
        """Give these images these areas, as one step to undo."""
        areas = Work(self.by_image).with_areas(changes).areas
        if areas != self.by_image:
            self.undo_stack.append(_Step(self.by_image, next(iter(changes)) if len(changes) == 1 else None))
            self.redo_stack, self.visible = [], True
            self._set_areas(areas, chosen)
            self.edited.emit()

    def add(self, areas: Areas) -> None:
        """Add these to their images' own, as one step to undo."""
        self.edit({image: (*self.on(image), *new) for image, new in areas.items()})

    def copy(self, source: Stimulus, targets: Sequence[Stimulus]) -> None:
        """Give other images those of an image's areas whose names they lack, scaled by their widths."""
        changes = {}
        for target in targets:
            own, scale = self.on(target.name), target.width / source.width
            lacking = (area for area in self.on(source.name) if area.name not in {one.name for one in own})
            changes[target.name] = (*own, *(area.transformed((scale, scale)) for area in lacking))
        self.edit(changes)

    def delete_chosen(self) -> None:
        if self.chosen:
            image, index = self.chosen
            self.put(image, self.on(image)[:index] + self.on(image)[index + 1 :])

    def undo(self) -> None:
        self._revert(self.undo_stack, self.redo_stack)

    def redo(self) -> None:
        self._revert(self.redo_stack, self.undo_stack)

    def use(self, tool: str) -> None:
        self.tool, self.chosen = tool, self.chosen if tool == SELECT else None
        self.visible |= bool(tool)
        self.focus_changed.emit()

    def choose(self, chosen: tuple[str, int] | None) -> None:
        self.chosen = chosen
        self.use(SELECT if chosen else self.tool)

    def toggle(self) -> None:
        self.visible = not self.visible
        self.use("")

    def measure(self, scene: Scene, dataset: Dataset) -> None:
        image = scene.stimulus.name
        if not (areas := self.on(image)):
            return

        annotated = replace(dataset, areas={image: areas})

        def measured(measures: list[Measures]) -> None:
            self.measures[image] = {one.name: one for one in measures}
            self.measured.emit()

        self._jobs.submit(
            lambda _: measure_areas(annotated, scene.stimulus, scene.density),
            measured,
            lane=Lane.PREVIEW,
            key=f"areas of {image}",
        )
        self._predict_seen(scene, annotated)

    def set_viewing_time(self, within_ms: float | None) -> None:
        self.within_ms = within_ms
        self.changed.emit()

    def _predict_seen(self, scene: Scene, dataset: Dataset) -> None:
        """This simulates viewers, so it is done again only when the answer would change."""
        image, static_map = scene.stimulus.name, scene.static_map
        # A weak reference lets go of the maps of images that are no longer shown.
        question = static_map and weakref.ref(static_map), self.on(image), self.within_ms
        if question == self._seen_questions.get(image):
            return
        self._seen_questions[image] = question
        self.seen.pop(image, None)
        self._jobs.cancel(key := f"seen on {image}")

        def predicted(seen: Mapping[str, Seen]) -> None:
            self.seen[image] = seen
            self.measured.emit()

        if static_map:
            work = partial(tasks.predict_seen, static_map, dataset, self.within_ms)
            self._jobs.submit(work, predicted, lane=Lane.DETAILS, key=key)

    def _revert(self, origin: list[_Step], destination: list[_Step]) -> None:
        if not origin:
            return
        step = origin.pop()
        destination.append(_Step(self.by_image, step.image))
        self.visible = True
        self._set_areas(step.areas, None)
        self.edited.emit()
        if step.image:
            self.reverted.emit(step.image)

    def _set_areas(self, areas: Areas, chosen: tuple[str, int] | None) -> None:
        self.by_image, self.chosen = areas, chosen
        self._colours = colours_by_name(areas, MARKS)
        self.changed.emit()
        self.focus_changed.emit()
