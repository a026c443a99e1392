"""The inspector's panels. Each takes the session, and hides itself while it has nothing to say."""

from __future__ import annotations

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QLabel, QLineEdit, QSlider, QWidget

from salengine.data.names import split_tags
from salengine.words import counted

from ..state.layers import Appearance, Layer
from ..state.session import Session
from ..widgets.fields import narrow_choice
from ..widgets.messages import bulleted
from ..widgets.parts import STRETCH, column, empty, frame, grid, label, row, tip
from ..widgets.workspace import Panel

_VIEWPORTS = {
    "auto": "Screen by screen, if it is long",
    "desktop": "Screens of a desktop",
    "phone": "Screens of a phone",
    "off": "As one view",
}


class LayerRow(QWidget):
    def __init__(self, session: Session, layer: Layer):
        super().__init__()
        self._session = session
        self.check = QCheckBox(layer.name.replace("&", "&&"))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(5, 100)
        self.slider.setSingleStep(5)
        self.slider.setToolTip("Opacity")
        self.slider.setAccessibleName(f"Opacity of {layer.name}")
        self.slider.setFixedWidth(84)
        self.setLayout(row(self.check, self.slider, grow=self.check))
        self.stand_for(layer)
        self.check.clicked.connect(self._changed)
        self.slider.valueChanged.connect(self._changed)
        session.appearance_changed.connect(self._follow)

    def stand_for(self, layer: Layer) -> None:
        # Only the heading is held, so that a hidden row keeps no map alive.
        self._layer = Layer(layer.name, layer.explanation, layer.appearance)
        self.check.setToolTip(tip(layer.explanation))
        self._follow()

    def _changed(self) -> None:
        self._session.set_appearance(self._layer, Appearance(self.check.isChecked(), self.slider.value() / 100))

    def _follow(self) -> None:
        appearance = self._session.appearance(self._layer)
        self.check.setChecked(appearance.visible)
        self.slider.setEnabled(appearance.visible)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(appearance.opacity * 100))


class LayersPanel(Panel):
    def __init__(self, session: Session):
        self._list = column(spacing=7)
        super().__init__(session, "Layers", self._list)
        self.rows: dict[str, LayerRow] = {}
        self._made: dict[str, LayerRow] = {}
        session.scene_changed.connect(self._follow)

    def _follow(self) -> None:
        layers = self.session.scene.layers if self.session.scene else ()
        if [layer.name for layer in layers] != list(self.rows):
            # The same layers come and go with each image, so their rows are kept.
            for name in self.rows.keys() - {layer.name for layer in layers}:
                self.rows[name].hide()
            self.rows = {layer.name: self._made.get(layer.name) or LayerRow(self.session, layer) for layer in layers}
            self._made |= self.rows
            for place, one in enumerate(self.rows.values()):
                self._list.insertWidget(place, one)
                one.show()
        for layer in layers:
            self.rows[layer.name].stand_for(layer)
        self.setVisible(bool(layers))


class ViewportPanel(Panel):
    """Shown for any image that a viewport could cut."""

    def __init__(self, session: Session):
        self.choice = narrow_choice(_VIEWPORTS, "Viewport")
        self.summary = label(role="muted", wrap=True)
        super().__init__(session, "Long pages", column(self.choice, self.summary))
        self.choice.activated.connect(lambda _: session.data.set_viewport(self.choice.currentData()))
        session.selection_changed.connect(self._follow)
        session.scene_changed.connect(self._follow)

    def _follow(self) -> None:
        stimulus, scene, viewport = self.session.selected, self.session.scene, self.session.data.work.viewport
        count = len(scene.static_map.prediction.screens) if scene and scene.static_map else 0
        is_tall = stimulus is not None and stimulus.height > stimulus.width
        self.setVisible(stimulus is not None and (count > 1 or is_tall or viewport != "auto"))
        if self.choice.findData(viewport) < 0:
            self.choice.addItem(viewport, viewport)
        self.choice.setCurrentIndex(self.choice.findData(viewport))
        by_screen = f"{count} screens. Figures are for people who have the screen before them."
        self.summary.setText(by_screen if count > 1 else "Predicted as one view.")


class ScoresPanel(Panel):
    def __init__(self, session: Session):
        self._grid = grid(20, 6)
        self.summary, self.warning = label(role="muted", wrap=True), label(role="warning", wrap=True)
        super().__init__(session, "Scores", column(self.summary, self.warning, self._grid))
        self.values: dict[str, QLabel] = {}
        session.selection_changed.connect(self._follow)
        session.ranking_changed.connect(self._follow)

    def _follow(self) -> None:
        dataset, stimulus, ranking = self.session.dataset, self.session.selected, self.session.ranking
        self.setVisible(stimulus is not None)
        if not (dataset and stimulus):
            return
        count = len(dataset.fixations.get(stimulus.name, ()))
        summary, warning, scored = counted(count, "fixation"), "", False
        if not dataset.fixations:
            summary = "Drop a fixation file to score the map against real gaze."
        elif not count:
            summary = "This image has no fixations, so it has no scores."
        elif not ranking:
            summary += "  ·  scoring…" if self.session.scoring and self.session.scoring.active else "  ·  not scored"
        else:
            result, index = ranking.evaluation.models[self.session.model], ranking.row_of[stimulus.name]
            warning = result.failed.get(stimulus.name, "")
            if stimulus.name in result.trained_on:
                warning = "The model was trained on this image, so these scores flatter it."
            if scored := stimulus.name in result.per_image:
                summary += f"  ·  rank {ranking.by_key['rank'].text(index)} of {len(result.per_image):,}"
                for metric in ranking.metrics:
                    self._value(metric.title, metric.explanation).setText(metric.text(index))
        if not scored:
            empty(self._grid)
            self.values.clear()
        self.summary.setText(summary)
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))

    def _value(self, title: str, explanation: str) -> QLabel:
        if title not in self.values:
            value = label()
            cell = frame("", row(label(title, "muted"), STRETCH, value))
            cell.setToolTip(tip(explanation))
            self._grid.addWidget(cell, *divmod(len(self.values), 2))
            self.values[title] = value
        return self.values[title]


class TagsPanel(Panel):
    def __init__(self, session: Session):
        self.field = QLineEdit(placeholderText="Words to filter by, between commas")
        self.field.setAccessibleName("The image's tags")
        self.field.setAcceptDrops(False)
        super().__init__(session, "Tags", column(self.field))
        self._image = ""
        self.field.editingFinished.connect(self._keep)
        session.selection_changed.connect(self._follow)

    def _keep(self) -> None:
        if self.field.isModified() and self.session.dataset:
            self.field.setModified(False)
            self.session.data.set_tags(self._image, split_tags(self.field.text()))

    def _follow(self) -> None:
        self._keep()
        data, self._image = self.session.data, self.session.selected.name if self.session.selected else ""
        imported = data.imported.tags.get(self._image, ()) if data.imported else ()
        self.field.setText(", ".join(data.work.tags.get(self._image, imported)))
        self.setVisible(bool(data.imported and len(data.imported.stimuli) > 1))


class NotesPanel(Panel):
    def __init__(self, session: Session):
        self.text = label(role="muted", wrap=True)
        super().__init__(session, "Notes on the data", column(self.text))
        session.dataset_changed.connect(self._follow)

    def _follow(self) -> None:
        self.text.setText(bulleted(self.session.dataset.notes() if self.session.dataset else []))
        self.setVisible(bool(self.text.text()))
