"""The means, the table, the histogram and the selected image."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QSplitter, QStackedLayout, QWidget

from .. import exchange
from ..state.ranking import Ranking, number
from ..widgets.messages import Invitation, bulleted
from ..widgets.parts import STRETCH, Caption, button, column, empty, frame, label, row, scrolling, tip
from ..widgets.workspace import Workspace
from .histogram import Histogram
from .table import RankTable

if TYPE_CHECKING:
    from ..window import Window

_EXPLAINED = (
    "The model's information gain as a share of the gold standard's, which predicts each viewer from the others."
)


class Rank(Workspace):
    def __init__(self, window: Window):
        super().__init__(window)
        self._shown: Ranking | None = None
        self._add = button("Add fixations…", lambda: exchange.add_files(window), "primary")
        self._again = button("Score again", self.session.refresh, "primary")
        self.invitation = Invitation("", "", self._add, self._again)
        self._tiles = row()
        splitter = QSplitter(handleWidth=10, childrenCollapsible=False)
        splitter.setProperty("role", "open")
        splitter.addWidget(self._listing(window))
        splitter.addWidget(self._details())
        splitter.setStretchFactor(0, 2)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([880, 440])
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.invitation)
        self._pages.addWidget(frame("", column(self._tiles, splitter, margins=12, spacing=10, grow=splitter)))
        self.setFocusProxy(self.table)
        self.histogram.picked.connect(self.table.limit_gain)
        self.session.ranking_changed.connect(self._follow)
        self.session.selection_changed.connect(self._mark)

    def _listing(self, window: Window) -> QWidget:
        self.table = RankTable(self.session, window.thumbnails)
        self.table.activated.connect(lambda: self.session.workspace_requested.emit("Explore"))
        self.table.arranged.connect(self._count)
        self.search = self.search_field("Search images")
        self.search.setFixedWidth(240)
        self.search.textChanged.connect(self.table.search)
        self.count = Caption("muted")
        export = button("Export CSV…", lambda: exchange.export_table(window))
        bar = row(self.search, self.count, export, spacing=12, grow=self.count)
        self.notes = label(role="muted", wrap=True)
        notes = scrolling(frame("", column(self.notes, STRETCH, margins=(4, 0))))
        notes.setFixedHeight(self.fontMetrics().lineSpacing() * 4 + 4)
        return frame(
            "card", column(bar, self.table, frame("footer", column(notes, margins=(0, 4))), margins=10, grow=self.table)
        )

    def _details(self) -> QWidget:
        self.histogram = Histogram()
        self.histogram.setToolTip("Click a bar to list only its images. The dotted line is the selected image.")
        self.histogram.setFixedHeight(140)
        self.viewer = self.following_viewer()
        self._name = Caption("title")
        explore = button("Explore", lambda: self.session.workspace_requested.emit("Explore"))
        spread = column(label("IMAGES BY INFORMATION GAIN (BITS PER FIXATION)", "heading"), self.histogram, margins=12)
        image = column(row(self._name, explore, grow=self._name), self.viewer, margins=10, grow=self.viewer)
        card = frame("card", image)
        return frame("", column(frame("card", spread), card, spacing=10, grow=card))

    def _follow(self) -> None:
        ranking = self.session.ranking
        if ranking is not self._shown:
            self._shown = ranking
            self.table.show_ranking(ranking)
            if ranking:
                self._summarise(ranking)
        if not ranking:
            self._invite()
        self._pages.setCurrentIndex(ranking is not None)

    def _invite(self) -> None:
        job = self.session.scoring
        if job is None:
            title, text = "Drop fixations here", "With a table of image, x and y, the model is scored on every image."
        elif job.active:
            title, text = "Scoring…", "The ranking appears here when the job below is done. You can explore meanwhile."
        elif job.error:
            title, text = "Scoring failed", job.error
        else:
            title, text = "Scoring was cancelled", "The maps made so far are kept."
        self.invitation.title.setText(title)
        self.invitation.text.setText(text)
        self._add.setVisible(job is None)
        self._again.setVisible(job is not None and not job.active)

    def _summarise(self, ranking: Ranking) -> None:
        scope = f" This is the mean over {ranking.held_out:,} images."
        tiles = [
            (metric.title + " (bits)" * (metric.key == "ig"), number(metric.mean), metric.explanation + scope)
            for metric in ranking.metrics
        ]
        if ranking.explained is not None:
            tiles.insert(1, ("Explained", f"{ranking.explained:.0%}", _EXPLAINED))
        empty(self._tiles)
        for title, value, explanation in tiles:
            tile = frame("card", column(label(title, "heading"), label(value, "figure"), margins=(14, 8), spacing=0))
            tile.setToolTip(tip(explanation))
            self._tiles.addWidget(tile, 1)
        self.notes.setText(bulleted([*ranking.evaluation.notes(), *ranking.evaluation.dataset.notes()]))
        self.histogram.show_values(ranking.by_key["ig"].values)
        self._mark()

    def _count(self) -> None:
        shown, total = len(self.table.cells.rows), len(self._shown.names) if self._shown else 0
        self.count.setText(f"{shown:,} of " * (shown < total) + f"{total:,} image{'s' * (total != 1)}")

    def _mark(self) -> None:
        if (ranking := self.session.ranking) and (stimulus := self.session.selected):
            self._name.setText(stimulus.name)
            self.histogram.mark(ranking.by_key["ig"].values[ranking.row_of[stimulus.name]])
