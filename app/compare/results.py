"""A comparison's preferences, gains, cross-predictions and difference map."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSplitter, QStackedWidget

from salengine.comparison import presenting
from salengine.comparison.comparison import Comparison
from salengine.comparison.results import Difference
from salengine.figures.bars import Row
from salengine.figures.numbers import number, p_value, span
from salengine.report import compared

from ..state.session import Session
from ..widgets.bars import Bar, BarList, BarRow, Legend
from ..widgets.fields import narrow_choice
from ..widgets.forms import choice, refill
from ..widgets.parts import STRETCH, Caption, column, empty, frame, grid, label, row, scrolling, tab_bar, tip
from .difference import DifferenceView

TABS = ("Clearest differences", "Concepts", "Categories")
_OVERALL = (
    ("Overall gain", "A noisier group has a lower gain, which is kept apart from its preferences.", compared.GAIN),
    ("Predicting each other", "Held-out IG in bits, fitted to the row and tested on the column.", compared.PREDICTION),
)


class Results(QSplitter):
    def __init__(self, session: Session, search: QLineEdit):
        super().__init__(handleWidth=10, childrenCollapsible=False)
        self.setProperty("role", "open")
        self.comparison: Comparison | None = None
        self.search = search
        self.verdict, self.notes = label(role="title", wrap=True), label(role="warning", wrap=True)
        self.tabs = tab_bar(*TABS)
        self.pair, self.measure = narrow_choice({}, "Pair of conditions"), choice("Measure", compared.AXES)
        self.legend, self.bars = Legend({}), BarList("Preferences", label_share=0.24)
        self.key = label(role="muted", wrap=True)
        tools = row(search, self.pair, self.measure)
        tools.setStretch(0, 2)
        tools.setStretch(1, 3)
        parts = self.verdict, self.notes, self.tabs, tools, self.legend, self.bars, self.key
        self.addWidget(frame("card", column(*parts, margins=12, grow=self.bars)))
        self.difference, self.gains = DifferenceView(session), BarList("Gains")
        self.prediction = grid(12, 3)
        self.overall, self._figures = tab_bar(), QStackedWidget()
        for place, (title, summary, meaning) in enumerate(_OVERALL):
            self.overall.setTabToolTip(self.overall.addTab(title), tip(meaning))
            page = (self.gains, self.prediction)[place], label(summary, "muted", wrap=True), STRETCH
            self._figures.addWidget(scrolling(frame("", column(*page, spacing=4))))
        card = frame("card", column(self.overall, self._figures, margins=(12, 8), spacing=6))
        self.addWidget(frame("", column(self.difference, card, grow=self.difference)))
        self.overall.currentChanged.connect(self._figures.setCurrentIndex)
        self.setSizes([540, 500])
        for signal in (self.tabs.currentChanged, search.textChanged, self.measure.currentIndexChanged):
            signal.connect(self._list)
        self.pair.activated.connect(self._choose_pair)

    def show_comparison(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        if comparison is None:
            self.difference.show_pair(None)
            return
        self.verdict.setText(comparison.verdict())
        self.verdict.setToolTip(tip(comparison.method))
        self.notes.setText(" ".join(comparison.notes))
        self.notes.setVisible(bool(comparison.notes))
        self.legend.show_colours(presenting.colours(comparison.conditions))
        refill(self.pair, {place: f"{a} minus {b}" for place, (a, b) in enumerate(comparison.pairs())}, 0)
        self.pair.setVisible(len(comparison.conditions) > 2)
        table = compared.conditions_table(comparison)
        facts = [
            "; ".join(f"{column.title}: {cell}" for column, cell in zip(table.columns, cells, strict=True))
            for cells in table.shown()
        ]
        self.gains.show_rows(_listed(presenting.gain_rows(comparison.conditions), facts), whole=True)
        self._show_prediction(comparison)
        self._figures.setFixedHeight((min(len(comparison.conditions), 4) + 1) * self.gains.row_height() + 16)
        self._choose_pair()

    def _choose_pair(self) -> None:
        if comparison := self.comparison:
            a, b = comparison.pairs()[self.pair.currentIndex()]
            colours = presenting.contrast_colours(comparison.conditions, a, b)
            self.difference.show_pair((comparison.condition(a), comparison.condition(b), colours) if b else None)
            self._list()

    def _list(self) -> None:
        if not (comparison := self.comparison):
            return
        tab, (a, b) = self.tabs.currentIndex(), comparison.pairs()[self.pair.currentIndex()]
        differences = comparison.between(a, b, categories=tab == 2)
        if tab == 0:
            rows = presenting.difference_rows(comparison.conditions, differences)
            key = f"Effect in {a} minus effect in {b}, in bits. {compared.stars(comparison)}"
        else:
            rows = compared.grouped_rows(comparison, self.measure.currentData(), categories=tab == 2)
            key = f"{self.measure.currentText()} in each condition, on the common scale."
            key += " * The effects differ (adjusted p < 0.05)." * any(one.text for one in rows)
        self.measure.setVisible(tab != 0)
        self.key.setText(key)
        by_name, word = {one.concept: one for one in differences}, self.search.text().strip().casefold()
        rows = [one for one in rows if word in one.label.casefold()]
        self.bars.show_rows(_listed(rows, [_explained(one, by_name.get(one.label), tab != 0) for one in rows]))

    def _show_prediction(self, comparison: Comparison) -> None:
        empty(self.prediction)
        table = compared.prediction_table(comparison)
        self.overall.setTabVisible(1, table is not None)
        for place in range(max(self.prediction.columnCount(), len(table.columns) if table else 0)):
            self.prediction.setColumnStretch(place, int(table is not None and place < len(table.columns)))
        for line, cells in enumerate([["", *comparison.prediction], *table.shown()] if table else ()):
            for place, text in enumerate(cells):
                cell = Caption("" if line and place else "muted")
                cell.setText(text)
                cell.setToolTip(tip(text))
                cell.setAlignment(Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft)
                self.prediction.addWidget(cell, line, place)
                cell.show()


def _explained(shown: Row, difference: Difference | None, grouped: bool) -> str:
    parts = (
        [f"{shown.label}: {', '.join(number(bar.value, 2) for bar in shown.bars)}."] if grouped else [shown.label + "."]
    )
    if one := difference:
        parts.append(f"Effect in {one.a} minus {one.b}: {number(one.difference, 2)} bits.")
        parts += [f"95% interval: {span(one.interval)}."] * bool(one.interval)
        parts += [f"Adjusted p: {p_value(one.p_adjusted)}."] * (one.p_adjusted is not None)
    return " ".join(parts)


def _listed(rows: Sequence[Row], explanations: Sequence[str]) -> list[BarRow]:
    return [
        BarRow(
            one.label,
            tuple(Bar(b.value, b.colour, (b.interval[0], b.interval[1]) if b.interval else None) for b in one.bars),
            explanation,
            one.text or " ",
        )
        for one, explanation in zip(rows, explanations, strict=False)
    ]
