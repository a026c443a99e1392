"""The window's model, image by image: its means, the table, the histogram and the selected image."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QWidget

from salengine.figures.numbers import number
from salengine.report.titles import titled_notes
from salengine.words import counted

from ..state.ranking import Ranking
from ..widgets.context import Context
from ..widgets.messages import bulleted
from ..widgets.parts import STRETCH, Caption, button, column, empty, frame, label, row, scrolling, split, tip
from ..widgets.workspace import SelectedImageViewer, search_field
from . import actions
from .histogram import Histogram
from .page import Page
from .table import RankTable

EXPLAINED = (
    "The model's information gain as a share of the gold standard's, which predicts each viewer from the others."
)


class Images(Page):
    def __init__(self, context: Context):
        super().__init__(context)
        self._shown: Ranking | None = None
        self._tiles = row()
        splitter = split({self._listing(context): 880, self._details(): 440})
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

    def export(self) -> None:
        """Save the rows that are listed, in their order."""
        if dataset := self.session.dataset:
            actions.export_rows(self.context, self.table, f"{dataset.name}-{Path(self.session.model).name}.csv")

    def _listing(self, context: Context) -> QWidget:
        self.table = RankTable(self.session, context.thumbnails)
        self.table.activated.connect(lambda: self.context.show_workspace("Explore"))
        self.table.arranged.connect(self._count)
        self.search = search = search_field(self.session, "Search images")
        search.setFixedWidth(240)
        search.textChanged.connect(self.table.search)
        self.count = Caption("muted")
        export = button("Export…", self.export)
        bar = row(search, self.count, export, spacing=12, grow=self.count)
        self.notes = label(role="muted", wrap=True)
        notes = scrolling(frame("", column(self.notes, STRETCH, margins=(4, 0))))
        notes.setFixedHeight(self.fontMetrics().lineSpacing() * 3 + 4)
        return frame(
            "card", column(bar, self.table, frame("footer", column(notes, margins=(0, 4))), margins=10, grow=self.table)
        )

    def _details(self) -> QWidget:
        self.histogram = Histogram()
        self.histogram.setToolTip("Click a bar to list only its images. The dotted line is the selected image.")
        self.histogram.setFixedHeight(110)
        self.viewer = viewer = SelectedImageViewer(self.session)
        self._name = Caption("title")
        explore = button("Explore", lambda: self.context.show_workspace("Explore"))
        spread = column(label("IMAGES BY INFORMATION GAIN (BITS PER FIXATION)", "heading"), self.histogram, margins=12)
        card = frame("card", column(row(self._name, explore, grow=self._name), viewer, margins=10, grow=viewer))
        return frame("", column(frame("card", spread), card, spacing=10, grow=card))

    def _summarise(self, ranking: Ranking) -> None:
        scope = f" This is the mean over {counted(ranking.held_out, 'image')}."
        tiles = [
            ("IG (bits)" if metric.key == "ig" else metric.title, number(metric.mean), metric.explanation + scope)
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
        if not (ranking := self._shown):
            return
        listed, total = len(self.table.cells.rows), len(ranking.names)
        text = counted(total, "image") if listed == total else f"{listed:,} of {counted(total, 'image')}"
        if not ranking.held_out:
            text += "  ·  no means, since the model was trained on all"
        elif ranking.held_out < total:
            text += f"  ·  the means are over {ranking.held_out:,}"
        self.count.setText(text)

    def _mark(self) -> None:
        if (ranking := self.session.ranking) and (stimulus := self.session.selected):
            self._name.setText(stimulus.name)
            self.histogram.mark(ranking.gain[ranking.row_of[stimulus.name]])
