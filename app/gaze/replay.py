"""Choosing whose scanpath shows, and playing it back."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QSlider

from ..state.layers import PathLayer
from ..state.session import Session
from ..widgets.fields import narrow_choice
from ..widgets.parts import label, row, tool
from ..widgets.theme import icon
from ..widgets.viewer import Viewer
from ..widgets.workspace import CanvasTool

_SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0}


class ReplayBar(CanvasTool):
    """Shows while the scanpaths do."""

    def __init__(self, session: Session, viewers: Sequence[Viewer]):
        super().__init__(session, viewers)
        self.setProperty("role", "stage")
        self._layer: PathLayer | None = None
        self.wanted: str | None = ""
        """The viewer to show on each image that has them, or None for all."""
        self.whose, self.speed = narrow_choice({}), QComboBox()
        self.speed.addItems(list(_SPEEDS))
        self.speed.setCurrentText("1×")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setSingleStep(50)
        self.slider.setPageStep(500)
        for control, name in ((self.whose, "Viewer"), (self.speed, "Speed"), (self.slider, "Time")):
            control.setAccessibleName(name)
        self.play_button, self.clock = tool("play", "Replay (Shift+S)", self.toggle), label(role="muted")
        self.clock.setMinimumWidth(self.fontMetrics().horizontalAdvance("about 00.00 s"))
        self.setLayout(
            row(self.whose, self.play_button, self.slider, self.clock, self.speed, margins=(14, 4), grow=self.slider)
        )
        self._timer, self._ticked = QTimer(self, interval=30), 0.0
        self._timer.timeout.connect(self._advance)
        self.whose.activated.connect(self._choose)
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
        if self._timer.isActive() or not self._layer:
            self._pause()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(self.slider.minimum())
        self._ticked = time.monotonic()
        self._timer.start()
        self.play_button.setIcon(icon("pause"))

    def follow(self) -> None:
        layers = self.session.scene.layers if self.session.scene else ()
        layer = next(
            (one for one in layers if isinstance(one, PathLayer) and self.session.appearance(one).visible), None
        )
        if layer is not self._layer:
            self._layer = layer
            self.whose.clear()
            self.whose.addItem("All viewers", None)
            names = list(dict.fromkeys(path.viewer for path in layer.paths)) if layer else []
            for name in names:
                self.whose.addItem(f"Viewer {name}" if name else "Unnamed", name)
            own = names.index(self.wanted) + 1 if self.wanted in names else min(1, len(names))
            self.whose.setCurrentIndex(0 if self.wanted is None else own)
            self._rewind()
        self.setVisible(layer is not None)

    def hideEvent(self, event: object) -> None:
        self._pause()

    def _choose(self) -> None:
        self.wanted = self.whose.currentData()
        self._rewind()

    def _rewind(self) -> None:
        """To the end, where the whole scanpath shows."""
        self._pause()
        paths = self._layer.of(self.whose.currentData()) if self._layer else []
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
        ms, timing = self.slider.value(), self._layer.timing if self._layer else ""
        self.clock.setText(
            {"recorded": f"{ms / 1000:.2f} s", "summed": f"about {ms / 1000:.2f} s"}.get(timing, "no times")
        )
        for viewer in self.viewers:
            viewer.canvas.replay(self.whose.currentData(), math.inf if ms == self.slider.maximum() else ms)
