"""What the sections with images share."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial

from ...figures.drawing import Drawing
from ...figures.grids import MOST_ACROSS, Scale, Strip, grid
from ..document import Figure

_MOST_LINES = 4


def grid_figures(key: str, caption: str, strips: Sequence[Strip], scales: Sequence[Scale]) -> Iterator[Figure]:
    """As many as it takes for each to fit a page."""
    if not strips:
        return
    tiles = max(len(strip.tiles) for strip in strips)
    each = max(1, _MOST_LINES * max(1, 4 // tiles) // math.ceil(tiles / MOST_ACROSS))
    each = math.ceil(len(strips) / math.ceil(len(strips) / each))
    for number, start in enumerate(range(0, len(strips), each), 1):
        drawing = Drawing(partial(grid, strips[start : start + each], scales))
        yield Figure(f"{key}-{number}", f"{caption} (Continued.)", drawing) if start else Figure(key, caption, drawing)
