"""All about one image, on one page."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...data.images import Stimulus
from ...evaluation.metrics import METRICS
from ...figures.bars import Bar, Row
from ...figures.charts import Panel, bars
from ...figures.colours import DRAWS, REPELS, half_share
from ...figures.drawing import Drawing
from ...figures.grids import Strip, grid
from ...figures.numbers import number, share
from ...models.running import screens_for
from ...progress import Progress
from ..document import TEXT, Block, Column, Figure, Paragraph, Table
from ..findings import DENSITY, Findings
from ..provenance import describe_data, identify_model
from .areas import measures_table

_ROOM, _ROW, _TABLE, _REASONS, _PICTURES = 172.0, 4.7, 18.0, 59.0, 72.0
"""Heights in mm: what a page has left for figures and tables, and what each of them takes."""
_BITS = (
    "Each bit doubles the attention. A name is the concept that the model's features usually respond to, and “no” "
    "marks their absence. The rest of the image competes for the same attention."
)


def one_image(findings: Findings, stimulus: Stimulus, progress: Progress) -> Iterator[Block]:
    """Keys hold the image's hash, so that a caption written for it never stands under another."""
    key, first = image_key(stimulus), next(iter(findings.models))
    tables = list(_tables(findings, stimulus, key, progress))
    room = _ROOM - sum(_TABLE + _ROW * len(table.rows) for table in tables) - 4 * (len(findings.models) - 1)
    density, explainer = findings.density(first, stimulus, progress), findings.explainer(first, stimulus, progress)
    if density is not None:
        half = half_share(density)
        yield Paragraph(
            f"{findings.titles[first]} expects half of the fixations in {share(half, 1)} of the image. At its peak, a "
            f"fixation is {number(float(density.max()), 0)} times as likely as by chance."
        )
    if screens := screens_for(findings.models[first], stimulus):
        yield Paragraph(
            f"Its {len(screens)} screens were predicted one by one, and dashed lines mark the folds. An area's figures "
            "are those of its own screen, with nothing assumed about scrolling."
        )
    outlines = findings.outlines(stimulus)
    tiles = [replace(findings.density_tile(model, stimulus, progress), areas=outlines) for model in findings.models]
    tiles.insert(0, findings.image_tile(stimulus, areas=True))
    reasons = explainer if room > _REASONS + _PICTURES else None
    tallest = max(_PICTURES / 2, room - _REASONS * bool(reasons))
    across = 2 if len(tiles) == 4 and tallest > 1.5 * _PICTURES else 4
    numbered = " Areas are numbered as in the table." * bool(outlines)
    drawing = Drawing(partial(grid, [Strip("", tiles)], [DENSITY], across=across, tallest=tallest))
    yield Figure(f"{key}-maps", f"The image, and where people are predicted to look.{numbered}", drawing)
    if reasons:
        x, y = reasons.peak()
        why = reasons.why((x, y, x, y), 5)
        rows = [Row(name, [Bar(bits, DRAWS if bits > 0 else REPELS)], number(bits, 2)) for name, bits in why.parts()]
        caption = f"Why the peak, at x {x:.0f} and y {y:.0f}, is {number(why.total, 2)} bits above chance. {_BITS}"
        yield Figure(f"{key}-reasons", caption, Drawing(partial(bars, [Panel("Bits", rows)], (), snug=True)))
    yield from tables
    found = {stimulus.name: fixations} if (fixations := findings.dataset.fixations.get(stimulus.name)) else {}
    alone = replace(findings.dataset, name=stimulus.name, stimuli=(stimulus,), fixations=found, problems=())
    models = [
        f"{findings.titles[name]}. {identify_model(name, model)} Density: {findings.readout(name, stimulus)}."
        + " It was trained on this image." * findings.trained_on(name, stimulus)
        for name, model in findings.models.items()
    ]
    yield Paragraph(" ".join([*findings.redacted(models), *describe_data(alone)[1:]]), "note")


def image_key(stimulus: Stimulus) -> str:
    return f"image-{stimulus.digest()[:8]}"


def _tables(findings: Findings, stimulus: Stimulus, key: str, progress: Progress) -> Iterator[Table]:
    if findings.dataset.areas.get(stimulus.name):
        yield measures_table(f"{key}-areas", findings, [stimulus], progress)
    scored = {model: scores for model in findings.models if (scores := findings.scores(model, stimulus))}
    if rows := [[findings.titles[model], *(scores[m.key] for m in METRICS)] for model, scores in scored.items()]:
        columns = [Column("Model", TEXT), *(Column(metric.title) for metric in METRICS)]
        yield Table(f"{key}-scores", "Scores against the fixations.", columns, rows).without_empty_columns()
