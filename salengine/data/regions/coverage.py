"""How much of each cell of a model's grid a concept covers."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from .region import Polygon, Region, Shape
from .vocabulary import Vocabulary

Floats = NDArray[np.float64]

_MOST_SAMPLES = 1024
"""Along the image's longer side, for polygons and masks."""


def concept_masks(
    regions: Iterable[Region], image_shape: Shape, grid_shape: Shape, vocabulary: Vocabulary
) -> tuple[tuple[str, ...], NDArray[np.float32]]:
    """The sorted concepts of one image, and (concepts, height, width) shares of each cell, 0..1, that each covers.

    Shapes are (height, width). Overlapping regions of a concept count once, and a concept with no area is left out.
    """
    groups = defaultdict(list)
    for region in regions:
        groups[vocabulary.concept(region.label)].append(region)
    names = sorted(groups.keys() - {""})
    coverage = np.zeros((len(names), *grid_shape), np.float32)
    for name, layer in zip(names, coverage, strict=True):
        layer[:] = covered(groups[name], image_shape, grid_shape)
    present = np.flatnonzero(coverage.any((1, 2)))
    return tuple(names[index] for index in present), coverage[present]


def covered(regions: Sequence[Region], image_shape: Shape, grid_shape: Shape) -> NDArray[np.float32]:
    """The share of each cell, 0..1, that lies in any of the regions."""
    ys, xs, inside = _union(regions, image_shape)
    down, across = _overlaps(ys, image_shape[0], grid_shape[0]), _overlaps(xs, image_shape[1], grid_shape[1])
    return np.minimum(down @ inside.astype(np.float32) @ across.T, 1)


def model_labelled_concepts(regions: Iterable[Region], vocabulary: Vocabulary) -> frozenset[str]:
    """The concepts of which a model labelled at least one of these regions."""
    return frozenset(vocabulary.concept(region.label) for region in regions if region.model_labelled)


def _union(regions: Sequence[Region], shape: Shape) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """The edges of an uneven lattice, and which of its cells lie in a region.

    The lattice has an edge at each side of every region's box. That makes boxes exact and keeps the smallest region.
    """
    boxes = np.array([region.box for region in regions], float).clip(0, (shape[1], shape[0]) * 2)
    shaped = boxes[[bool(region.polygons or region.mask) for region in regions]]
    step = 2.0 ** math.ceil(math.log2(max(shape) / _MOST_SAMPLES))
    xs, ys = (
        np.unique(
            np.concatenate(
                [boxes[:, axis::2].ravel()]
                + [np.arange(math.ceil(low / step), high / step) * step for low, high in shaped[:, axis::2]]
            )
        )
        for axis in (0, 1)
    )
    inside = np.zeros((len(ys) - 1, len(xs) - 1), bool)
    spans = zip(
        regions, xs.searchsorted(boxes[:, 0::2]).tolist(), ys.searchsorted(boxes[:, 1::2]).tolist(), strict=True
    )
    for region, (left, right), (top, bottom) in spans:
        window = inside[top:bottom, left:right]
        if not window.size or not (region.polygons or region.mask):
            window[:] = True
            continue
        x, y = (xs[left:right] + xs[left + 1 : right + 1]) / 2, (ys[top:bottom] + ys[top + 1 : bottom + 1]) / 2
        for polygon in region.polygons:
            window |= _within(polygon, x, y)
        if region.mask and not region.polygons:
            x0, y0, x1, y1 = region.box
            rows, columns = (y - y0) * (region.mask.height / (y1 - y0)), (x - x0) * (region.mask.width / (x1 - x0))
            window |= (
                region.mask.array().take(rows.astype(int), 0, mode="clip").take(columns.astype(int), 1, mode="clip")
            )
    return ys, xs, inside


def _within(polygon: Polygon, x: Floats, y: Floats) -> NDArray[np.bool_]:
    """Which points of a lattice have an odd number of the polygon's sides to their left.

    Drawing libraries also fill the outline, which would add a third to the area of a region six pixels wide.
    """
    start = np.array(polygon)
    end = np.roll(start, -1, 0)
    sides, rows = np.nonzero((start[:, 1, None] <= y) != (end[:, 1, None] <= y))
    (x0, y0), (x1, y1) = start[sides].T, end[sides].T
    crossings = np.zeros((len(y), len(x) + 1), bool)
    np.logical_xor.at(crossings, (rows, x.searchsorted(x0 + (y[rows] - y0) * (x1 - x0) / (y1 - y0))), True)
    return np.logical_xor.accumulate(crossings, 1)[:, :-1]


def _overlaps(edges: Floats, pixels: int, cells: int) -> NDArray[np.float32]:
    """(cells, intervals): the share of each grid cell that each interval between the edges takes."""
    covered_so_far = (edges * (cells / pixels) - np.arange(cells)[:, None]).clip(0, 1)
    return (covered_so_far[:, 1:] - covered_so_far[:, :-1]).astype(np.float32)
