"""Which things in the images model A loses its bits on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox

from salengine.figures.bars import Bar
from salengine.figures.colours import AHEAD, BEHIND
from salengine.figures.numbers import number, share, span
from salengine.progress import Progress

from ..state.jobs import Job
from ..state.ranking import Ranking
from ..widgets.bars import BarList, BarRow
from ..widgets.context import Context
from ..widgets.forms import choice
from ..widgets.number_table import Cell, NumberTable, muted
from ..widgets.parts import STRETCH, button, column, frame, label, row, scrolling
from .page import Page

if TYPE_CHECKING:
    from salengine.evaluation.lost_bits import LostBits


_INTRODUCTION = (
    "Each fixation's shortfall is counted for what lies under it. Faces and text are found by detectors, so the "
    "concepts are model-labelled; the first run takes about a second an image."
)
_HEADERS = {
    "Concept": "",
    "Images": "On how many images it was fixated.",
    "Fixated": "Its share of the fixations.",
    "Predicted": "Its share of model A's probability.",
    "Bits lost": "Per fixation of the whole data set, so that the column adds up to the gap in information gain.",
    "95% interval": "By the bootstrap over images.",
    "At each fixation": "Bits lost at one fixation on it.",
}


@dataclass(frozen=True)
class _Question:
    model: str
    reference: str | None
    """None for the gold standard."""
    objects: bool
    scores: tuple[Ranking | None, ...]
    """Of the model and the reference. When either is scored again, it is another question."""


class Concepts(Page):
    uses_pair = True

    def __init__(self, context: Context):
        super().__init__(context)
        self._found: dict[_Question, LostBits] = {}
        self._running: set[_Question] = set()
        self.reference = choice("Compared with", {False: "A against the gold standard", True: "A against B"})
        self.objects = QCheckBox("Objects too (slower, and a download)")
        self.start = button("Find the lost bits", self._start, "primary")
        self.conclusion = label(role="title", wrap=True)
        self.table, self.bars = NumberTable("Lost bits by concept"), BarList("Lost bits by concept", 0.3)
        top = column(
            row(self.reference, self.objects, STRETCH, self.start, spacing=14),
            label(_INTRODUCTION, "muted", wrap=True),
            margins=12,
        )
        figures = row(spacing=24)
        figures.addLayout(column(self.table, STRETCH), 3)
        figures.addLayout(
            column(label("BITS LOST, WITH 95% INTERVALS", "heading"), self.bars, STRETCH, margins=(0, 8)), 2
        )
        self._results = frame("card", column(self.conclusion, figures, margins=14, spacing=12))
        self.setLayout(column(scrolling(frame("", column(frame("card", top), self._results, STRETCH, spacing=10)))))
        self.entrance = self.start
        for signal in (self.reference.currentIndexChanged, self.objects.toggled, self.board.pair_changed):
            signal.connect(self.outdate)
        self.board.changed.connect(self._drop_the_old)

    def _question(self) -> _Question:
        a, b = self.board.pair
        reference = b if self.reference.currentData() else None
        scores = self.board.ranking(a), self.board.ranking(reference) if reference else None
        return _Question(a, reference, self.objects.isChecked(), scores)

    def refresh(self) -> None:
        question = self._question()
        found = self._found.get(question)
        self.start.setEnabled(not found and question not in self._running and self.board.evaluation is not None)
        self._results.setVisible(found is not None)
        if found is None:
            return
        self.conclusion.setText(found.conclusion())
        rows, bars = [], []
        for loss in found.losses:
            ends = loss.lost.interval
            texts = (
                loss.concept,
                f"{loss.images:,}",
                share(loss.fixated, 1),
                share(loss.predicted, 1),
                number(loss.lost.mean),
            )
            rows.append([*map(Cell, texts), muted(span(ends, 3)), Cell(number(loss.per_fixation, 2))])
            bars.append(BarRow(loss.concept, (Bar(loss.lost.mean, BEHIND if loss.lost.mean > 0 else AHEAD, ends),)))
        self.table.show_cells(_HEADERS, rows, whole=True)
        self.bars.show_rows(bars, whole=True)

    def _drop_the_old(self) -> None:
        self._found = {
            asked: found for asked, found in self._found.items() if asked.scores[0] is self.board.ranking(asked.model)
        }
        self.outdate()

    def _start(self) -> None:
        question = self._question()
        if not (scoreboard := self.board.scoreboard):
            return

        def work(progress: Progress) -> LostBits:
            errors = scoreboard.errors(question.model, question.reference, objects=question.objects, progress=progress)
            return errors.lost_bits

        def ended(_: Job) -> None:
            self._running.discard(question)
            self.outdate()

        self._running.add(question)
        title = f"Finding where {self.board.title(question.model)} loses bits"
        self.session.jobs.submit(work, lambda found: self._found.update({question: found}), title=title, ended=ended)
        self.refresh()
