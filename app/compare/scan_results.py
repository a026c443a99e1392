"""A scan of concepts, or a comparison of models: preferences, gains, cross-predictions and the difference map."""

from __future__ import annotations

from PySide6.QtWidgets import QLineEdit, QSplitter, QStackedWidget

from salengine.comparison import presenting
from salengine.comparison.comparison import Comparison
from salengine.comparison.results import Difference, contrast_name
from salengine.figures.bars import Row
from salengine.figures.numbers import number, p_value, span

from ..state.session import Session
from ..widgets.bars import Bar, BarList, BarRow, Legend
from ..widgets.fields import narrow_choice
from ..widgets.forms import choice, refill
from ..widgets.number_table import Cell, NumberTable
from ..widgets.parts import STRETCH, column, frame, label, row, scrolling, tab_bar, tip
from .difference import DifferenceView
from .plots import MeansPlot

_TABS = ("Clearest differences", "Concepts", "Categories")
_CLEAREST, _CONCEPTS, _CATEGORIES = range(3)
_DETAILS = ("Viewers", "Overall gain", "Predicting each other")
_MEASURES = {"effect": "Effect (bits)", "weight": "Weight"}
_GAIN = "How closely gaze follows the model's map. A noisier group has a lower gain, which is no preference."
_PREDICTION = "Information gain in bits on held-out images, fitted to the row and tested on the column."
_DETAILS_HEIGHT = 170


class ScanResults(QSplitter):
    def __init__(self, session: Session, search: QLineEdit):
        super().__init__(handleWidth=10, childrenCollapsible=False)
        self.setProperty("role", "open")
        self.comparison: Comparison | None = None
        self.search = search
        self.verdict, self.notes = label(role="title", wrap=True), label(role="warning", wrap=True)
        self.tabs = tab_bar(*_TABS)
        self.pair, self.measure = narrow_choice({}, "Pair of conditions"), choice("Measure", _MEASURES)
        self.legend, self.bars = Legend({}), BarList("Preferences", label_share=0.24)
        self.key = label(role="muted", wrap=True)
        tools = row(search, self.pair, self.measure)
        tools.setStretch(0, 2)
        tools.setStretch(1, 3)
        parts = self.verdict, self.notes, self.tabs, tools, self.legend, self.bars, self.key
        self.addWidget(frame("card", column(*parts, margins=12, grow=self.bars)))

        self.difference, self.means = DifferenceView(session), MeansPlot()
        self.gains, self.prediction = BarList("Gains"), NumberTable("Predicting each other")
        self._prediction_key = label(role="muted", wrap=True)
        self.details, self._details = tab_bar(*_DETAILS), QStackedWidget()
        self._details.addWidget(self.means)
        for page in ((self.gains, label(_GAIN, "muted", wrap=True)), (self.prediction, self._prediction_key)):
            self._details.addWidget(scrolling(frame("", column(*page, STRETCH, spacing=4))))
        self._details.setFixedHeight(_DETAILS_HEIGHT)
        card = frame("card", column(self.details, self._details, margins=(12, 8), spacing=6))
        self.addWidget(frame("", column(self.difference, card, grow=self.difference)))
        self.setSizes([540, 500])

        self.details.currentChanged.connect(self._details.setCurrentIndex)
        for signal in (self.tabs.currentChanged, search.textChanged, self.measure.currentIndexChanged):
            signal.connect(self._list)
        self.pair.activated.connect(self._choose_pair)
        self.bars.chosen.connect(self._show_means)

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
        refill(self.pair, dict(enumerate(contrast_name(*pair) for pair in comparison.pairs())), 0)
        self.pair.setVisible(self.pair.count() > 1)
        gains = presenting.gain_rows(comparison.conditions)
        self.gains.show_rows(
            [_bar_row(one, f"95% interval: {span(one.bars[0].interval)}") for one in gains], whole=True
        )
        headers = dict.fromkeys(["Fitted to", *comparison.prediction], "")
        rows = [[Cell(name), *(Cell(number(v)) for v in own.values())] for name, own in comparison.prediction.items()]
        self.prediction.show_cells(headers, rows, whole=True)
        self.prediction.setVisible(bool(rows))
        self._prediction_key.setText(f"{_PREDICTION if rows else ''} {comparison.prediction_note}".strip())
        for place, content in enumerate((comparison.means, gains, rows or comparison.prediction_note)):
            self.details.setTabVisible(place, bool(content))
        self.details.setCurrentIndex(0 if comparison.means else 1)
        self._choose_pair()

    def _choose_pair(self) -> None:
        if comparison := self.comparison:
            a, b = comparison.pairs()[self.pair.currentIndex()]
            by_name = {one.name: one for one in comparison.conditions}
            colours = presenting.contrast_colours(comparison.conditions, a, b)
            self.difference.show_pair((by_name[a], by_name[b], colours) if a in by_name and b in by_name else None)
            self._list()

    def _list(self) -> None:
        if not (comparison := self.comparison):
            return
        tab, (a, b) = self.tabs.currentIndex(), comparison.pairs()[self.pair.currentIndex()]
        conditions, differences = comparison.conditions, comparison.between(a, b, categories=tab == _CATEGORIES)
        has_weights = any(one.weights for one in conditions)
        if tab == _CLEAREST:
            rows = presenting.difference_rows(conditions, differences)
            key = f"Effect in bits, {contrast_name(a, b)}."
        else:
            measure = self.measure.currentData() if has_weights else "effect"
            values = [
                getattr(one, f"category_{measure}s" if tab == _CATEGORIES else f"{measure}s") for one in conditions
            ]
            rows = presenting.grouped_rows(conditions, values, differences if measure == "effect" else ())
            key = f"{_MEASURES[measure]} in each condition."
        if tab == _CLEAREST and any(one.interval for one in differences):
            key += " Lines are 95% intervals."
        self.key.setText(f"{key} {'* Adjusted p < 0.05.' if comparison.unit else 'Nothing was tested.'}")
        self.measure.setVisible(tab != _CLEAREST and has_weights)
        by_name, word = {one.concept: one for one in differences}, self.search.text().strip().casefold()
        rows = [one for one in rows if word in one.label.casefold()]
        self.bars.show_rows([_bar_row(one, _explained(one, by_name.get(one.label))) for one in rows])
        self.bars.choose(None)

    def _show_means(self, chosen: BarRow) -> None:
        if (comparison := self.comparison) and self.tabs.currentIndex() != _CATEGORIES:
            means = [one for one in comparison.means if one.concept == chosen.label]
            self.means.show_means(means, presenting.colours(comparison.conditions))
            self.details.setTabText(0, f"Viewers on {chosen.label[:14]}".replace("&", "&&"))


def _explained(shown: Row, difference: Difference | None) -> str:
    parts = [f"{shown.label}: {', '.join(number(bar.value, 2) for bar in shown.bars)}."]
    if difference:
        parts.append(f"Effect, {difference.contrast}: {number(difference.difference, 2)} bits.")
        if difference.interval:
            parts.append(f"95% interval: {span(difference.interval)}.")
        if difference.p_adjusted is not None:
            parts.append(f"Adjusted p: {p_value(difference.p_adjusted)}.")
        parts.append(difference.caution)
    return " ".join(parts).strip()


def _bar_row(shown: Row, explanation: str) -> BarRow:
    bars = tuple(Bar(b.value, b.colour, (b.interval[0], b.interval[1]) if b.interval else None) for b in shown.bars)
    return BarRow(shown.label, bars, explanation, shown.text or " ", key=shown.label)
