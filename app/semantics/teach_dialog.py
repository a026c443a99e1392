"""Teaching a concept by clicking examples and counter-examples."""

from __future__ import annotations

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog

from salengine.data.images import Stimulus
from salengine.errors import UserError
from salengine.figures.colours import SEQUENTIAL, lookup_table
from salengine.progress import Progress
from salengine.semantics.concept_examples import Click, own_examples, own_examples_file, write_examples

from ..state.jobs import Lane
from ..state.layers import Appearance, Layer, MapLayer, PointLayer
from ..state.messages import error_text
from ..state.scene import Scene
from ..widgets.context import Context
from ..widgets.parts import STRETCH, button, column, label, row, tab_bar
from ..widgets.viewer import Viewer

_HELP = (
    "Name a concept and click a few examples of it, on several images. Where the map lights up wrongly, click a "
    "counter-example. Every click is saved. Then align the model, with your taught concepts ticked."
)


class TeachDialog(QDialog):
    """It shows the selected image."""

    def __init__(self, context: Context):
        super().__init__(context.window)
        self.setWindowTitle("Teach a concept")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session = context.session
        self.destroyed.connect(lambda: session.jobs.cancel("teach"))
        self.likeness: MapLayer | None = None
        self._earlier: list[dict[str, list[Click]]] = []
        self.status = label(role="muted", wrap=True)
        self.name = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert, minimumContentsLength=16)
        self.name.setAccessibleName("Concept")
        self.kind = tab_bar("Examples", "Counter-examples")
        self.viewer = Viewer()
        undo, forget = button("Undo", self.undo), button("Forget concept", self.forget)
        browse = button("Previous image", lambda: session.step(-1)), button("Next image", lambda: session.step(1))
        top = row(label("Concept"), self.name, label("Clicks mark"), self.kind, STRETCH, undo, forget)
        bottom = row(self.status, *browse, button("Done", self.close, "primary"), grow=self.status)
        self.setLayout(column(label(_HELP, "muted", wrap=True), top, self.viewer, bottom, margins=16, grow=self.viewer))
        self.resize(940, 660)
        try:
            self._taught = own_examples()
        except UserError as error:
            # Saving would overwrite what may yet be mended.
            self.status.setText(str(error))
            self.name.setEnabled(False)
            return
        self.name.addItems(list(self._taught))
        self.name.setCurrentText("")
        self.name.currentTextChanged.connect(self._learn)
        self.viewer.canvas.clicked.connect(self.click)
        session.scene_changed.connect(self._draw)
        session.selection_changed.connect(self._learn)
        self._learn()

    @property
    def _concept(self) -> str:
        return " ".join(self.name.currentText().lower().split())

    @property
    def _clicks(self) -> list[Click]:
        return self._taught.get(self._concept, [])

    def click(self, x: float, y: float) -> None:
        if not self._concept:
            self.status.setText("Name the concept first.")
            self.name.setFocus()
        elif scene := self._session.scene:
            self._keep([*self._clicks, Click(scene.stimulus.path.absolute(), x, y, self.kind.currentIndex() == 0)])

    def undo(self) -> None:
        if self._earlier:
            self._save(self._earlier.pop())

    def forget(self) -> None:
        if self._concept:
            self._keep([])

    def _keep(self, clicks: list[Click]) -> None:
        self._earlier.append(self._taught)
        self._save({name: kept for name, kept in (self._taught | {self._concept: clicks}).items() if kept})

    def _save(self, taught: dict[str, list[Click]]) -> None:
        self._taught = taught
        self._learn()
        try:
            write_examples(self._taught, own_examples_file())
        except OSError as error:
            self.status.setText(f"Cannot save the clicks: {error.strerror}.")

    def _learn(self) -> None:
        concept, clicks, stimulus = self._concept, self._clicks, self._session.selected
        examples = sum(click.example for click in clicks)
        self.status.setText(f"Examples: {examples}. Counter-examples: {len(clicks) - examples}.")
        self._session.jobs.cancel("teach")
        self._learned(None)

        if examples and stimulus:
            work = partial(_likeness, concept, clicks, stimulus)
            self._session.jobs.submit(work, self._learned, lane=Lane.DETAILS, key="teach", failed=self._failed)

    def _failed(self, error: Exception) -> None:
        self.status.setText(error_text(error))

    def _learned(self, likeness: MapLayer | None) -> None:
        self.likeness = likeness
        self._draw()

    def _draw(self) -> None:
        if not (scene := self._session.scene):
            return
        layers: list[Layer] = [self.likeness] if self.likeness and scene.stimulus == self._session.selected else []
        for example, colour in ((True, "#35e0f0"), (False, "#ff5c5c")):
            here = [
                (c.x, c.y) for c in self._clicks if (c.image, c.example) == (scene.stimulus.path.absolute(), example)
            ]
            if here:
                x, y = np.transpose(here)
                layers.append(PointLayer(colour, "", Appearance(True, 1), x, y, colour))
        self.viewer.show_scene(Scene(scene.stimulus, scene.photo, tuple(layers)), lambda layer: layer.appearance)


def _likeness(concept: str, clicks: list[Click], stimulus: Stimulus, progress: Progress) -> MapLayer:
    from salengine.semantics.teaching import LIKELY, learn

    values = learn(concept, clicks, progress).likeness(stimulus, progress)
    # What stays under the threshold will not be labelled, and must not look as if it were.
    return MapLayer("Likeness", "", Appearance(True), values * (values >= LIKELY), (0, 1), lookup_table(SEQUENTIAL))
