"""Model A against model B, image by image."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QWidget

from salengine.figures.numbers import number, p_value, span
from salengine.progress import Progress
from salengine.words import counted

from ..state.jobs import Lane
from ..state.ranking import PairedScores
from ..state.scene import Scene
from ..widgets.context import Context
from ..widgets.forms import choice
from ..widgets.parts import Caption, button, column, frame, label, row, split
from ..widgets.viewer import Viewer
from ..widgets.workspace import search_field
from .actions import export_rows
from .histogram import Histogram
from .page import Page
from .scatter import Scatter
from .table import RankTable

if TYPE_CHECKING:
    from salengine.evaluation.leaderboard import Difference


_NOTHING_SHARED = "These two cannot be compared here, since one of them was trained on every image that both have."
_VIEWS = {
    "density": "Densities",
    "gain": "Bits gained over the centre bias",
    "difference": "Bits gained over the other model",
}


class Versus(Page):
    uses_pair = True

    def __init__(self, context: Context):
        super().__init__(context)
        self.paired: PairedScores | None = None
        listing, canvases = self._listing(context), self._canvases()
        splitter = split({listing: 470, frame("", column(self._plots(), canvases, spacing=10, grow=canvases)): 860})
        splitter.setStretchFactor(1, 1)
        self.setLayout(column(splitter))
        self.entrance = self.table
        self.histogram.picked.connect(self.table.limit_gain)
        self.table.arranged.connect(self._plot)
        self.scatter.picked.connect(self._pick)
        self.board.changed.connect(self.outdate)
        self.board.pair_changed.connect(self.outdate)
        self.board.standings_changed.connect(self._summarise)
        self.session.selection_changed.connect(self._follow)

    def refresh(self) -> None:
        a, b = map(self.board.ranking, self.board.pair)
        self.paired = PairedScores(a, b) if a and b and self.board.evaluation else None
        self.histogram.show_values(self.paired.gain if self.paired else np.zeros(0))
        self.table.show_ranking(self.paired)
        self._summarise()
        if self.paired and not self.table.selectedIndexes() and len(self.table.cells.rows):
            self.table.selectRow(0)
        else:
            self._follow()

    def showEvent(self, event: object) -> None:
        super().showEvent(event)
        self._follow()

    def _listing(self, context: Context) -> QWidget:
        self.table = RankTable(self.session, context.thumbnails)
        self.table.activated.connect(lambda: self.context.show_workspace("Explore"))
        self.search = search = search_field(self.session, "Search images")
        search.textChanged.connect(self.table.search)
        self.figure, self.summary = label(role="figure"), label(role="muted", wrap=True)
        bar = row(search, button("Export…", lambda: export_rows(context, self.table, "a-against-b.csv")), grow=search)
        return frame("card", column(self.figure, self.summary, bar, self.table, margins=10, spacing=6, grow=self.table))

    def _plots(self) -> QWidget:
        self.histogram, self.scatter = Histogram(), Scatter()
        self.histogram.setToolTip("Click a bar to list only its images. The dotted line is the selected image.")
        self.scatter.setToolTip("Click a point to select its image. Above the dashed line, A is better.")
        cards = (
            frame("card", column(label(title, "heading"), plot, margins=(12, 8), spacing=2))
            for title, plot in (
                ("IMAGES BY A − B (BITS PER FIXATION)", self.histogram),
                ("IG OF A (UP) AND OF B (ACROSS)", self.scatter),
            )
        )
        plots = frame("", row(*cards, spacing=10))
        plots.setFixedHeight(180)
        return plots

    def _canvases(self) -> QWidget:
        self.viewers, self._captions = (Viewer(), Viewer()), (Caption("heading"), Caption("heading"))
        self.viewer = self.viewers[0]
        for one, other in (self.viewers, self.viewers[::-1]):
            one.canvas.moved.connect(lambda one=one, other=other: other.canvas.mirror(one.canvas))
        self._name, self.view = Caption("title"), choice("What the canvases show", _VIEWS)
        self.view.currentIndexChanged.connect(self._follow)
        sides = row()
        for caption, viewer in zip(self._captions, self.viewers, strict=True):
            sides.addLayout(column(caption, viewer, spacing=3, grow=viewer), 1)
        return frame(
            "card", column(row(self._name, self.view, grow=self._name), sides, margins=10, spacing=4, grow=sides)
        )

    def _summarise(self) -> None:
        standings, (a, b) = self.board.standings, self.board.pair
        test = standings.test(a, b) if standings and self.paired and a != b else None
        gain = test.differences["ig"] if test else None
        self.figure.setText(f"A − B = {number(gain.estimate.mean)} bits" if gain else "")
        if test and gain:
            wins = f"A is better on {test.wins:,} of {counted(test.images, 'image')} held out for both."
            self.summary.setText(wins + _significance(gain))
        else:
            self.summary.setText(_NOTHING_SHARED if test else "")

    def _plot(self) -> None:
        if self.paired:
            self.scatter.show_rows(self.paired, self.table.cells.rows)

    def _pick(self, place: int) -> None:
        if self.paired:
            self.session.select(self.paired.evaluation.stimuli[place])

    def _follow(self) -> None:
        stimulus, evaluation = self.session.selected, self.board.evaluation
        if not self.isVisible():
            return
        if not (self.paired and stimulus and evaluation and stimulus.name in self.paired.row_of):
            self.session.jobs.cancel("rank: canvases")
            self._show([None, None], ["", ""])
            return
        place, pair, view = self.paired.row_of[stimulus.name], self.board.pair, self.view.currentData()
        self.histogram.mark(self.paired.gain[place])
        self.scatter.mark(place)
        gains = [evaluation.result(model).per_image.get(stimulus.name, {}).get("ig") for model in pair]
        captions = [
            f"{side}: {self.board.title(m)}  ·  IG {number(ig, 2)}"
            for side, m, ig in zip("AB", pair, gains, strict=True)
        ]

        def work(progress: Progress) -> list[Scene]:
            from .pictures import side_by_side

            return side_by_side(evaluation, pair, stimulus, view, progress)

        def failed(error: Exception) -> None:
            self._show([None, None], captions)
            self.session.messages.fail(error)

        self.session.jobs.submit(
            work, lambda scenes: self._show(scenes, captions), lane=Lane.ANALYSIS, key="rank: canvases", failed=failed
        )

    def _show(self, scenes: Sequence[Scene | None], captions: Sequence[str]) -> None:
        self._name.setText(scenes[0].stimulus.name if scenes[0] else "")
        for viewer, scene, caption, text in zip(self.viewers, scenes, self._captions, captions, strict=True):
            viewer.show_scene(scene, lambda layer: layer.appearance, "No map" if scene and not scene.analysed else "")
            caption.setText(text)


def _significance(gain: Difference) -> str:
    if not gain.estimate.interval:
        return ""
    interval, p = span(gain.estimate.interval, 3), p_value(gain.p_adjusted)
    relation = "= " if p[0].isdigit() else ""
    return f" The 95% interval is {interval}, and p {relation}{p}."
