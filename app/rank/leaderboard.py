"""Every model's means between the floor and the ceiling, and the paired tests between them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import combinations, starmap
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QTableWidget

from salengine.evaluation.statistics import SIGNIFICANT
from salengine.figures.colours import AHEAD, BEHIND, NEUTRAL
from salengine.figures.numbers import NONE, number, p_value, share, span
from salengine.models.catalogue import FLOOR, MISSING_PYSALIENCY, has_pysaliency
from salengine.words import counted

from ..widgets.bars import BarList, BarRow
from ..widgets.context import Context
from ..widgets.forms import choice
from ..widgets.messages import bulleted
from ..widgets.number_table import Cell, NumberTable, muted
from ..widgets.parts import STRETCH, Caption, button, column, frame, label, row, scrolling, tip
from . import actions
from .images import EXPLAINED
from .page import Page

if TYPE_CHECKING:
    from salengine import Scoreboard
    from salengine.evaluation.leaderboard import Estimates, PairedTest, Standing
    from salengine.evaluation.metrics import Metric
    from salengine.evaluation.statistics import Estimate


_CEILING = "Each viewer predicted from the others. With few viewers, a good model can pass it."
_FLOOR = "Where people look on the other images, whatever this one shows."


class Leaderboard(Page):
    pair_opened = Signal()
    """The user wants to see models A and B image by image."""

    def __init__(self, context: Context):
        super().__init__(context)
        self.listed: list[str] = []
        """The model in each row; "" for the gold standard."""
        self._paired: list[str] = []
        self.table, self.pairs = NumberTable("Leaderboard"), NumberTable("Paired differences")
        self.pairs.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectItems)
        self.bars = BarList("Information gain of each model", 0.4)
        self.notes, self._scope = label(role="muted", wrap=True), Caption("muted")
        self.maps = choice("Which maps are scored", {False: "Calibrated densities", True: "Raw maps"})
        self.remove = button("Remove", lambda: self.board.remove(self.chosen))
        self.verify = button("Verify with pysaliency", lambda: actions.verify(context, self.chosen))
        self.verify.setToolTip(
            tip("Score the selected model again with that library." if has_pysaliency() else MISSING_PYSALIENCY)
        )
        bar = row(self.maps, self._scope, self.remove, self.verify, self._more(), grow=self._scope)
        below = row(spacing=10)
        self._paired_key = label(role="muted", wrap=True)
        for title, views, stretch in (
            ("INFORMATION GAIN, WITH 95% INTERVALS", [self.bars], 2),
            ("PAIRED DIFFERENCES IN BITS, ROW MINUS COLUMN", [self._paired_key, self.pairs], 3),
        ):
            below.addWidget(
                frame("card", column(label(title, "heading"), *views, STRETCH, margins=12, spacing=4)), stretch
            )
        content = column(frame("card", column(bar, self.table, margins=10)), below, self.notes, STRETCH, spacing=10)
        self.setLayout(column(scrolling(frame("", content))))
        self.entrance = self.table
        self.maps.currentIndexChanged.connect(self.refresh)
        self.table.itemSelectionChanged.connect(self._enable)
        self.pairs.activated.connect(self._open_pair)
        self.board.standings_changed.connect(self.outdate)

    @property
    def chosen(self) -> str:
        """The selected row's model, or else the window's."""
        rows = self.table.selectionModel().selectedRows()
        return (self.listed[rows[0].row()] if rows else "") or self.session.model

    def refresh(self) -> None:
        standings, chosen = self.board.standings, self.chosen
        if standings is None:
            # The last figures stay up for the moment that new ones take, unless they are of other data.
            self.setEnabled(False)
            if self.board.evaluation is None:
                self.table.show_cells({}, [])
            return
        self.setEnabled(True)
        board = standings.leaderboard
        rows = board.listed()
        models = [one for one in rows if one is not board.ceiling]
        waiting = [name for name in self.board.names if name not in self.board.rankings]
        self.table.clearSelection()
        self.listed = ["" if one is board.ceiling else one.model for one in rows] + waiting
        self._fill(standings, rows, waiting)
        if chosen in self.listed:
            self.table.selectRow(self.listed.index(chosen))
        self._fill_pairs(standings, [one.model for one in models])
        self.bars.show_rows([BarRow(one.label, one.bars) for one in standings.bars("ig")], whole=True)
        self._scope.setText(board.note)
        paired = f"A star marks an adjusted p under {SIGNIFICANT}."
        if any(one.images != len(board.images) for one in starmap(standings.test, combinations(self._paired, 2))):
            paired += " Each pair is compared on all images held out for both, so the cells can be of different images."
        self._paired_key.setText(paired)
        self.notes.setText(bulleted(self.board.notes))
        self._enable()

    def _fill(self, standings: Scoreboard, rows: list[Standing], waiting: list[str]) -> None:
        from salengine.evaluation.metrics import METRICS

        raw = self.maps.currentData()
        gain, *others = METRICS
        headers = {
            "Model": "",
            "Images": "How many images the means are over.",
            gain.title: gain.explanation,
            "95% interval": "Of the mean information gain, by the bootstrap over images.",
        }
        if not raw:
            headers |= {"Explained": EXPLAINED, "Raw AUC": "AUC before calibration."}
        headers |= {metric.title: metric.explanation for metric in others}
        scores = {one.model: (one.raw or {}) if raw else one.scores for one in rows}
        board = standings.leaderboard
        rivals = {one.model: scores[one.model] for one in board.rows} if board.images else {}
        leaders = {metric.key: _leader(metric, rivals) for metric in METRICS}
        table = []
        for one in rows:
            bound = _CEILING if one is board.ceiling else _FLOOR if one.model == FLOOR else ""
            colour, own = NEUTRAL if bound else "", scores[one.model]
            first, *rest = (_figure(own.get(key), leader == one.model, colour) for key, leader in leaders.items())
            interval = estimate.interval if (estimate := own.get(gain.key)) else None
            name = Cell(standings.titles[one.model], bound or one.model, colour=colour)
            cells = [name, muted(f"{one.images:,}"), first, muted(span(interval, 3))]
            if not raw:
                cells += [Cell(share(one.explained), colour=colour), _figure((one.raw or {}).get("auc"), False, colour)]
            table.append(cells + rest)
        table += [[muted(f"{self.board.title(name)}: scoring…")] for name in waiting]
        self.table.show_cells(headers, table, whole=True)

    def _fill_pairs(self, standings: Scoreboard, models: list[str]) -> None:
        self._paired = models
        numbered = list(enumerate(models, 1))
        headers = {"Model": ""} | {str(place): self.board.title(name) for place, name in numbered[1:]}
        rows = []
        for place, a in numbered:
            differences = [
                _difference(standings.test(a, b)) if place < other else Cell("") for other, b in numbered[1:]
            ]
            rows.append([Cell(f"{place}  {self.board.title(a)}"), *differences])
        self.pairs.show_cells(headers, rows, whole=True)

    def _open_pair(self, index: QModelIndex) -> None:
        if index.column() > index.row():
            self.board.choose(self._paired[index.row()], self._paired[index.column()])
            self.pair_opened.emit()

    def _enable(self) -> None:
        self.remove.setEnabled(self.chosen in self.board.names and self.chosen != self.session.model)
        self.verify.setEnabled(has_pysaliency() and self.board.ranking(self.chosen) is not None)

    def _more(self) -> QPushButton:
        more, context, board = QPushButton("More"), self.context, self.board
        menu = QMenu(more)
        entries: dict[str, Callable[[], object]] = {
            "Calibrate on another data set…": lambda: actions.calibrate_elsewhere(context),
            "Calibrate on this one, by cross-validation": lambda: board.set_calibration(None),
            "Tune the selected model's scales on this data…": lambda: actions.tune(context, self.chosen),
            "Export the leaderboard…": lambda: actions.export_scores(context),
            "Export the selected model's maps for MIT/Tuebingen…": lambda: actions.export_maps(context, self.chosen),
        }
        for title, run in entries.items():
            menu.addAction(title, run)
        more.setMenu(menu)
        return more


def _leader(metric: Metric, scores: Mapping[str, Estimates]) -> str | None:
    """The model with the best mean, if at least two have one."""
    means = {model: estimate.mean for model, own in scores.items() if (estimate := own.get(metric.key))}
    best = max if metric.higher_is_better else min
    return best(means, key=means.__getitem__) if len(means) > 1 else None


def _figure(estimate: Estimate | None, bold: bool, colour: str) -> Cell:
    if estimate is None:
        return muted(NONE)
    return Cell(number(estimate.mean), f"95% interval: {span(estimate.interval, 3)}", bold, colour)


def _difference(test: PairedTest) -> Cell:
    if not (gain := test.differences["ig"]):
        return muted(NONE, "No image is held out for both.")
    significant = gain.p_adjusted < SIGNIFICANT
    explanation = (
        f"On {counted(test.images, 'image')}. 95% interval: {span(gain.estimate.interval, 3)}. "
        "p, adjusted for the number of pairs: "
        f"{p_value(gain.p_adjusted)}; a star marks p under {SIGNIFICANT}. Double-click to see the images."
    )
    colour = NEUTRAL if not significant else AHEAD if gain.estimate.mean > 0 else BEHIND
    return Cell(number(gain.estimate.mean, 2) + ("*" if significant else ""), explanation, colour=colour)
