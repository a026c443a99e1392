"""The part of the setup that says what is measured: areas, concepts, or whole retrained models."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from salengine.comparison.question import AUTO, CORRECT, DEFAULT_MEASURES, KEEP, Question, Retraining
from salengine.data.trial_measures import MEASURES
from salengine.errors import UserError
from salengine.models.factorized.architecture import ARCHITECTURES
from salengine.training.recipe import PRESETS

from ..state.session import Session
from ..widgets.check_list import CheckList
from ..widgets.fields import narrow_choice
from ..widgets.forms import PathField, select
from ..widgets.parts import column, frame, label, row, tip
from .fields import fit_height, text_field, titled

AREAS, CONCEPTS, SCAN, RETRAIN = "areas", "concepts", "scan", "retrain"
_KINDS = {
    AREAS: "My areas of interest",
    CONCEPTS: "Concepts that I name",
    SCAN: "All concepts in the images",
    RETRAIN: "A model trained for each",
}
_HINTS = {
    AREAS: "There are no areas yet. Find or draw some from the Areas menu.",
    CONCEPTS: "Separate them by commas.",
    SCAN: "This explores. Areas of interest, from the Areas menu, give a stronger test.",
    RETRAIN: "As Chen et al. do. It takes minutes to hours, and tests nothing.",
}
_OFFSETS = {AUTO: "Correct where needed", CORRECT: "Always correct", KEEP: "Leave as they are"}


class OutcomeChoice(QWidget):
    def __init__(self, session: Session):
        super().__init__()
        self._session = session
        self._chosen = False
        """Whether the kind is the user's choice, and not a guess from the data."""
        self._unticked: set[str] = set()
        self.kind, self.offsets = narrow_choice(_KINDS, "Looking at"), narrow_choice(_OFFSETS, "Tracker offsets")
        self.hint = label(role="muted", wrap=True)
        self.areas, self.measures = CheckList("Areas"), CheckList("Measures")
        self._offer_measures(DEFAULT_MEASURES)
        self.concepts = text_field("face, text", "Concepts")
        self.architecture = narrow_choice({name: name for name in ARCHITECTURES}, "Architecture")
        self.architecture.setCurrentText("dinov2")
        self.preset = narrow_choice({name: name.title() for name in PRESETS}, "Preset")
        self.regions = PathField("Model-labelled", files=True)
        self.regions.text.setMinimumWidth(60)
        self._fields = {
            "areas": self.areas,
            "concepts": self.concepts,
            "hint": self.hint,
            "measures": titled("Measures", self.measures),
            "offsets": titled("Tracker offsets", self.offsets),
            "training": frame("", row(self.architecture, self.preset)),
            "regions": titled("Annotations", self.regions),
        }
        self.setLayout(column(titled("Looking at", self.kind), *self._fields.values()))
        self.kind.currentIndexChanged.connect(self._arrange)
        self.kind.activated.connect(self._remember_choice)
        self.areas.itemChanged.connect(self._remember_ticks)
        session.areas.edited.connect(self._list_areas)
        session.dataset_changed.connect(self._list_areas)

    def showEvent(self, event: object) -> None:
        self._list_areas()

    def added_to(self, question: Question) -> Question:
        kind = self.kind.currentData()
        if kind == RETRAIN:
            regions = [path] if (path := self.regions.path) else []
            how = Retraining(self.architecture.currentData(), self.preset.currentData(), regions)
            return replace(question, retraining=how)
        question = replace(question, offsets=self.offsets.currentData())
        if kind == AREAS:
            if not (self.areas.ticked() and self.measures.ticked()):
                raise UserError("Tick at least one area and one measure." if self.areas.count() else _HINTS[AREAS])
            return replace(question, areas=self.areas.ticked(), measures=self.measures.ticked())
        if kind == CONCEPTS:
            if not (names := [name.strip() for name in self.concepts.text().split(",") if name.strip()]):
                raise UserError("Name at least one concept, such as face.")
            return replace(question, concepts=names)
        return question

    def saved_state(self) -> dict[str, Any]:
        return {
            "kind": self.kind.currentData() if self._chosen else None,
            "unticked": sorted(self._unticked),
            "measures": self.measures.ticked(),
            "concepts": self.concepts.text(),
            "offsets": self.offsets.currentData(),
        }

    def restore_state(self, state: dict[str, Any]) -> None:
        self._chosen, self._unticked = bool(state.get("kind")), set(state.get("unticked", ()))
        select(self.kind, state.get("kind"))
        select(self.offsets, state.get("offsets"))
        self._offer_measures(state.get("measures", DEFAULT_MEASURES))
        self.concepts.setText(state.get("concepts", "face, text"))
        self.areas.clear()
        self._list_areas()

    def _offer_measures(self, ticked: Sequence[str]) -> None:
        self.measures.offer({key: measure.title for key, measure in MEASURES.items()}, ticked)
        for item, measure in zip(self.measures.entries(), MEASURES.values(), strict=True):
            item.setToolTip(tip(f"This is {measure.definition}."))

    def _list_areas(self) -> None:
        if not (self.isVisible() and (dataset := self._session.annotated)):
            return
        names = list({area.name: None for one in dataset.viewed for area in dataset.areas.get(one.name, ())})
        if names != [item.text() for item in self.areas.entries()]:
            self.areas.offer({name: name for name in names}, set(names) - self._unticked)
        fit_height(self.areas, 4)
        fit_height(self.measures, 4)
        if not self._chosen:
            select(self.kind, AREAS if names else SCAN)
        self._arrange()

    def _remember_choice(self) -> None:
        self._chosen = True

    def _remember_ticks(self) -> None:
        self._unticked = {item.text() for item in self.areas.entries()} - set(self.areas.ticked())

    def _arrange(self) -> None:
        kind = self.kind.currentData()
        shown = {
            AREAS: ["areas", "measures", "offsets"] if self.areas.count() else ["hint"],
            CONCEPTS: ["concepts", "hint", "offsets"],
            SCAN: ["hint", "offsets"],
            RETRAIN: ["hint", "training", "regions"],
        }
        self.hint.setText(_HINTS[kind])
        for name, field in self._fields.items():
            field.setVisible(name in shown[kind])
