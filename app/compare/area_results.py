"""The tests of areas or chosen concepts, with the group means and the time course of the selected one."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from salengine.comparison.comparison import Comparison
from salengine.comparison.presenting import colours
from salengine.comparison.results import EFFECT, Difference, GroupMean, display_scale, measure_of
from salengine.figures.numbers import NONE, number, p_value, span

from ..widgets.bars import Legend
from ..widgets.number_table import Cell, NumberTable
from ..widgets.parts import Caption, column, frame, label, row, tip
from .plots import MeansPlot, TimeCoursePlot

_HEADERS = {
    "Tested": "Click a row to see its means and its time course.",
    "Difference": "The first condition's mean minus the second's. For a continuous column, the change for one unit.",
    "95% interval": "Corrected for the number of tests, so it leaves out 0 exactly when p is below 0.05.",
    "Test": "With both viewers and images as random, wherever the design allows it.",
    "Effect size": "Cohen's d between viewers, dz within viewers, or Pearson's r for a slope.",
    "p": "Corrected for the number of tests.",
}
_MEANS_KEY = "Small points are viewers, with the mean and its 95% interval beside them. The dashed line is chance."
_COURSE_KEY = "Bands are 95% intervals over viewers. They describe, and test nothing."


class AreaResults(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self.verdict, self.notes = label(role="title", wrap=True), label(role="warning", wrap=True)
        self.table, self.legend = NumberTable("Tests"), Legend({})
        self.table.setMinimumHeight(70)
        self.means, self.course = MeansPlot(), TimeCoursePlot()
        self._titles = Caption("title"), Caption("title")
        self.numbers, self._key = label(wrap=True), label(_MEANS_KEY, "muted", wrap=True)
        tests = frame("card", column(self.verdict, self.notes, self.table, margins=12, grow=self.table))
        means = frame(
            "card", column(self._titles[0], self.means, self.numbers, self._key, margins=12, spacing=4, grow=self.means)
        )
        parts = self._titles[1], self.course, self.legend, label(_COURSE_KEY, "muted", wrap=True)
        self._course_card = frame("card", column(*parts, margins=12, spacing=4, grow=self.course))
        plots = row(spacing=10)
        for card in (means, self._course_card):
            plots.addWidget(card, 1)
        self.setLayout(column(tests, plots, spacing=10, grow=plots))
        self.table.currentCellChanged.connect(self._show_selected)

    def show_comparison(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.verdict.setText(comparison.verdict())
        self.verdict.setToolTip(tip(comparison.method))
        self.legend.show_colours(colours(comparison.conditions))
        rows = [_cells(one) for one in comparison.differences]
        self.table.show_cells(_HEADERS, rows)
        shown = min(len(rows), 4.5)
        header, rows_height = self.table.horizontalHeader(), self.table.verticalHeader().defaultSectionSize() * shown
        self.table.setFixedHeight(header.sizeHint().height() + int(rows_height) + 4)
        self.table.setCurrentCell(0, 0)

    def _show_selected(self, place: int) -> None:
        if not (comparison := self.comparison) or place < 0:
            return
        difference, colour = comparison.differences[place], colours(comparison.conditions)
        notes = " ".join(filter(None, [*comparison.notes, "" if difference.significant else difference.caution]))
        self.notes.setText(notes)
        self.notes.setVisible(bool(notes))
        means = comparison.means_of(difference)
        self.means.show_means(means, colour)
        self.numbers.setText("  ·  ".join(map(_described, means)))
        self._key.setVisible(not difference.is_slope and comparison.unit is not None)
        courses = [one for one in comparison.time_courses if one.area == difference.concept]
        self.course.show_courses(courses, colour)
        self._course_card.setVisible(bool(courses))
        self.legend.setVisible(len(courses) > 1)
        self._titles[0].setText(difference.concept)
        self._titles[1].setText(f"{difference.concept} over time")


def _cells(one: Difference) -> list[Cell]:
    factor, unit, decimals = display_scale(one.measure)
    decimals += one.is_slope
    what = one.concept if one.measure == EFFECT else f"{one.concept}, {measure_of(one.measure).title.lower()}"
    interval = span([factor * end for end in one.interval or ()], decimals)
    test = f"t({number(one.test.df, 1)}) = {number(one.test.t, 2)}" if one.test else NONE
    size = NONE if one.effect_size is None else f"{one.effect_size_name} = {number(one.effect_size, 2)}"
    return [
        Cell(f"{what}: {one.contrast}", f"{what}: {one.contrast}"),
        Cell(f"{number(factor * one.difference, decimals)} {unit}".strip()),
        Cell(interval),
        Cell(test),
        Cell(size, f"95% interval: {span(one.effect_size_interval)}"),
        Cell(p_value(one.p_adjusted) + (" (!)" if one.caution else ""), one.caution, bold=one.significant),
    ]


def _described(mean: GroupMean) -> str:
    factor, _, decimals = display_scale(mean.measure)
    sd = number(mean.sd and factor * mean.sd, decimals)
    numbers = f"M = {number(factor * mean.mean, decimals)}, SD = {sd}, n = {mean.n}".replace(" ", "\N{NO-BREAK SPACE}")
    return numbers if mean.predictors else f"{mean.condition}: {numbers}"
