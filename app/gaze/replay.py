"""Choosing whose scanpath shows, and playing it back."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QSlider

from ..state.layers import PathLayer, PathSource
from ..state.session import Session
from ..widgets.fields import narrow_choice
from ..widgets.parts import label, row, tool
from ..widgets.theme import icon
from ..widgets.viewer import Viewer
from ..widgets.workspace import CanvasTool

_SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0}


class ReplayBar(CanvasTool):
    """Shows while scanpaths do. Real and simulated viewers play on one clock."""

    def __init__(self, session: Session, viewers: Sequence[Viewer]):
        super().__init__(session, viewers)
        self.setProperty("role", "stage")
        self._layers: dict[PathSource, PathLayer] = {}
        self.wanted: str | None = ""
        """The viewer to show on each image that has them, or None for all."""
        self.whose, self.speed = narrow_choice({}), QComboBox()
        self.simulated = narrow_choice({}, "Simulated viewer")
        self.simulated.setMinimumContentsLength(11)
        self._choices = {PathSource.RECORDED: self.whose, PathSource.SIMULATED: self.simulated}
        self.speed.addItems(list(_SPEEDS))
        self.speed.setCurrentText("1×")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setSingleStep(50)
        self.slider.setPageStep(500)
        for control, name in ((self.whose, "Viewer"), (self.speed, "Speed"), (self.slider, "Time")):
            control.setAccessibleName(name)
        self.play_button, self.clock = tool("play", "Replay (Shift+S)", self.toggle), label(role="muted")
        self.clock.setMinimumWidth(self.fontMetrics().horizontalAdvance("about 00.00 s"))
        controls = self.whose, self.simulated, self.play_button, self.slider, self.clock, self.speed
        self.setLayout(row(*controls, margins=(14, 4), grow=self.slider))
        self._timer, self._ticked = QTimer(self, interval=30), 0.0
        self._timer.timeout.connect(self._advance)
        self.whose.activated.connect(self._choose)
        self.simulated.activated.connect(self._rewind)
        self.slider.valueChanged.connect(self._announce)
        self.slider.sliderPressed.connect(self._pause)
        session.scene_changed.connect(self.follow)
        session.appearance_changed.connect(self.follow)
        self.hide()

    def saved_state(self) -> dict[str, Any]:
        return {"viewer": self.wanted}

    def restore_state(self, state: dict[str, Any]) -> None:
        self.wanted = state.get("viewer", "")

    def play(self) -> None:
        """Show the scanpaths if they are hidden, and start or pause the replay."""
        if not self.isVisible():
            self.session.toggle_layer("Scanpaths")
        self.toggle()

    def toggle(self) -> None:
        if self._timer.isActive() or not self._layers:
            self._pause()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(self.slider.minimum())
        self._ticked = time.monotonic()
        self._timer.start()
        self.play_button.setIcon(icon("pause"))

    def follow(self) -> None:
        layers = self.session.scene.layers if self.session.scene else ()
        shown = [one for one in layers if isinstance(one, PathLayer) and self.session.appearance(one).visible]
        by_source = {layer.source: layer for layer in shown if layer.source in self._choices}
        if by_source != self._layers:
            self._layers = by_source
            self._list(self.whose, by_source.get(PathSource.RECORDED), "viewer", self.wanted)
            wanted = self.simulated.currentData() if self.simulated.count() else ""
            self._list(self.simulated, by_source.get(PathSource.SIMULATED), "simulated viewer", wanted)
            self._rewind()
        self.setVisible(bool(by_source))

    @staticmethod
    def _list(box: QComboBox, layer: PathLayer | None, noun: str, wanted: str | None) -> None:
        box.clear()
        box.setVisible(layer is not None)
        if layer:
            box.addItem(f"All {noun}s", None)
            names = list(dict.fromkeys(path.viewer for path in layer.paths))
            for name in names:
                title = name.capitalize() if layer.source is PathSource.SIMULATED else f"Viewer {name}"
                box.addItem(title if name else "Unnamed", name)
            own = names.index(wanted) + 1 if wanted in names else min(1, len(names))
            box.setCurrentIndex(0 if wanted is None else own)

    def _chosen(self) -> dict[PathLayer, str | None]:
        """The viewer to show of each layer, or None for all."""
        return {layer: self._choices[source].currentData() for source, layer in self._layers.items()}

    def hideEvent(self, event: object) -> None:
        self._pause()

    def _choose(self) -> None:
        self.wanted = self.whose.currentData()
        self._rewind()

    def _rewind(self) -> None:
        """To the end, where the whole scanpath shows."""
        self._pause()
        paths = [path for layer, viewer in self._chosen().items() for path in layer.of(viewer)]
        end = max(((path.onsets_ms + path.durations_ms).max() for path in paths), default=0)
        self.slider.setRange(0, math.ceil(min(max(end, 0), 2**31 - 1)))
        self.slider.setValue(self.slider.maximum())
        self._announce()

    def _advance(self) -> None:
        before, self._ticked = self._ticked, time.monotonic()
        self.slider.setValue(
            self.slider.value() + round((self._ticked - before) * 1000 * _SPEEDS[self.speed.currentText()])
        )
        if self.slider.value() == self.slider.maximum():
            self._pause()

    def _pause(self) -> None:
        self._timer.stop()
        self.play_button.setIcon(icon("play"))

    def _announce(self) -> None:
        ms, timing = self.slider.value(), next((layer.timing for layer in self._layers.values()), "")
        self.clock.setText(
            {"recorded": f"{ms / 1000:.2f} s", "summed": f"about {ms / 1000:.2f} s"}.get(timing, "no times")
        )
        chosen = {layer.name: viewer for layer, viewer in self._chosen().items()}
        for viewer in self.viewers:
            viewer.canvas.replay(chosen, math.inf if ms == self.slider.maximum() else ms)
