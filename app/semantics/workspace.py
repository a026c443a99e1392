"""Which concepts draw and repel gaze under the present model."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtWidgets import QStackedLayout

import salengine as sal
from salengine.figures.colours import CATEGORY_COLOURS
from salengine.models import catalogue
from salengine.progress import Progress

from ..state.jobs import Lane
from ..state.messages import error_text
from ..widgets.bars import BarList, BarRow, Legend
from ..widgets.context import Context
from ..widgets.forms import choice, select
from ..widgets.messages import EmptyState
from ..widgets.parts import STRETCH, button, column, frame, label, row, split, tab_bar, tip
from ..widgets.workspace import Workspace, search_field
from . import rows
from .details import Details
from .explain_panel import ExplainPanel
from .overlays import Selection
from .teach_dialog import TeachDialog

if TYPE_CHECKING:
    from salengine.semantics.weights import SemanticWeights


_TABS = ("Top 60", "All concepts", "Categories", "Bases")


class Semantics(Workspace):
    def __init__(self, context: Context):
        super().__init__(context)
        self.weights: SemanticWeights | None = None
        self._measures: dict[str, str] = {}
        self._stale = True
        self._key: rows.Key | None = None
        self.tabs = tab_bar(*_TABS)
        self.search = self._search = search_field(self.session, "Any words")
        self.measure = choice("Measure", {"weight": "Weight", "effect": "Effect (bits)", "paper_weight": "Eq. 5"})
        self.bars = BarList("Concepts", label_share=0.24)
        self.notes = label(role="muted", wrap=True)
        self.details = Details(self.session)
        bar = row(self.tabs, self._search, self.measure, grow=self._search)
        listing = column(bar, Legend(CATEGORY_COLOURS), self.bars, self.notes, margins=12, grow=self.bars)
        teach = button("Teach a concept…", lambda: TeachDialog(context).show())
        tools = row(STRETCH, teach, button("Align with my concepts…", context.align_model))
        details = frame("", column(self.details, tools, grow=self.details))
        splitter = split({frame("card", listing): 740, details: 600})
        self._align = button("Align with concepts…", context.align_model, "primary")
        self._default = button("Use the default model", lambda: self.session.set_model(catalogue.DEFAULT_MODEL))
        self.empty_state = EmptyState("", "", self._align, self._default)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty_state)
        self._pages.addWidget(frame("", column(splitter, margins=12)))
        self.entrance = self.bars
        for signal in (self.tabs.currentChanged, self._search.textChanged, self.measure.currentIndexChanged):
            signal.connect(self._list)
        for signal in (self.bars.chosen, self.bars.opened):
            signal.connect(self._open)
        self._search.returnPressed.connect(self._weigh_phrase)
        self.details.explored.connect(self._explore)
        self.session.model_changed.connect(self._outdate)
        self.session.dataset_changed.connect(lambda: self._list() if self.isVisible() else None)

    def showEvent(self, event: object) -> None:
        if self._stale:
            self._stale = False
            self._show_empty("Reading the concepts…", "", False, False)
            work = partial(_read, self.session.model)
            self.session.jobs.submit(work, self._loaded, lane=Lane.DETAILS, key="semantics", failed=self._failed)
        else:
            self._list()

    def saved_state(self) -> dict[str, Any]:
        return {"tab": self.tabs.currentIndex(), "measure": self.measure.currentData()}

    def restore_state(self, state: dict[str, Any]) -> None:
        self.tabs.setCurrentIndex(state.get("tab", 0))
        select(self.measure, state.get("measure"))

    def _outdate(self) -> None:
        self.session.jobs.cancel("semantics")
        self._stale, self.weights = True, None
        if self.isVisible():
            self.showEvent(None)

    def _loaded(self, result: tuple[SemanticWeights | None, dict[str, str]]) -> None:
        self.weights, self._measures = result
        if self.weights:
            self._pages.setCurrentIndex(1)
            self._list()
        else:
            text = f"Alignment weighs each concept under {self.session.model_title}. It needs no annotations."
            self._show_empty("This model is not aligned yet", text, True, True)

    def _failed(self, error: Exception) -> None:
        self._show_empty("This model cannot be explained", error_text(error), False, True)

    def _show_empty(self, title: str, text: str, align: bool, default: bool) -> None:
        self.empty_state.title.setText(title)
        self.empty_state.text.setText(text)
        self._align.setVisible(align)
        self._default.setVisible(default)
        self._pages.setCurrentIndex(0)

    def _list(self) -> None:
        if not (weights := self.weights):
            return
        tab, measure, word = (
            _TABS[self.tabs.currentIndex()],
            self.measure.currentData(),
            self._search.text().strip().casefold(),
        )
        if tab == "Bases":
            listed = rows.basis_rows(weights, np.argsort(-weights.basis_weights).tolist())
        elif tab == "Categories":
            listed = rows.importance_rows(rows.CATEGORY, weights.categories, measure)
        else:
            concepts = weights.strongest(measure, 60) if tab == "Top 60" and not word else weights.concepts
            listed = rows.importance_rows(rows.CONCEPT, concepts, measure)
        self.measure.setEnabled(tab != "Bases")
        self.measure.setToolTip(tip(self._measures[measure]))
        listed = [one for one in listed if word in one.label.casefold()]
        phrases = {name: one for name, one in weights.phrases.items() if name == word}
        self.bars.show_rows([*rows.importance_rows(rows.PHRASE, phrases, measure), *listed])
        self.bars.choose(self._key)
        if held := [f"{name} ({count})" for name, count in weights.held_back.items() if word and word in name]:
            self.notes.setText(f"Held back, being in too few images: {', '.join(held[:12])}.")
        elif word and not phrases and word not in weights.concepts and weights.alignment.places:
            self.notes.setText(f"Press Enter to weigh the phrase “{word}”.")
        else:
            self.notes.setText(" ".join(weights.notes()))

    def _weigh_phrase(self) -> None:
        model, phrase = self.session.model, self._search.text().strip().casefold()
        if not (self.weights and phrase) or phrase in self.weights.concepts:
            return

        def show(weights: SemanticWeights) -> None:
            self.weights, self._key = weights, (rows.PHRASE, phrase)
            self._list()

        self.notes.setText("Reading the phrase…")
        self.session.jobs.submit(
            lambda progress: sal.weights(model, phrase, progress=progress),
            show,
            lane=Lane.DETAILS,
            key="semantics",
            failed=lambda error: self.notes.setText(str(error)),
        )

    def _open(self, chosen: BarRow) -> None:
        if self.weights:
            self._key = chosen.key
            self.details.open(self.weights, chosen.key)

    def _explore(self, selection: Selection) -> None:
        self.context.show_workspace("Explore")
        self.context.find(ExplainPanel).add(selection)


def _read(name: str, progress: Progress) -> tuple[SemanticWeights | None, dict[str, str]]:
    from salengine.semantics.alignment import alignment_of, with_bases
    from salengine.semantics.weights import MEASURES

    model, _ = with_bases(catalogue.load_model(name))
    return sal.weights(model, progress=progress) if alignment_of(model) else None, MEASURES
