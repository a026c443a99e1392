"""Conditions side by side: their gains, their preferences, and where those differ on images."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ...comparison import presenting
from ...comparison.comparison import AREAS, Comparison
from ...comparison.difference_maps import difference_map
from ...comparison.plots import means_figure
from ...data.sampling import spread_sample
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
from .concepts import halves
from .pictures import grid_figures

_CLEAREST, _MOST_PAIRS, _MOST_BARS = 15, 4, 90

Pairs = Sequence[tuple[str, str]]


def comparison(findings: Findings, count: int, progress: Progress) -> Iterator[Block]:
    if not findings.compared:
        return
    result = compared.without_folders(findings.compared)
    legend, names = list(presenting.colours(result.conditions).items()), [one.name for one in result.conditions]
    # Of many pairs, those with the clearest difference.
    clearest = list(dict.fromkeys((one.a, one.b) for one in result.differences))[:_MOST_PAIRS]
    pairs = [pair for pair in result.pairs() if pair in clearest]
    yield Paragraph(f"By {result.by}: {', '.join(names[:-1])} and {names[-1]}. {result.verdict()}")
    if findings.compared.outdated(findings.dataset):
        yield Paragraph(
            "This comparison was made with other data or another filter than the rest of this report.", "caution"
        )
    if result.notes:
        yield Paragraph(" ".join(findings.redacted(result.notes)), "note" if result.unit else "caution")
    if result.measured == AREAS or any(one.b not in names for one in result.differences):
        caption = "Each condition's mean with its 95% interval over viewers, and each viewer as a point."
        yield Figure("group-means", caption, Drawing(partial(means_figure, result.conditions, result.means)))
        yield compared.conditions_table(result)
        return
    gains = [Panel("Overall gain", presenting.gain_rows(result.conditions), marks=[1])]
    lines = " Lines are 95% intervals." * any(one.gain_interval for one in result.conditions)
    if gains[0].rows:
        yield Figure("gains", compared.GAIN + lines, Drawing(partial(bars, gains, ())))
    yield compared.conditions_table(result)
    yield from _preferences(result, legend)
    panels = [
        Panel(f"{a} minus {b} (bits)", presenting.difference_rows(result.conditions, result.between(a, b)[:_CLEAREST]))
        for a, b in pairs
    ]
    caption = "The differences that are largest for their uncertainty, each in the colour of the one that prefers it."
    caption += f" These are the clearest {len(pairs)} of {len(result.pairs())} pairs." * (pairs != result.pairs())
    drawing = Drawing(partial(bars, panels, legend, one_scale=True))
    yield Figure("clearest-differences", f"{caption} {compared.stars(result)}", drawing)
    yield compared.differences_table(result, most=_CLEAREST)
    yield compared.differences_table(result, categories=True, most=_CLEAREST)
    try:
        yield from _maps(findings, result, pairs, count, progress)
    except UserError as error:
        yield Paragraph(f"There are no difference maps. {findings.redacted([str(error)])[0]}", "note")
    if table := compared.prediction_table(result):
        yield table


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


def _maps(findings: Findings, result: Comparison, pairs: Pairs, count: int, progress: Progress) -> Iterator[Block]:
    dataset = findings.dataset
    stimuli = spread_sample(dataset.fixated or dataset.stimuli, count + count % 2 if len(pairs) == 1 else count)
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
    caption = (
        "Each place in the colour of the condition that prefers it, with gains and centre biases taken out. "
        "The images are taken at even steps, whatever their maps."
    )
    yield from grid_figures("difference-maps", caption, strips, scales)
