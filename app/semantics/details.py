"""One concept, category or basis: its figures, what it is made of, and what it looks like."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from salengine.data.images import Rgb
from salengine.models import catalogue
from salengine.progress import Progress

from ..state.jobs import Lane
from ..state.session import Session
from ..widgets.bars import BarList
from ..widgets.parts import Caption, button, column, label, row
from . import rows
from .overlays import Selection
from .patch_strip import PatchStrip, find_patches, pixels_of

if TYPE_CHECKING:
    from salengine.semantics.weights import SemanticWeights


class Details(QFrame):
    explored = Signal(Selection)

    def __init__(self, session: Session):
        super().__init__()
        self.setProperty("role", "card")
        self._session = session
        self._weights: SemanticWeights | None = None
        self.selection = Selection("", ())
        self.title, self.text = Caption("title"), label(role="muted", wrap=True)
        self.examples, self.patches = PatchStrip(), PatchStrip()
        self._examples_heading, self._heading = label("EXAMPLE REGIONS", "heading"), label(role="heading")
        self.parts = BarList("Its parts", label_share=0.42)
        self.parts.opened.connect(lambda chosen: self._weights and self.open(self._weights, chosen.key))
        self.explore = button("Show in Explore", lambda: self.explored.emit(self.selection))
        pictures = self._examples_heading, self.examples, label("STRONGEST IN YOUR IMAGES", "heading"), self.patches
        header = row(self.title, self.explore, grow=self.title)
        self.setLayout(column(header, self.text, *pictures, self._heading, self.parts, margins=14, grow=self.parts))

    def open(self, weights: SemanticWeights, key: rows.Key) -> None:
        (kind, name), alignment, self._weights = key, weights.alignment, weights
        if kind == rows.BASIS:
            basis, name = int(name), f"basis {name}"
            bases = [basis]
            favourites = ", ".join(alignment.concepts[place].name for place in alignment.favourites[basis])
            text = f"Weight {rows.basis_weight(weights.basis_weights[basis])}. It responds most to {favourites}."
            heading, parts = "TOP CONCEPTS BY OVERLAP (IOU)", rows.overlap_rows(weights, basis)
        elif kind == rows.CATEGORY:
            bases, text = alignment.bases_of_category(name).tolist(), rows.in_words(weights.categories[name])
            members = {concept: one for concept, one in weights.concepts.items() if one.category == name}
            heading, parts = "ITS CONCEPTS, BY WEIGHT", rows.importance_rows(rows.CONCEPT, members, "weight")
        else:
            one = (weights.phrases if kind == rows.PHRASE else weights.concepts)[name]
            bases = alignment.bases_of(name).tolist() if name in alignment.index else []
            labelled = f", model-labelled in {one.model_labelled:,}" if one.model_labelled else ""
            text = f"{rows.in_words(one)} Category: {one.category}. Found in {one.images:,} images{labelled}."
            heading, parts = "ITS BASES AND THEIR WEIGHTS" * bool(bases), rows.basis_rows(weights, bases)
        self.selection = Selection(name, (name,))
        self.title.setText(name)
        self.text.setText(text)
        self._heading.setText(heading)
        self.parts.show_rows(parts)
        self._find_pictures(weights, name if kind == rows.CONCEPT else "", bases)

    def _find_pictures(self, weights: SemanticWeights, concept: str, bases: list[int]) -> None:
        session = self._session
        model, stimuli = session.model, session.dataset.stimuli if session.dataset else ()

        def work(progress: Progress) -> list[list[Rgb]]:
            from salengine.semantics.patches import example_regions

            examples = pixels_of(example_regions(weights.alignment, concept), progress)
            return [examples, find_patches(catalogue.load_model(model), bases, stimuli, progress) if bases else []]

        missing = "None of your images is analysed yet." if bases else "Choose Show in Explore to see it on an image."
        self._show([[], []], "Looking…")
        session.jobs.submit(work, partial(self._show, note=missing), lane=Lane.DETAILS, key="patches")

    def _show(self, found: list[list[Rgb]], note: str) -> None:
        self.examples.show_pictures(found[0])
        self.examples.setVisible(bool(found[0]))
        self._examples_heading.setVisible(bool(found[0]))
        self.patches.show_pictures(found[1], note)
