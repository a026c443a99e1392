"""Where each group or condition really looked, on a few images."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from string import ascii_uppercase

from ...data.areas import colours_by_name
from ...data.dataset import Dataset
from ...data.images import Stimulus
from ...evaluation.metrics import heat_map
from ...figures.colours import MARKS, SEQUENTIAL
from ...figures.grids import Scale, Strip, Tile
from ...figures.numbers import number
from ...figures.overlay import in_grey, overlay
from ...models import maps
from ...progress import Progress
from ...study.attention import DENSITY_SIDE
from ...words import counted
from ..document import Block
from ..findings import Findings
from ..outline import Pictures
from .pictures import chosen_images, grid_figures

_SCALE = Scale(
    "Density of fixations (one square-root scale for each image)", SEQUENTIAL, ("0", "the image's highest peak")
)


def heat_maps(findings: Findings, pictures: Pictures, progress: Progress) -> Iterator[Block]:
    if not (groups := findings.groups) or not (stimuli := chosen_images(findings, pictures)):
        return
    strips = [
        Strip(f"{letter}   {stimulus.name}", _tiles(findings, groups, stimulus))
        for letter, stimulus in zip(ascii_uppercase, progress.track(stimuli, "Drawing heat maps"), strict=False)
    ]
    colours = colours_by_name(findings.dataset.areas, MARKS)
    named = {area.name: colours[area.name] for s in stimuli for area in findings.dataset.areas.get(s.name, ())}
    caption = "Observed heat maps: the recorded fixations, blurred by one degree. A peak is a multiple of chance."
    if named:
        caption += " Outlines are the areas of interest."
    if not pictures.names:
        caption += " The images were taken at even steps, whatever their maps."
    yield from grid_figures("heat-maps", f"{caption} The maps illustrate, and test nothing.", strips, [_SCALE], named)


def _tiles(findings: Findings, groups: Mapping[str, Dataset], stimulus: Stimulus) -> list[Tile]:
    photo, shape = findings.photo(stimulus), maps.fit_within(stimulus.shape, DENSITY_SIDE)
    outlines = [replace(outline, tag="") for outline in findings.outlines(stimulus)]
    gaze = {name: part.fixations[stimulus.name] for name, part in groups.items() if stimulus.name in part.fixations}
    densities = {name: heat_map(own, stimulus.shape, findings.dataset.degree_px, shape) for name, own in gaze.items()}
    highest = max((float(density.max()) for density in densities.values()), default=0)
    tiles = [Tile(photo, "Image", areas=outlines)]
    for name, density in densities.items():
        detail = f"{counted(len(gaze[name]), 'fixation')}, peak {number(float(density.max()) * density.size, 0)}×"
        tiles.append(Tile(overlay(in_grey(photo), density, 0.85, highest), name, detail, areas=outlines))
    return tiles
