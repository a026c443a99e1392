"""What the sections with images share."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ...data.images import Stimulus
from ...data.sampling import spread_sample
from ...figures.drawing import Drawing
from ...figures.grids import MOST_ACROSS, Scale, Strip, grid
from ..document import Figure
from ..findings import Findings
from ..outline import Pictures

_MOST_LINES = 4


def chosen_images(findings: Findings, pictures: Pictures) -> Sequence[Stimulus]:
    """Those that the user picked, or else a sample of those with areas, if any have some."""
    dataset = findings.dataset
    if picked := [findings.stimuli[name] for name in pictures.names if name in findings.stimuli]:
        return picked
    with_areas = tuple(stimulus for stimulus in dataset.fixated if dataset.areas.get(stimulus.name))
    return spread_sample(with_areas or dataset.fixated or dataset.stimuli, pictures.count)


def grid_figures(
    key: str, caption: str, strips: Sequence[Strip], scales: Sequence[Scale], areas: Mapping[str, str] | None = None
) -> Iterator[Figure]:
    """As many as it takes for each to fit a page. `areas` has the colour of each name, for a legend."""
    if not strips:
        return
    tiles = max(len(strip.tiles) for strip in strips)
    each = max(1, _MOST_LINES * max(1, 4 // tiles) // math.ceil(tiles / MOST_ACROSS))
    each = math.ceil(len(strips) / math.ceil(len(strips) / each))
    for number, start in enumerate(range(0, len(strips), each), 1):
        drawing = Drawing(partial(grid, strips[start : start + each], scales, legend=list((areas or {}).items())))
        yield Figure(f"{key}-{number}", f"{caption} (Continued.)", drawing) if start else Figure(key, caption, drawing)
