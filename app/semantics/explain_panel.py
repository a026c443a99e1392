"""In Explore: why a place is salient, overlays for any phrase, and the map without some of its causes."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QCompleter, QLineEdit

from salengine.errors import UserError
from salengine.figures.colours import DRAWS, NEUTRAL, REPELS
from salengine.figures.numbers import number

from ..state.jobs import Lane
from ..state.layers import Appearance, Layer, MapLayer
from ..state.session import Session
from ..widgets.bars import Bar, BarList, BarRow
from ..widgets.forms import tick
from ..widgets.parts import button, column, empty, frame, label, row, tip, tool
from ..widgets.workspace import Panel
from . import overlays
from .overlays import Selection
from .patch_strip import PatchStrip, find_patches

if TYPE_CHECKING:
    from salengine.data.regions.region import Box
    from salengine.semantics.explainer import Explainer
    from salengine.semantics.reasons import Reason, Why

_HINT = "Click a place, or drag a box with Shift, to see what raises and lowers attention there."
_BITS = (
    "How likely a fixation is here, against looking anywhere at random. Each bit doubles it. The reasons add up to "
    "the bits: red ones raise attention and blue ones lower it."
)
_REST = {
    "Other meaning": "What the bases give beyond the concepts that are listed. Click to show all of the meaning.",
    "Unexplained": "What the model predicts without a reason that it can name. Click to show or mute it.",
    "Centre bias": "People's habit of looking at the middle, whatever is there. Click to show or mute it.",
    "Rest of the image": "Attention is shared, so whatever draws it elsewhere lowers it here.",
}
_TERMS = {"Other meaning": "meaning", "Unexplained": "unexplained", "Centre bias": "centre bias"}
_UNNAMED = "unnamed"


class ExplainPanel(Panel):
    """Selections last from image to image, for as long as the model does."""

    answers_clicks = True

    def __init__(self, session: Session):
        self.summary = label(_HINT, "muted", wrap=True)
        self.peak = button("Explain the peak", self._ask_peak, "link")
        self.reasons = BarList("Reasons", label_share=0.56)
        self.entry = QLineEdit(placeholderText="Show or mute anything: price tag")
        self.entry.setAccessibleName("Show a phrase, a category, a cue or bases")
        self.entry.setToolTip(
            tip("Any phrase, a category such as social, a cue, unexplained, or bases' numbers: 12, 40.")
        )
        self._names = QStringListModel(self.entry)
        completer = QCompleter(self._names, self.entry, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.entry.setCompleter(completer)
        self._rows = column(spacing=0)
        self.what_if = label(role="muted", wrap=True)
        self.similar = PatchStrip(across=4, height=64)
        self._similar = frame(
            "", column(label("No name is sure here. It looks like:", "muted", wrap=True), self.similar)
        )
        self._similar.hide()
        parts = self.summary, self.reasons, self._similar, self.entry, self._rows, self.what_if
        super().__init__(session, "Why here?", column(*parts), self.peak)
        self.selections: dict[str, Selection] = {}
        self.mutes: dict[str, QCheckBox] = {}
        self.why: Why | None = None
        self._explainer: Explainer | None = None
        self._is_question_new = False
        self._box: Box | None = None
        self._in_use = False
        """Once the user has asked something, each image is recognised ahead of the next question."""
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
        self._box, self._is_question_new = box, True
        self._update()

    def add(self, selection: Selection) -> None:
        """Show its overlay, and offer to mute it."""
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
        text = self.entry.text().strip()
        self.entry.clear()
        if causes := tuple(name.strip().lower() for name in text.split(",") if name.strip()):
            self.add(Selection(f"basis {text}" if causes[0].isdecimal() else text, causes))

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
            box.setToolTip(tip("Show the map as it would be if the model ignored this."))
            box.toggled.connect(lambda: self._update(self._main_layer()))
            title, remove = label(name, wrap=True), tool("close", "Remove", lambda name=name: self.remove(name))  # type: ignore[misc]
            self._rows.addWidget(frame("", row(title, box, remove, grow=title)))

    def _muted(self) -> list[str]:
        return [cause for name, box in self.mutes.items() if box.isChecked() for cause in self.selections[name].causes]

    def _main_layer(self) -> str:
        return overlays.MUTED if self._muted() else overlays.DENSITY

    def _follow(self) -> None:
        scene = self.session.scene
        explainer = scene.explainer if scene else None
        if scene and scene.stimulus != self._stimulus:
            self._stimulus, self._box = scene.stimulus, None
        if explainer is not self._explainer:
            self._explainer = explainer
            names = explainer.names.known() if explainer else []
            if names != self._names.stringList():
                self._names.setStringList(names)
            self._update()
        self.setVisible(explainer is not None)

    def _update(self, show: str = "") -> None:
        """Lay the overlays anew, and make `show` the one visible map."""
        scene, explainer = self.session.scene, self._explainer
        if not (scene and explainer and scene.explainer is explainer):
            return
        causes = [cause for selection in self.selections.values() for cause in selection.causes]
        asked = bool(causes or self._box)
        self._in_use |= asked
        try:
            waiting = self._in_use and not explainer.names.is_prepared(causes)
        except UserError as error:
            self._refuse(error)
            return
        if waiting:
            self._prepare(explainer, causes, show, asked)
        if waiting and asked:
            self.summary.setText("Recognising what the image shows…")
            self.reasons.hide()
            return
        muted = self._muted()
        self.session.set_overlays(overlays.layers(explainer, self.selections.values(), muted, self._box))
        self._tell_why(explainer)
        if self._is_question_new:
            self._is_question_new = False
            self.answered.emit()
        notes = [f"“{cause}” was not found in this image." for cause in causes if not explainer.finds(cause)]
        self._note(" ".join([*notes, self._what_if(explainer, muted)] if muted else notes))
        if show:
            self._show_only(show)

    def _prepare(self, explainer: Explainer, causes: list[str], show: str, asked: bool) -> None:
        """The networks run off the GUI thread. Their first use includes a download, which the jobs panel shows."""
        self.session.jobs.submit(
            lambda progress: explainer.names.prepare(progress, causes),
            lambda _: self._update(show),
            title="Recognising the image" * asked,
            disposable=True,
            lane=Lane.DETAILS,
            key="explain",
            failed=self._refuse,
        )

    def _refuse(self, error: Exception) -> None:
        """Take back the last question, which cannot be answered."""
        self._in_use, self._box = False, None
        if self.selections:
            self.selections.popitem()
            self._list()
        self.summary.setText(_HINT)
        self._note(str(error))

    def _note(self, text: str) -> None:
        self.what_if.setText(text)
        self.what_if.setVisible(bool(text))

    def _show_only(self, name: str) -> None:
        for layer in self.session.scene.layers if self.session.scene else ():
            appearance = self.session.appearance(layer)
            if isinstance(layer, MapLayer) and appearance.visible != (layer.name == name):
                self.session.set_appearance(layer, Appearance(layer.name == name, appearance.opacity))

    def _tell_why(self, explainer: Explainer) -> None:
        self.why = why = explainer.why(self._box, muted=self._muted()) if self._box else None
        self.reasons.setVisible(why is not None)
        self._show_similar(explainer, why.reasons[0] if why and why.reasons else None)
        self.summary.setToolTip(tip(_BITS if why else ""))
        if why is None:
            self.summary.setText(_HINT)
            return
        self.summary.setText(
            f"{number(2**why.total, 2 if why.total < 2 else 1)} × chance, or {number(why.total, 2)} bits, from:"
        )
        rows = list(map(_reason_row, why.reasons))
        for name, bits in why.parts()[len(rows) :]:
            key = Selection(_TERMS[name], (_TERMS[name],)) if name in _TERMS else None
            rows.append(BarRow(name, (Bar(bits, NEUTRAL),), _REST[name], key=key))
        self.reasons.show_rows(rows, whole=True)

    def _show_similar(self, explainer: Explainer, first: Reason | None) -> None:
        unnamed = first is not None and first.name == _UNNAMED
        self._similar.setVisible(unnamed)
        if first and unnamed and self.session.dataset:
            self.similar.show_pictures([], "Looking…")
            work = partial(find_patches, explainer.model, first.bases, self.session.dataset.stimuli)
            self.session.jobs.submit(work, self.similar.show_pictures, lane=Lane.DETAILS, key="similar")

    def _what_if(self, explainer: Explainer, muted: list[str]) -> str:
        session, name, text = self.session, explainer.stimulus.name, "With that muted, "
        if not (session.dataset and (fixations := session.dataset.fixations.get(name))):
            return text + f"{explainer.moved_share(muted):.0%} of the attention goes elsewhere."
        change = explainer.gain_change(muted, fixations)
        result = session.evaluation.models.get(session.model) if session.evaluation else None
        if result and (before := result.per_image.get(name, {}).get("ig")) is not None:
            return text + f"this image's IG goes from {number(before, 2)} to {number(before + change, 2)} bits."
        return text + f"this image's IG changes by {number(change, 2)} bits."


def _reason_row(reason: Reason) -> BarRow:
    if reason.kind == "cue":
        told = "A cue: a property of the place that counts whatever the place shows."
    else:
        activity = "less" if reason.absent else "more"
        told = f"A concept: its bases are {activity} active here than elsewhere in the image."
    # What has no name cannot be found again in another image, except by its bases.
    causes = tuple(map(str, reason.bases)) if reason.name == _UNNAMED else (reason.name,)
    bar = Bar(reason.bits, DRAWS if reason.bits > 0 else REPELS)
    return BarRow(str(reason), (bar,), f"{told} Click to show or mute it.", key=Selection(reason.name, causes))
