"""Which places count for which area of interest, under a data set's margin and its rule for overlaps."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .areas import Area
from .dataset import Dataset
from .images import Stimulus
from .regions.coverage import covered
from .regions.drawn import as_region

_NESTED_SHARE = 0.8
"""An area is part of another, as an eye is of a face, if the other's box holds this much of its box."""
_SAMPLED_SIDE = 384


def area_hits(dataset: Dataset, image: str, x: ArrayLike, y: ArrayLike) -> dict[str, NDArray[np.bool_]]:
    """For each name among an image's areas, which of the (n,) places in its pixels count for it."""
    areas, rule = dataset.areas.get(image, ()), dataset.area_rule
    if not areas:
        return {}
    x, y = np.asarray(x, float), np.asarray(y, float)
    hits = np.array([area.contains(x, y) for area in areas])
    if rule.margin_deg:
        hits = _with_margin(areas, hits, x, y, rule.margin_deg * dataset.degree_px)
    if rule.overlap == "smallest":
        surfaces = np.where(hits, np.array([area.surface for area in areas])[:, None], np.inf)
        hits &= np.arange(len(areas))[:, None] == surfaces.argmin(0)
    names = np.array([area.name for area in areas], object)
    return {name: hits[names == name].any(0) for name in dict.fromkeys(names)}


def area_cover(dataset: Dataset, stimulus: Stimulus, grid: tuple[int, int]) -> dict[str, NDArray[np.float32]]:
    """For each name, the share (0..1) of each cell that counts for it, on a (rows, columns) grid over the image."""
    areas, rule = dataset.areas.get(stimulus.name, ()), dataset.area_rule
    if not rule.margin_deg and rule.overlap == "all":
        names = dict.fromkeys(area.name for area in areas)
        return {name: covered([as_region(a) for a in areas if a.name == name], stimulus.shape, grid) for name in names}
    rows, columns = grid
    per_cell = -(-_SAMPLED_SIDE // max(grid))
    x = (np.arange(columns * per_cell) + 0.5) * stimulus.width / (columns * per_cell)
    y = (np.arange(rows * per_cell) + 0.5) * stimulus.height / (rows * per_cell)
    hits = area_hits(dataset, stimulus.name, *(one.ravel() for one in np.meshgrid(x, y)))
    shape = rows, per_cell, columns, per_cell
    return {name: hit.reshape(shape).mean((1, 3), dtype=np.float32) for name, hit in hits.items()}


def _with_margin(areas: Sequence[Area], inside: NDArray, x: NDArray, y: NDArray, margin_px: float) -> NDArray:
    """(areas, places). A place in an area's margin counts for it unless a neighbouring area is nearer."""
    distances = np.where(inside, 0, np.inf).astype(np.float32)
    for row, area in zip(distances, areas, strict=True):
        left, top, right, bottom = area.box
        near = (x >= left - margin_px) & (x <= right + margin_px) & (y >= top - margin_px) & (y <= bottom + margin_px)
        near &= row > 0
        row[near] = area.distance_to_edge(x[near], y[near])
    hits = distances <= margin_px
    for hit, own, neighbours in zip(hits, distances, ~_nested(areas), strict=True):
        places = np.flatnonzero(hit)
        hit[places] = own[places] <= distances[np.ix_(neighbours, places)].min(0, initial=np.inf)
    return hits


def _nested(areas: Sequence[Area]) -> NDArray[np.bool_]:
    """(areas, areas): whether either is part of the other. Each is part of itself."""
    boxes = np.array([area.box for area in areas])
    sides = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])
    sizes = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    return sides.clip(min=0).prod(2) >= _NESTED_SHARE * np.minimum(sizes[:, None], sizes)
