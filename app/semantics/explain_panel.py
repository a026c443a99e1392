"""In Explore: why a place is salient, overlays of bases, and what the map would be without them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QCompleter, QLineEdit

from salengine.errors import UserError
from salengine.figures.colours import DRAWS, NEUTRAL, REPELS
from salengine.figures.numbers import number

from ..state.layers import Appearance, Layer, MapLayer
from ..state.session import Session
from ..widgets.bars import Bar, BarList, BarRow
from ..widgets.forms import tick
from ..widgets.parts import button, column, empty, frame, label, row, tip, tool
from ..widgets.workspace import Panel
from . import overlays
from .overlays import Selection

if TYPE_CHECKING:
    from salengine.data.regions.region import Box
    from salengine.semantics.explaining import Explainer, Why

_HINT = "Click a place, or drag a box with Shift, to see what raises and lowers attention there."
_BITS = (
    "How likely a fixation is here, against looking anywhere at random. Each bit doubles it. The reasons add up to "
    "the bits: red ones raise attention and blue ones lower it."
)
_REST = {
    "Other bases": "All the bases that are not listed above.",
    "Centre bias": "People's habit of looking at the middle, whatever is there.",
    "Rest of the image": "Attention is shared, so whatever draws it elsewhere lowers it here.",
}


class ExplainPanel(Panel):
    """Selections last from image to image, for as long as the model does."""

    answers_clicks = True

    def __init__(self, session: Session):
        self.summary = label(_HINT, "muted", wrap=True)
        self.peak = button("Explain the peak", self._ask_peak, "link")
        self.reasons = BarList("Reasons", label_share=0.47)
        self.entry = QLineEdit(placeholderText="Show a concept or bases")
        self.entry.setAccessibleName("Show a concept, a category or bases")
        self.entry.setToolTip(tip("A concept such as face, a category such as social, or bases' numbers: 12, 40."))
        self._names = QStringListModel(self.entry)
        completer = QCompleter(self._names, self.entry, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.entry.setCompleter(completer)
        self._rows = column(spacing=0)
        self.what_if = label(role="muted", wrap=True)
        parts = self.summary, self.reasons, self.entry, self._rows, self.what_if
        super().__init__(session, "Why here?", column(*parts), self.peak)
        self.selections: dict[str, Selection] = {}
        self.mutes: dict[str, QCheckBox] = {}
        self.why: Why | None = None
        self._explainer: Explainer | None = None
        self._box: Box | None = None
        self._stimulus = session.selected
        self.entry.returnPressed.connect(self._entered)
        completer.activated.connect(self._entered, Qt.ConnectionType.QueuedConnection)
        self.reasons.opened.connect(lambda chosen: self.add(chosen.key) if chosen.key else None)
        # Later, since following lays overlays, which changes the scene again.
        session.scene_changed.connect(lambda: QTimer.singleShot(0, self, self._follow))
        session.model_changed.connect(self._forget)
        session.image_clicked.connect(lambda x, y: self.ask((x, y, x, y)))
        session.box_dragged.connect(lambda *box: self.ask(box))

    def ask(self, box: Box) -> None:
        self._box = box
        self._update()

    def add(self, selection: Selection) -> None:
        """Show the bases' overlay, and offer to mute them."""
        self.selections[selection.name] = selection
        self._list()
        self._update(selection.layer_name)

    def remove(self, name: str) -> None:
        del self.selections[name]
        self._list()
        self._update(self._main_layer())

    def _ask_peak(self) -> None:
        if self._explainer:
            x, y = self._explainer.peak()
            self.ask((x, y, x, y))

    def _entered(self) -> None:
        if not (self._explainer and (text := self.entry.text().strip())):
            return
        try:
            parts = [self._explainer.bases_named(name.strip().lower()) for name in text.split(",") if name.strip()]
        except UserError as error:
            self.what_if.setText(str(error))
            self.what_if.show()
            return
        self.entry.clear()
        if parts:
            self.add(Selection(f"basis {text}" if text[0].isdecimal() else text, tuple(np.concatenate(parts).tolist())))

    def _forget(self) -> None:
        if self.selections:
            self.selections.clear()
            self._list()
            # An overlay may have taken the density's place.
            self.session.set_appearance(Layer(overlays.DENSITY, "", Appearance()), Appearance(True))

    def _list(self) -> None:
        muted = {name for name, box in self.mutes.items() if box.isChecked()}
        empty(self._rows)
        self.mutes = {name: tick("Mute", name in muted) for name in self.selections}
        for name, box in self.mutes.items():
            count = len(set(self.selections[name].bases))
            box.setToolTip(tip(f"What if the model ignored this? Sets the weight of {count} of its bases to 0."))
            box.toggled.connect(lambda: self._update(self._main_layer()))
            title, remove = label(name, wrap=True), tool("close", "Remove", lambda name=name: self.remove(name))  # type: ignore[misc]
            self._rows.addWidget(frame("", row(title, box, remove, grow=title)))

    def _muted(self) -> list[int]:
        return [basis for name, box in self.mutes.items() if box.isChecked() for basis in self.selections[name].bases]

    def _main_layer(self) -> str:
        return overlays.MUTED if self._muted() else overlays.DENSITY

    def _follow(self) -> None:
        scene = self.session.scene
        explainer = scene.explainer if scene else None
        if scene and scene.stimulus != self._stimulus:
            self._stimulus, self._box = scene.stimulus, None
        if explainer is not self._explainer:
            self._explainer = explainer
            names = [] if not (explainer and explainer.alignment) else explainer.alignment.names()
            if names != self._names.stringList():
                self._names.setStringList(names)
            self._update()
        self.setVisible(explainer is not None)

    def _update(self, show: str = "") -> None:
        """Lay the overlays anew, and make `show` the one visible map."""
        scene, explainer = self.session.scene, self._explainer
        if not (scene and explainer and scene.explainer is explainer):
            return
        muted = self._muted()
        self.session.set_overlays(overlays.layers(explainer, self.selections.values(), muted, self._box))
        self._tell_why(explainer)
        self.what_if.setText(self._what_if(explainer, muted) if muted else "")
        self.what_if.setVisible(bool(muted))
        if show:
            self._show_only(show)

    def _show_only(self, name: str) -> None:
        for layer in self.session.scene.layers if self.session.scene else ():
            appearance = self.session.appearance(layer)
            if isinstance(layer, MapLayer) and appearance.visible != (layer.name == name):
                self.session.set_appearance(layer, Appearance(layer.name == name, appearance.opacity))

    def _tell_why(self, explainer: Explainer) -> None:
        self.why = why = explainer.why(self._box, muted=self._muted()) if self._box else None
        self.reasons.setVisible(why is not None)
        self.summary.setToolTip(tip(_BITS if why else ""))
        if why is None:
            self.summary.setText(_HINT)
            return
        self.summary.setText(
            f"{number(2**why.total, 2 if why.total < 2 else 1)} × chance, or {number(why.total, 2)} bits, from:"
        )
        rows = [
            BarRow(
                str(reason),
                (Bar(reason.bits, DRAWS if reason.bits > 0 else REPELS),),
                f"{len(reason.bases)} bases, led by basis {reason.bases[0]}, are {'less' if reason.absent else 'more'} "
                f"active here than elsewhere. They usually respond to {reason.name}. Click to show them.",
                key=Selection(f"{reason.name} bases", reason.bases),
            )
            for reason in why.reasons
        ]
        rows += (BarRow(name, (Bar(bits, NEUTRAL),), _REST[name]) for name, bits in why.parts()[len(rows) :])
        self.reasons.show_rows(rows, whole=True)

    def _what_if(self, explainer: Explainer, muted: list[int]) -> str:
        session, name = self.session, explainer.stimulus.name
        text = f"With {len(set(muted))} bases muted, "
        if not (session.dataset and (fixations := session.dataset.fixations.get(name))):
            return text + f"{explainer.moved_share(muted):.0%} of the attention goes elsewhere."
        change = explainer.gain_change(muted, fixations)
        result = session.evaluation.models.get(session.model) if session.evaluation else None
        if result and (before := result.per_image.get(name, {}).get("ig")) is not None:
            return text + f"this image's IG goes from {number(before, 2)} to {number(before + change, 2)} bits."
        return text + f"this image's IG changes by {number(change, 2)} bits."
