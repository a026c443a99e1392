"""How well each model predicts a fixation when it knows the viewer's earlier ones."""

from __future__ import annotations

from typing import TYPE_CHECKING

from salengine.figures.colours import AHEAD, BEHIND
from salengine.figures.numbers import number, span
from salengine.tables import write_table

from ..state.jobs import Job
from ..widgets import file_actions
from ..widgets.bars import Bar, BarList, BarRow
from ..widgets.context import Context
from ..widgets.messages import bulleted
from ..widgets.number_table import Cell, NumberTable, muted
from ..widgets.parts import STRETCH, button, column, frame, label, row, scrolling
from .page import Page

if TYPE_CHECKING:
    from salengine.evaluation.scanpath_scores import ScanpathScores

_INTRODUCTION = (
    "Each fixation is predicted from the model's static map and the viewer's earlier fixations. "
    "The scores are bits per fixation."
)
_HEADERS = {
    "Model": "",
    "Images": "Those that no model here has learned from.",
    "Fixations": "",
    "IG": "Information gain over the centre bias, with the history.",
    "Static map": "The part of it that the map alone gives.",
    "History": "The part that the earlier fixations add.",
    "95% interval": "Of the history's part, by the bootstrap over images.",
}


class Scanpaths(Page):
    def __init__(self, context: Context):
        super().__init__(context)
        self.scores: ScanpathScores | None = None
        self._job: Job | None = None
        self.start = button("Score the scanpaths", self._start, "primary")
        self.export = button("Export each fixation's score…", self._export)
        self.table, self.cues = NumberTable("Scanpath scores"), BarList("Each cue's part", 0.2)
        self._heading, self._notes = label(role="heading"), label(role="muted", wrap=True)
        introduction = label(_INTRODUCTION, "muted", wrap=True)
        top = frame("card", row(introduction, self.export, self.start, margins=12, spacing=14, grow=introduction))
        self._results = frame("card", column(self.table, self._heading, self.cues, self._notes, margins=14, spacing=12))
        self.setLayout(column(scrolling(frame("", column(top, self._results, STRETCH, spacing=10)))))
        self.entrance = self.start
        self.table.itemSelectionChanged.connect(self._show_cues)
        self.board.changed.connect(self._drop)

    def refresh(self) -> None:
        is_running = bool(self._job and self._job.active)
        self.start.setEnabled(not (self.scores or is_running) and self.board.scoreboard is not None)
        self.export.setVisible(self.scores is not None)
        self._results.setVisible(self.scores is not None)
        if self.scores is None:
            return
        rows = []
        for one in self.scores.standings:
            gains = (number(one.gains[name].mean) for name in ("ig", "static_ig", "history_ig"))
            texts = self.board.title(one.model), f"{one.images:,}", f"{one.fixations:,}", *gains
            rows.append([*map(Cell, texts), muted(span(one.gains["history_ig"].interval, 3))])
        self.table.show_cells(_HEADERS, rows, whole=True)
        self._notes.setText(bulleted(self.scores.notes(self.board.title)))
        self._show_cues()

    def _show_cues(self) -> None:
        standings = self.scores.standings if self.scores else []
        self._heading.clear()
        rows = []
        if standings:
            chosen = standings[max(self.table.currentRow(), 0)]
            self._heading.setText(f"EACH CUE'S PART FOR {self.board.title(chosen.model).upper()}, WITH 95% INTERVALS")
            for cue, gain in chosen.cues.items():
                rows.append(BarRow(cue, (Bar(gain.mean, AHEAD if gain.mean > 0 else BEHIND, gain.interval),)))
        self.cues.show_rows(rows, whole=True)

    def _drop(self) -> None:
        """The models or the data have changed."""
        self.session.jobs.cancel("rank: scanpaths")
        self.scores = self._job = None
        self.outdate()

    def _start(self) -> None:
        if scoreboard := self.board.scoreboard:
            self._job = self.session.jobs.submit(
                scoreboard.scanpaths,
                self._scored,
                title="Scoring scanpaths",
                key="rank: scanpaths",
                disposable=True,
                ended=lambda _: self.outdate(),
            )
            self.refresh()

    def _scored(self, scores: ScanpathScores) -> None:
        self.scores = scores

    def _export(self) -> None:
        if scores := self.scores:
            file_actions.export(
                self.context,
                "Export each fixation's score",
                "scanpath scores",
                file_actions.TABLES,
                lambda path, _progress: write_table(scores.to_frame(), path),
            )
