"""One concept, category or basis: its figures, what it is made of, and what it looks like."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from salengine.data.images import Rgb
from salengine.errors import UserError
from salengine.models import catalogue
from salengine.progress import Progress

from ..state.jobs import Lane
from ..state.session import Session
from ..widgets.bars import BarList
from ..widgets.parts import Caption, button, column, label, picture, row
from . import rows
from .overlays import Selection

if TYPE_CHECKING:
    from salengine.semantics.weights import SemanticWeights

_ACROSS = 8


class PatchStrip(QWidget):
    """A row of square pictures."""

    def __init__(self) -> None:
        super().__init__()
        self.pictures: list[QImage] = []
        self._note = ""
        self.setFixedHeight(84)

    def show_pictures(self, pixels: list[Rgb], note: str = "") -> None:
        self.pictures = list(map(picture, pixels))
        self._note = note
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        side = min(self.height(), (self.width() + 4) / _ACROSS - 4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for place, shown in enumerate(self.pictures):
                painter.drawImage(QRectF(place * (side + 4), 0, side, side), shown)
            if not self.pictures:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(self.rect(), self._note)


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
            heading, parts = "ITS CONCEPTS, BY EFFECT (BITS)", rows.importance_rows(rows.CONCEPT, members, "effect")
        else:
            bases, one = alignment.bases_of(name).tolist(), weights.concepts[name]
            labelled = f", model-labelled in {one.model_labelled:,}" if one.model_labelled else ""
            text = f"{rows.in_words(one)} Category: {one.category}. Found in {one.images:,} images{labelled}."
            heading, parts = "ITS BASES AND THEIR WEIGHTS", rows.basis_rows(weights, bases)
        self.selection = Selection(name, tuple(bases))
        self.title.setText(name)
        self.text.setText(text)
        self._heading.setText(heading)
        self.parts.show_rows(parts)
        self._find_pictures(weights, name if kind == rows.CONCEPT else "")

    def _find_pictures(self, weights: SemanticWeights, concept: str) -> None:
        session, bases = self._session, self.selection.bases
        model, stimuli = session.model, session.dataset.stimuli if session.dataset else ()

        def work(progress: Progress) -> list[list[Rgb]]:
            from salengine.semantics.patches import example_regions, strongest_patches

            strongest = strongest_patches(catalogue.load_model(model), np.array(bases), stimuli, progress)
            found: list[list[Rgb]] = [[], []]
            for pictures, patches in zip(found, (example_regions(weights.alignment, concept), strongest), strict=True):
                for patch in patches:
                    progress.check()
                    with suppress(UserError):
                        pictures.append(patch.pixels(168))
            return found

        self._show([[], []], "Looking…")
        session.jobs.submit(work, self._show, lane=Lane.DETAILS, key="patches")

    def _show(self, found: list[list[Rgb]], note: str = "None of your images is analysed yet.") -> None:
        self.examples.show_pictures(found[0])
        self.examples.setVisible(bool(found[0]))
        self._examples_heading.setVisible(bool(found[0]))
        self.patches.show_pictures(found[1], note)
