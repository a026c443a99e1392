"""The window's model, image by image: its means, the table, the histogram and the selected image."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from salengine.figures.numbers import number
from salengine.report.titles import titled_notes
from salengine.words import counted

from .. import exchange
from ..state.ranking import Ranking
from ..widgets.messages import bulleted
from ..widgets.parts import STRETCH, Caption, button, column, empty, frame, label, row, scrolling, split, tip
from .histogram import Histogram
from .page import Page
from .table import RankTable

if TYPE_CHECKING:
    from ..window import Window
    from .workspace import Rank

EXPLAINED = (
    "The model's information gain as a share of the gold standard's, which predicts each viewer from the others."
)


class Images(Page):
    def __init__(self, rank: Rank, window: Window):
        super().__init__(rank)
        self._shown: Ranking | None = None
        self._tiles = row()
        splitter = split({self._listing(rank, window): 880, self._details(rank): 440})
        splitter.setStretchFactor(0, 2)
        splitter.setStretchFactor(1, 1)
        self.setLayout(column(self._tiles, splitter, spacing=10, grow=splitter))
        self.entrance = self.table
        self.histogram.picked.connect(self.table.limit_gain)
        self.session.ranking_changed.connect(self.refresh)
        self.session.selection_changed.connect(self._mark)

    def refresh(self) -> None:
        """Even while hidden, since the File menu exports this table."""
        ranking = self.session.ranking
        if ranking is not self._shown:
            self._shown = ranking
            self.table.show_ranking(ranking)
            if ranking:
                self._summarise(ranking)

    def _listing(self, rank: Rank, window: Window) -> QWidget:
        self.table = RankTable(self.session, window.thumbnails)
        self.table.activated.connect(lambda: self.session.workspace_requested.emit("Explore"))
        self.table.arranged.connect(self._count)
        self.search = search = rank.search_field("Search images")
        search.setFixedWidth(240)
        search.textChanged.connect(self.table.search)
        self.count = Caption("muted")
        export = button("Export CSV…", lambda: exchange.export_table(window))
        bar = row(search, self.count, export, spacing=12, grow=self.count)
        self.notes = label(role="muted", wrap=True)
        notes = scrolling(frame("", column(self.notes, STRETCH, margins=(4, 0))))
        notes.setFixedHeight(self.fontMetrics().lineSpacing() * 3 + 4)
        return frame(
            "card", column(bar, self.table, frame("footer", column(notes, margins=(0, 4))), margins=10, grow=self.table)
        )

    def _details(self, rank: Rank) -> QWidget:
        self.histogram = Histogram()
        self.histogram.setToolTip("Click a bar to list only its images. The dotted line is the selected image.")
        self.histogram.setFixedHeight(110)
        self.viewer = viewer = rank.following_viewer()
        self._name = Caption("title")
        explore = button("Explore", lambda: self.session.workspace_requested.emit("Explore"))
        spread = column(label("IMAGES BY INFORMATION GAIN (BITS PER FIXATION)", "heading"), self.histogram, margins=12)
        card = frame("card", column(row(self._name, explore, grow=self._name), viewer, margins=10, grow=viewer))
        return frame("", column(frame("card", spread), card, spacing=10, grow=card))

    def _summarise(self, ranking: Ranking) -> None:
        scope = f" This is the mean over {counted(ranking.held_out, 'image')}."
        tiles = [
            (metric.title + " (bits)" * (metric.key == "ig"), number(metric.mean), metric.explanation + scope)
            for metric in ranking.metrics
        ]
        if ranking.explained is not None:
            tiles.insert(1, ("Explained", f"{ranking.explained:.0%}", EXPLAINED))
        empty(self._tiles)
        for title, value, explanation in tiles:
            tile = frame("card", column(label(title, "heading"), label(value, "figure"), margins=(14, 6), spacing=0))
            tile.setToolTip(tip(explanation))
            self._tiles.addWidget(tile, 1)
        self.notes.setText(bulleted([*titled_notes(ranking.evaluation), *ranking.evaluation.dataset.notes()]))
        self.histogram.show_values(ranking.gain)
        self._mark()

    def _count(self) -> None:
        shown, total = len(self.table.cells.rows), len(self._shown.names) if self._shown else 0
        means = (
            f"  ·  the means are over {held:,}" if (held := self._shown.held_out if self._shown else 0) < total else ""
        )
        self.count.setText(f"{shown:,} of " * (shown < total) + counted(total, "image") + means)

    def _mark(self) -> None:
        if (ranking := self.session.ranking) and (stimulus := self.session.selected):
            self._name.setText(stimulus.name)
            self.histogram.mark(ranking.gain[ranking.row_of[stimulus.name]])
