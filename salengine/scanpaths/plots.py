"""Figures of scanpaths and of maps that depend on time or history."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..data.fixations import Fixations
from ..data.images import Stimulus
from ..data.scanpaths import scanpaths
from ..figures.colours import DIVERGING, SEQUENTIAL
from ..figures.grids import Scale, Strip, Tile, grid
from ..figures.overlay import overlay, signed_overlay
from ..models.maps import Map

_SIDE = 640
_MOST_SCANPATHS = 8
_CUE_LIMIT_BITS = 3
_DENSITY = Scale("Density of fixations (square-root scale)", SEQUENTIAL, ("0", "each map's peak"))


def draw_next_fixation(
    stimulus: Stimulus, path: NDArray, log_density: Map, static_bits: Map, cues: Mapping[str, Map], width_mm: float
) -> Figure:
    """`path` is (n, 2) in image pixels."""
    pixels, path = stimulus.pixels(_SIDE), path / (stimulus.width, stimulus.height)
    tiles = [
        Tile(overlay(pixels, np.exp(log_density)), "next fixation", path=path),
        Tile(overlay(pixels, np.exp2(static_bits)), "static map"),
        *(Tile(signed_overlay(pixels, bits, _CUE_LIMIT_BITS), cue, path=path) for cue, bits in cues.items()),
    ]
    bits = Scale("A cue's part, in bits", DIVERGING, (f"−{_CUE_LIMIT_BITS}", f"+{_CUE_LIMIT_BITS}"))
    return grid([Strip(stimulus.name, tiles)], [_DENSITY, bits], width_mm, across=4)


def draw_time_maps(stimulus: Stimulus, logits: Mapping[float, Map], width_mm: float) -> Figure:
    pixels = stimulus.pixels(_SIDE)
    tiles = [Tile(overlay(pixels, np.exp(one)), f"first {ms / 1000:g} s") for ms, one in logits.items()]
    return grid([Strip(stimulus.name, tiles)], [_DENSITY], width_mm)


def draw_scanpaths(stimulus: Stimulus, fixations: Fixations, width_mm: float) -> Figure:
    """The first few viewers, side by side."""
    pixels, points = stimulus.pixels(_SIDE), fixations.relative(stimulus.shape)
    shown = scanpaths(fixations)[:_MOST_SCANPATHS]
    tiles = [Tile(pixels, str(fixations.subject[rows[0]]), path=points[rows]) for rows in shown]
    return grid([Strip(stimulus.name, tiles or [Tile(pixels, "no fixations")])], [], width_mm, across=4)
