"""Groups or conditions on what the user chose to measure: prose, means with each viewer, tests and time courses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ...comparison.comparison import AREAS, Comparison
from ...comparison.plots import MOST_PANELS, means_figure, time_course_figure
from ...comparison.results import Difference, GroupMean, axis_title, display_scale
from ...comparison.trials import BOTH, VIEWERS
from ...figures.drawing import Drawing
from ..apa import result_sentence
from ..document import INTERVAL, TEXT, Block, Column, Figure, P, Paragraph, Table

_MOST_SENTENCES = 12
_LISTED = 40


def group_results(comparison: Comparison) -> Iterator[Block]:
    yield from result_paragraphs(comparison, comparison.differences)
    yield from means_figures(comparison, comparison.means)
    noun = "area" if comparison.measured == AREAS else "concept"
    for measure in sorted({mean.measure for mean in comparison.means}):
        yield _means_table(comparison, noun, measure)
    for measure in sorted({one.measure for one in comparison.differences}):
        yield _tests_table(comparison, noun, measure)
    if comparison.time_courses:
        caption = (
            "The share of the time in which gaze rested on each area, from the image's onset. Bands are 95% intervals "
            "over viewers. The time courses were not tested."
        )
        draw = partial(time_course_figure, comparison.conditions, comparison.time_courses)
        yield Figure("time-courses", caption, Drawing(draw))


def result_paragraphs(comparison: Comparison, differences: Sequence[Difference]) -> Iterator[Paragraph]:
    """The clearest results, with a paragraph for each area or concept."""
    sentences: dict[str, list[str]] = {}
    for one in differences[:_MOST_SENTENCES]:
        sentences.setdefault(one.concept, []).append(result_sentence(comparison, one))
    yield from (Paragraph(" ".join(own)) for own in sentences.values())
    if len(differences) > _MOST_SENTENCES:
        yield Paragraph(f"These are the clearest {_MOST_SENTENCES} of {len(differences)} results.", "note")


def means_figures(comparison: Comparison, means: Sequence[GroupMean]) -> Iterator[Figure]:
    """As many as it takes to give each measure of each area a panel."""
    panels = list(dict.fromkeys((mean.concept, mean.measure) for mean in means))
    for number, start in enumerate(range(0, len(panels), MOST_PANELS), 1):
        shown = [mean for mean in means if (mean.concept, mean.measure) in panels[start : start + MOST_PANELS]]
        key = f"group-means-{number}" if start else "group-means"
        yield Figure(
            key, _means_caption(comparison, shown), Drawing(partial(means_figure, comparison.conditions, shown))
        )


def _point(comparison: Comparison) -> str:
    """What each value of a group's mean stands for."""
    identified = comparison.unit in (BOTH, VIEWERS) or sum(one.viewers or 0 for one in comparison.conditions) > 2
    return "viewer" if identified else "image"


def _means_caption(comparison: Comparison, means: Sequence[GroupMean]) -> str:
    point = _point(comparison)
    if means[0].predictors:
        return f"Each {point}'s mean against {comparison.by}, with the least-squares line."
    caption = f"Means by {comparison.by}. Each small point is one {point}, and the large one is the mean"
    caption += f", with its 95% interval over {point}s." if any(mean.interval for mean in means) else "."
    if any(mean.chance is not None for mean in means):
        caption += " A dashed line is what looking at random would give."
    return caption


def _means_table(comparison: Comparison, noun: str, measure: str) -> Table:
    factor, _, decimals = display_scale(measure)
    columns = [Column(noun.title(), TEXT), Column("Condition", TEXT), Column("n", decimals=0)]
    columns += [Column("M", decimals=decimals), Column("SD", decimals=decimals), Column("95% CI", INTERVAL, decimals)]
    columns.append(Column("By chance", decimals=decimals))
    rows = [
        [mean.concept, mean.condition, mean.n, *_scaled(factor, mean.mean, mean.sd, mean.interval, mean.chance)]
        for mean in comparison.means
        if mean.measure == measure
    ]
    caption = f"{axis_title(measure)} by {comparison.by}. n counts {_point(comparison)}s."
    return Table(f"means-{measure}", caption, columns, rows, _LISTED).without_empty_columns()


def _tests_table(comparison: Comparison, noun: str, measure: str) -> Table:
    factor, _, decimals = display_scale(measure)
    differences = [one for one in comparison.differences if one.measure == measure]
    estimate = (
        Column("Slope", decimals=decimals + 2) if differences[0].is_slope else Column("Difference", decimals=decimals)
    )
    columns = [Column(noun.title(), TEXT), Column("Contrast", TEXT), estimate]
    columns += [replace(estimate, title="95% CI", kind=INTERVAL), Column("t", decimals=2), Column("df", decimals=1)]
    columns += [Column("p", P), Column("Effect size", decimals=2), Column("As", TEXT)]
    rows = [
        [
            one.concept,
            one.contrast,
            *_scaled(factor, one.difference, one.interval),
            *((one.test.t, one.test.df) if one.test else (None, None)),
            one.p_adjusted,
            one.effect_size,
            one.effect_size_name or None,
        ]
        for one in differences
    ]
    caption = f"{axis_title(measure)}: "
    if comparison.unit is None:
        caption += "differences, which were not tested."
    else:
        caption += f"tests over {comparison.unit}."
        if len(comparison.differences) > 1:
            caption += f" Intervals and p values are adjusted for {len(comparison.differences)} tests."
    return Table(f"tests-{measure}", caption, columns, rows, _LISTED).without_empty_columns()


def _scaled(factor: float, *values: float | Sequence[float] | None) -> Iterator[float | list[float] | None]:
    """Numbers and intervals in the unit that is shown."""
    for value in values:
        if isinstance(value, Sequence):
            yield [factor * end for end in value]
        else:
            yield None if value is None else factor * value
