"""One trial's gaze as recorded and with its viewer's offset corrected, among the other viewers' fixations."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from salengine.data.dataset import Dataset
from salengine.figures.colours import MARKS
from salengine.progress import Progress

from ..state import tasks
from ..state.jobs import Jobs, Lane
from ..state.layers import Appearance, Layer, Line, LineLayer, PointLayer
from ..state.messages import error_text
from ..state.scene import Scene
from ..widgets.bars import Legend
from ..widgets.parts import Caption, column
from ..widgets.viewer import Viewer

RECORDED, CORRECTED, OTHERS = "As recorded", "Offset corrected", "Other viewers"
_COLOURS = {RECORDED: MARKS[5], CORRECTED: MARKS[0], OTHERS: "#c8ccd4"}


@dataclass(frozen=True)
class ShownTrial:
    viewer: str
    image: str
    trial: str
    offset: tuple[float, float] | None
    """The viewer's, where it is known."""


class GazeView(QWidget):
    def __init__(self, jobs: Jobs):
        super().__init__()
        self._jobs = jobs
        self.title, self.viewer, self.legend = Caption("title"), Viewer(), Legend(_COLOURS)
        self.viewer.setMinimumHeight(200)
        self.setLayout(column(self.title, self.viewer, self.legend, spacing=6, grow=self.viewer))

    def show_trial(self, recorded: Dataset, shown: ShownTrial) -> None:
        self.title.setText(f"Viewer {shown.viewer or '(none)'} on {shown.image}")
        self.legend.show_colours({name: c for name, c in _COLOURS.items() if shown.offset or name != CORRECTED})
        work = partial(_scene, recorded, shown)
        self._jobs.submit(
            work, self._show, lane=Lane.PREVIEW, key="trial", failed=lambda e: self._show(None, error_text(e))
        )

    def _show(self, scene: Scene | None, status: str = "") -> None:
        self.viewer.show_scene(scene, lambda layer: layer.appearance, status)


def _scene(recorded: Dataset, shown: ShownTrial, progress: Progress) -> Scene:
    stimulus = next(one for one in recorded.stimuli if one.name == shown.image)
    layers: list[Layer] = []
    if found := recorded.fixations.get(shown.image):
        others = found[found.subject != shown.viewer]
        own = found[(found.subject == shown.viewer) & (found.extra.get("trial", "") == shown.trial)]
        layers.append(PointLayer(OTHERS, "", Appearance(True, 0.6), others.x, others.y, _COLOURS[OTHERS]))
        paths = {RECORDED: np.c_[own.x, own.y]}
        if shown.offset:
            paths[CORRECTED] = paths[RECORDED] - shown.offset
        for name, points in paths.items():
            layers.append(LineLayer(f"{name} path", "", Appearance(True, 0.9), (Line(points, 2, _COLOURS[name]),)))
            layers.append(PointLayer(name, "", Appearance(True, 1), points[:, 0], points[:, 1], _COLOURS[name]))
    return replace(tasks.bare_scene(replace(recorded, fixations={}), stimulus, progress), layers=tuple(layers))
