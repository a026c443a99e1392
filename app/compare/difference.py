"""The selected image under the difference between two conditions."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from salengine.comparison.results import Condition
from salengine.data.dataset import Dataset
from salengine.data.images import Stimulus
from salengine.figures.colours import Colours, lookup_table
from salengine.progress import Progress

from ..state import tasks
from ..state.jobs import Lane
from ..state.layers import Appearance, MapLayer
from ..state.messages import error_text
from ..state.scene import Scene
from ..state.session import Session
from ..widgets.fields import narrow_choice
from ..widgets.parts import column, label, row, tool
from ..widgets.viewer import Viewer

Pair = tuple[Condition, Condition, Colours]

_KEY = "A place has the colour of the condition that prefers what is there."


class DifferenceView(QWidget):
    def __init__(self, session: Session):
        super().__init__()
        self._session = session
        self._pair: Pair | None = None
        self._listed: Dataset | None = None
        self.viewer, self.images = Viewer(), narrow_choice({}, "Image")
        self.viewer.setMinimumHeight(150)
        self.key = label(role="muted", wrap=True)
        steps = (
            tool("up", "Previous image", lambda: session.step(-1)),
            tool("down", "Next image", lambda: session.step(1)),
        )
        self.setLayout(column(row(self.images, *steps, spacing=2), self.viewer, self.key, spacing=6, grow=self.viewer))
        self.images.activated.connect(lambda place: self._listed and session.select(self._listed.stimuli[place]))
        session.selection_changed.connect(self._follow)

    def show_pair(self, pair: Pair | None) -> None:
        self._pair = pair
        self.viewer.show_scene(None, lambda layer: layer.appearance)
        self._follow()

    def showEvent(self, event: object) -> None:
        self._follow()

    def _follow(self) -> None:
        session = self._session
        session.jobs.cancel("difference")
        if not (self.isVisible() and self._pair and session.dataset and session.selected):
            return
        if session.dataset is not self._listed:
            self._listed = session.dataset
            self.images.clear()
            self.images.addItems([stimulus.name for stimulus in session.dataset.stimuli])
        self.images.setCurrentIndex(session.dataset.stimuli.index(session.selected))
        self.key.setText(_KEY)
        work = partial(_scene, session.dataset, session.selected, self._pair)
        session.jobs.submit(work, self._show, lane=Lane.ANALYSIS, key="difference", failed=self._failed)

    def _show(self, scene: Scene) -> None:
        self.viewer.show_scene(scene, lambda layer: layer.appearance)

    def _failed(self, error: Exception) -> None:
        self.viewer.show_scene(None, lambda layer: layer.appearance, "No map")
        self.key.setText(error_text(error))


def _scene(dataset: Dataset, stimulus: Stimulus, pair: Pair, progress: Progress) -> Scene:
    from salengine.comparison.difference_maps import difference_map
    from salengine.figures.overlay import signed_limit

    a, b, colours = pair
    values = difference_map(a, b, stimulus, progress)
    limit, name = signed_limit([values]), f"{a.name} minus {b.name}"
    layer = MapLayer(name, "", Appearance(True, 0.7), values, (-limit, limit), lookup_table(colours), "bits")
    scene = tasks.bare_scene(dataset, stimulus, progress)
    # In grey, so that no colour is the image's own.
    return replace(scene, photo=scene.photo[..., 1:2].repeat(3, 2), layers=(layer,))
