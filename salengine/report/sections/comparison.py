"""A comparison's answer. For a scan of all concepts, also the conditions' preferences and where those differ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ...comparison import presenting
from ...comparison.comparison import AREAS, CONCEPTS, Comparison
from ...comparison.difference_maps import difference_map
from ...comparison.plots import MOST_PANELS, differences_figure
from ...errors import UserError
from ...figures.charts import Panel, bars
from ...figures.drawing import Drawing
from ...figures.grids import Scale, Strip, Tile
from ...figures.numbers import number
from ...figures.overlay import signed_limit, signed_overlay
from ...progress import Progress
from .. import compared
from ..document import Block, Figure, Paragraph
from ..findings import Findings
from ..outline import Pictures
from .concepts import halves
from .group_results import group_results, means_figures, result_paragraphs
from .pictures import chosen_images, grid_figures

_CLEAREST, _MOST_PAIRS, _MOST_BARS = 15, 4, 90

Pairs = Sequence[tuple[str, str]]


def comparison(findings: Findings, pictures: Pictures, progress: Progress) -> Iterator[Block]:
    if not findings.compared:
        return
    result = compared.without_folders(findings.compared)
    yield Paragraph(result.verdict())
    if findings.comparison_is_outdated:
        text = "This comparison was made with other data or another filter than the rest of this report."
        yield Paragraph(text, "caution")
    if result.notes:
        yield Paragraph(" ".join(findings.redacted(result.notes)), "note" if result.unit else "caution")
    if result.measured in (AREAS, CONCEPTS):
        yield from group_results(result)
        yield compared.conditions_table(result)
    else:
        yield from _scan(findings, result, pictures, progress)


def _scan(findings: Findings, result: Comparison, pictures: Pictures, progress: Progress) -> Iterator[Block]:
    """All concepts at once."""
    found = [one for one in result.differences if one.significant]
    if result.unit:
        yield Paragraph("This scan is exploratory: it tested every concept in the images, and none chosen beforehand.")
    yield from result_paragraphs(result, found)
    clearest = {one.concept for one in found[:MOST_PANELS]}
    yield from means_figures(result, [mean for mean in result.means if mean.concept in clearest])
    caption = "The differences that are largest for their uncertainty."
    caption += " None of them is significant." if result.unit and not found else ""
    drawing = Drawing(partial(differences_figure, result.conditions, result.differences))
    yield Figure("clearest-differences", f"{caption} {compared.stars(result)}", drawing)
    yield compared.differences_table(result, most=_CLEAREST)
    if result.category_differences:
        yield compared.differences_table(result, categories=True, most=_CLEAREST)
    yield compared.conditions_table(result)
    if gains := presenting.gain_rows(result.conditions):
        lines = " Lines are 95% intervals." if any(one.gain_interval for one in result.conditions) else ""
        yield Figure("gains", compared.GAIN + lines, Drawing(partial(bars, [Panel("Gain", gains, marks=[1])], ())))
    names = {one.name for one in result.conditions}
    # Of many pairs of conditions, those with the clearest difference.
    pairs = [pair for pair in dict.fromkeys((one.a, one.b) for one in result.differences) if names >= set(pair)]
    if not pairs:
        return
    yield from _preferences(result, list(presenting.colours(result.conditions).items()))
    try:
        yield from _maps(findings, result, pairs[:_MOST_PAIRS], pictures, progress)
    except UserError as error:
        yield Paragraph(f"There are no difference maps. {findings.redacted([str(error)])[0]}", "note")
    if table := compared.prediction_table(result):
        yield table
    if result.prediction_note:
        yield Paragraph(result.prediction_note, "note")


def _preferences(result: Comparison, legend: list[tuple[str, str]]) -> Iterator[Block]:
    def marks(panels: Sequence[Panel]) -> str:
        return " * The effects differ (adjusted p < 0.05)." * any(row.text for one in panels for row in one.rows)

    panels = [Panel(axis, compared.grouped_rows(result, m, categories=True)) for m, axis in compared.AXES.items()]
    panels = [panel for panel in panels if panel.rows]
    caption = f"Categories in each condition, on the common scale.{marks(panels)}"
    if panels:
        yield Figure("condition-categories", caption, Drawing(partial(bars, panels, legend)))
    for measure, axis in compared.AXES.items():
        if rows := compared.grouped_rows(result, measure, most=min(40, _MOST_BARS // len(legend))):
            panels = halves(axis, rows)
            caption = f"The concepts with the highest and lowest mean {measure}, in each condition.{marks(panels)}"
            yield Figure(f"condition-{measure}s", caption, Drawing(partial(bars, panels, legend, one_scale=True)))


def _maps(
    findings: Findings, result: Comparison, pairs: Pairs, pictures: Pictures, progress: Progress
) -> Iterator[Block]:
    stimuli = chosen_images(findings, pictures)
    found = [
        [difference_map(result.condition(a), result.condition(b), stimulus, progress) for a, b in pairs]
        for stimulus in progress.track(stimuli, "Drawing difference maps")
    ]
    limit, strips = signed_limit(values for row in found for values in row), []
    colours = {pair: presenting.contrast_colours(result.conditions, *pair) for pair in pairs}
    for stimulus, row in zip(stimuli, found, strict=True):
        photo = findings.photo(stimulus)
        tiles = [
            Tile(signed_overlay(photo, values, limit, colours[a, b]), f"{a} minus {b}")
            for (a, b), values in zip(pairs, row, strict=True)
        ]
        strips.append(Strip(stimulus.name, [Tile(photo, "Image"), *tiles]))
    scales = [Scale(f"Preferred by up to {number(limit, 1)} bits", colours[a, b], (b, a)) for a, b in pairs]
    caption = "Each place in the colour of the condition with the higher fitted preference for it."
    caption += " The maps illustrate, and test nothing."
    yield from grid_figures("difference-maps", caption, strips, scales)
