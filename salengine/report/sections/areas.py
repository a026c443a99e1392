"""Areas of interest, with the attention that they are predicted to get and the attention that they got."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...data.area_measures import measure_areas
from ...data.images import Stimulus
from ...figures.grids import Strip
from ...progress import Progress
from ..document import SHARE, TEXT, Block, Column, Table
from ..findings import DENSITY, Findings
from ..outline import Pictures
from .pictures import grid_figures

_LISTED = 60


def areas(findings: Findings, pictures: Pictures, progress: Progress) -> Iterator[Block]:
    count = pictures.count
    if not (stimuli := [s for s in findings.dataset.stimuli if findings.dataset.areas.get(s.name)]):
        return
    model, strips = next(iter(findings.models)), []
    for stimulus in stimuli[: 2 * count]:
        predicted = replace(findings.density_tile(model, stimulus, progress), areas=findings.outlines(stimulus))
        strips.append(Strip(stimulus.name, [findings.image_tile(stimulus, areas=True), predicted]))
    caption = "The areas of interest, numbered as in the table"
    caption += f", on the first {len(strips)} of {len(stimuli):,} images" * (len(strips) < len(stimuli))
    yield from grid_figures("area-pictures", f"{caption}.", strips, [DENSITY])
    yield replace(measures_table("area-measures", findings, stimuli, progress), most=_LISTED)


def measures_table(key: str, findings: Findings, stimuli: Sequence[Stimulus], progress: Progress) -> Table:
    """With the first model's predictions."""
    dataset, model, rows = findings.dataset, next(iter(findings.models)), []
    for stimulus in progress.track(stimuli, "Measuring areas"):
        density = findings.density(model, stimulus, progress)
        numbers = findings.area_numbers(stimulus)
        for m in measure_areas(dataset, stimulus, density):
            shares = m.image_share, m.predicted_share, m.observed_share
            looked = m.viewings_that_looked / m.viewings if m.viewings and m.viewings_that_looked is not None else None
            image = stimulus.name if len(stimuli) > 1 else None
            rows.append([image, numbers[m.name], m.name, *shares, m.fixations, looked, m.dwell_ms, m.first_fixation_ms])
    columns = [Column("Image", TEXT), Column("#", decimals=0), Column("Area", TEXT)]
    columns += [Column(title, SHARE, 1) for title in ("Surface", "Predicted", "Observed")]
    columns += [Column("Fixations", decimals=0), Column("Looked", SHARE, 0)]
    columns += [Column("Dwell (ms)", decimals=0), Column("First look (ms)", decimals=0)]
    caption = f"Each area's share of the image's surface, and of the fixations that {findings.titles[model]} predicts."
    if any(stimulus.name in dataset.fixations for stimulus in stimuli):
        caption += " “Observed” is its share of the real ones, and “Looked” the share of viewings that reached it."
    return Table(key, caption, columns, rows).without_empty_columns()
