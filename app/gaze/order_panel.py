"""Choosing the viewing time, showing simulated viewers, and clicking a path to see where the eyes go next."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QScrollArea, QSpinBox

import salengine as sal
from salengine.figures.colours import DRAWS, REPELS
from salengine.progress import Progress

from ..state.jobs import Lane
from ..state.layers import Layer, PathLayer
from ..state.session import Session
from ..widgets.bars import Bar, BarList, BarRow
from ..widgets.forms import choice, select
from ..widgets.parts import STRETCH, button, column, frame, label, row, tip
from ..widgets.workspace import Panel
from . import order_layers

if TYPE_CHECKING:
    from salengine.scanpaths.next_fixation import NextFixation

_SPANS = {0: "Usual", 500: "First 0.5 s", 1000: "First 1 s", 3000: "First 3 s", 5000: "First 5 s"}
_SPAN_MEANING = (
    "The time that the map, the areas' share of viewers and the simulated viewers are for. "
    "The usual time is 3 s for a photograph and 5 s for a page."
)
_JOB = "order and time"
_REVEAL_DELAY_MS = 50


@dataclass(frozen=True, eq=False)
class _Answer:
    """What was computed for one static map."""

    static_map: sal.SaliencyMap
    layers: list[Layer]
    following: NextFixation | None


class OrderPanel(Panel):
    """The time and the simulated viewers last from image to image. A clicked path belongs to its image."""

    def __init__(self, session: Session):
        self.span = choice("Viewing time", _SPANS)
        self.span.setToolTip(tip(_SPAN_MEANING))
        self.simulated = QCheckBox("Simulated viewers")
        self.seed = QSpinBox(prefix="seed ", maximum=9999)
        self.seed.setEnabled(False)
        self.seed.setKeyboardTracking(False)
        self.seed.setFixedWidth(self.seed.fontMetrics().horizontalAdvance("seed 9999") + 20)
        self.seed.setAccessibleName("Seed of the simulated viewers")
        self.clicking = QCheckBox("Click a path")
        self.clicking.setToolTip(tip("Each click on the image is a fixation, and the map shows where the next falls."))
        self.back, self.clear = button("Back", self._step_back, "link"), button("Clear", self._clear, "link")
        self.summary = label(role="muted", wrap=True)
        self.cues = BarList("The parts of the next fixation's map", label_share=0.36)
        self._path_parts = frame("", column(self.summary, self.cues))
        content = column(
            row(label("Viewing time"), self.span, grow=self.span),
            row(self.simulated, self.seed, spacing=2, grow=self.simulated),
            row(self.clicking, STRETCH, self.back, self.clear),
            self._path_parts,
        )
        super().__init__(session, "Order and time", content)
        self.path: list[tuple[float, float]] = []
        self._static_map: sal.SaliencyMap | None = None
        self._answer: _Answer | None = None
        self._cue: str | None = None
        """The part whose own map is shown."""
        self.span.currentIndexChanged.connect(self._choose_span)
        self.simulated.toggled.connect(self.seed.setEnabled)
        for signal in (self.simulated.toggled, self.seed.valueChanged):
            signal.connect(self._ask)
        self.clicking.toggled.connect(self._switch_clicking)
        self.cues.opened.connect(self._choose_cue)
        # Later, since following lays overlays, which changes the scene again.
        session.scene_changed.connect(lambda: QTimer.singleShot(0, self, self._follow))
        session.beside_changed.connect(self._ask)
        session.selection_changed.connect(self.path.clear)
        self._switch_clicking()

    def saved_state(self) -> dict[str, Any]:
        return {"span_ms": self.span.currentData(), "simulated": self.simulated.isChecked(), "seed": self.seed.value()}

    def restore_state(self, state: dict[str, Any]) -> None:
        select(self.span, state.get("span_ms", 0))
        self.seed.setValue(int(state.get("seed", 0)))
        self.simulated.setChecked(bool(state.get("simulated")))

    def _follow(self) -> None:
        static_map = self.session.scene.static_map if self.session.scene else None
        self.setVisible(static_map is not None)
        if static_map is not self._static_map:
            self._static_map = static_map
            self._ask()

    def _choose_span(self) -> None:
        self.session.areas.set_viewing_time(self.span.currentData() or None)
        self._ask()

    def _switch_clicking(self) -> None:
        is_on = self.clicking.isChecked()
        # As the first panel that answers clicks, it keeps the inspector from scrolling to another.
        self.answers_clicks = is_on
        self.session.click_taker = self._add if is_on else None
        if is_on:
            self.session.areas.use("")
        for part in (self.back, self.clear, self._path_parts):
            part.setVisible(is_on)
        self._cue = None
        self._clear()

    def _add(self, x: float, y: float) -> None:
        self.path.append((x, y))
        self._ask()

    def _step_back(self) -> None:
        del self.path[-1:]
        self._ask()

    def _clear(self) -> None:
        self.path.clear()
        self._ask()

    def _choose_cue(self, chosen: BarRow) -> None:
        self._cue = None if chosen.key == self._cue else chosen.key
        self._show()

    def _ask(self) -> None:
        self.session.jobs.cancel(_JOB)
        for one in (self.back, self.clear):
            one.setEnabled(bool(self.path))
        # Two images side by side share one colour scale, so both must show the same kind of map.
        within_ms = self.span.currentData() or None
        is_alone = self.session.beside is None
        seed = self.seed.value() if self.simulated.isChecked() else None
        path = list(self.path) if self.clicking.isChecked() else None
        if self._static_map and is_alone and (within_ms or seed is not None or path is not None):
            work = partial(_work_out, self._static_map, within_ms, seed, path)
            failed = self.session.messages.fail
            self.session.jobs.submit(work, self._answered, lane=Lane.DETAILS, key=_JOB, failed=failed)
        else:
            self._answered(None)

    def _answered(self, answer: _Answer | None) -> None:
        self._answer = answer
        self._show()

    def _show(self) -> None:
        scene, answer = self.session.scene, self._answer
        if not (scene and answer and answer.static_map is scene.static_map):
            self.session.set_overlays((), _JOB)
            self.summary.setText("Close the second image to click a path." if self.session.beside else "")
            self.cues.show_rows([], whole=True)
            return
        shown = list(answer.layers)
        if any(isinstance(one, PathLayer) and one.timing != "recorded" for one in (scene.bare or scene).layers):
            shown = [order_layers.on_summed_clock(one) if isinstance(one, PathLayer) else one for one in shown]
        if answer.following:
            shown += [order_layers.next_layer(answer.following, self._cue), order_layers.clicked_layer(self.path)]
            self._list_cues(answer.following)
        self.session.set_overlays(shown, _JOB)

    def _list_cues(self, following: NextFixation) -> None:
        x, y = following.peak
        which = "next" if self.path else "first"
        self.summary.setText(
            f"The {which} fixation is most likely at x {x}, y {y}, for these reasons in bits. Click one to see its map."
        )
        rows = [
            BarRow(name, (Bar(bits, DRAWS if bits > 0 else REPELS),), following.meaning(name), key=name)
            for name, bits in following.why(x, y).items()
        ]
        self.cues.show_rows(rows, whole=True)
        if self._cue:
            self.cues.choose(self._cue)
        QTimer.singleShot(_REVEAL_DELAY_MS, self, self._reveal)

    def _reveal(self) -> None:
        """Below a few areas, the reasons would be out of sight."""
        for area in self.window().findChildren(QScrollArea):
            if area.isAncestorOf(self):
                area.ensureWidgetVisible(self, 0, 0)


def _work_out(
    static_map: sal.SaliencyMap,
    within_ms: float | None,
    seed: int | None,
    path: list[tuple[float, float]] | None,
    progress: Progress,
) -> _Answer:
    """No `seed` means no simulated viewers, and no `path` no next fixation."""
    found: list[Layer] = []
    if within_ms and path is None:
        found.append(order_layers.time_layer(static_map, within_ms, progress))
    if seed is not None:
        found.append(order_layers.simulated_layer(static_map, within_ms, seed, progress))
    return _Answer(static_map, found, None if path is None else sal.next_fixation(static_map, path, progress=progress))
