"""Which concepts and categories draw and repel gaze, under each aligned model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ...figures.bars import Bar, Row
from ...figures.charts import Panel, bars
from ...figures.colours import CATEGORY_COLOURS
from ...figures.drawing import Drawing
from ...figures.numbers import number
from ...progress import Progress
from ...semantics.alignment import alignment_of
from ...semantics.weights import MEASURES, Importance, SemanticWeights, semantic_weights
from ...words import joined
from ..compared import AXES
from ..document import INTERVAL, TEXT, Block, Column, Figure, Paragraph, Table
from ..findings import Findings
from ..outline import Pictures

_NAMED, _SHOWN, _LISTED = 3, 60, 12


def concepts(findings: Findings, _pictures: Pictures, _progress: Progress) -> Iterator[Block]:
    aligned = [name for name, model in findings.models.items() if alignment_of(model)]
    for place, name in enumerate(aligned, 1):
        yield from _of_model(semantic_weights(findings.models[name]), findings.titles[name], f"-{place}" * (place > 1))


def halves(axis: str, rows: Sequence[Row]) -> list[Panel]:
    """A long list in two panels, which stand side by side on a page."""
    middle = -(-len(rows) // 2)
    return [Panel(axis, rows)] if len(rows) < 16 else [Panel(axis, rows[:middle]), Panel(axis, rows[middle:])]


def _of_model(weights: SemanticWeights, title: str, suffix: str) -> Iterator[Block]:
    ranked = list(weights.strongest("weight", 2 * _NAMED))
    if few := len(ranked) // 2:
        highest, lowest = joined(ranked[:few]), joined(ranked[::-1][:few])
        yield Paragraph(f"Under {title}, the highest weights are those of {highest}, and the lowest those of {lowest}.")
    yield Paragraph(" ".join(weights.notes()), "note")
    has_intervals = any(one.effect_interval for one in weights.concepts.values())
    lines = " Lines are 95% bootstrap intervals over images." if has_intervals else ""
    for measure, axis in AXES.items():
        if shown := weights.strongest(measure, _SHOWN):
            present = {one.category for one in shown.values()}
            legend = [(name, colour) for name, colour in CATEGORY_COLOURS.items() if name in present]
            drawing = Drawing(partial(bars, halves(axis, _rows(shown, measure)), legend, one_scale=True))
            caption = f"The concepts with the highest and lowest {measure} under {title}. {MEASURES[measure]}{lines}"
            yield Figure(f"concept-{measure}s{suffix}", caption, drawing)
    panels = [Panel(axis, _rows(weights.categories, measure)) for measure, axis in AXES.items()]
    caption = f"The categories under {title}, each as the mean of its concepts.{lines}"
    yield Figure(f"categories{suffix}", caption, Drawing(partial(bars, panels, ())))
    columns = [Column("Concept", TEXT), Column("Category", TEXT), Column("Images", decimals=0)]
    columns += [Column("Model-labelled", decimals=0)]
    for measure in AXES:
        columns += [Column(measure.title(), decimals=2), Column(f"95% interval of {measure}", INTERVAL, 2)]
    rows = [
        [name, c.category, c.images, c.model_labelled, c.effect, c.effect_interval, c.weight, c.weight_interval]
        for name, c in weights.concepts.items()
        if not c.estimated
    ]
    caption = (
        f"The concepts that were measured under {title}, from the highest effect down, with the images behind each."
    )
    yield Table(f"concept-table{suffix}", caption, columns, rows, _LISTED).without_empty_columns()


def _rows(values: Mapping[str, Importance], measure: str) -> list[Row]:
    return [
        Row(name, [Bar(v := one.value(measure), CATEGORY_COLOURS[one.category], one.interval(measure))], number(v, 2))
        for name, one in values.items()
    ]
