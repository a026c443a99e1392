"""Grids of images with their fixations, areas and maps."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from ..data.images import Rgb
from .charts import LINE, axes_at, draw_legend, legend_height, legend_lines, write
from .colours import MARKS, Colours, lookup_table
from .drawing import INK, MUTED, PHOTO, SIZE, SMALL, TALLEST, elided, sheet, text_width, wrapped
from .labels import place_labels

MOST_ACROSS = 5
_GAP, _EDGE = 1.5, 0.5
_SCALE_HEIGHT = 7.8
"""Without its title."""
_TAG = 3.6
_MOST_POINTS = 1500


@dataclass(frozen=True, eq=False)
class Outlined:
    tag: str
    """A number or a few words. Empty where a legend names the areas."""
    colour: str
    corners: NDArray
    """(n, 2) of x and y in 0..1."""


@dataclass(frozen=True, eq=False)
class Tile:
    pixels: Rgb
    label: str
    detail: str = ""
    points: NDArray | None = None
    """(n, 2) of x and y in 0..1."""
    areas: Sequence[Outlined] = ()
    path: NDArray | None = None
    """A scanpath, given as `points` are. Its fixations are joined and numbered."""


@dataclass(frozen=True, eq=False)
class Strip:
    """One image's tiles."""

    title: str
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Scale:
    title: str
    colours: Colours
    ends: tuple[str, str]


def grid(
    strips: Sequence[Strip],
    scales: Sequence[Scale],
    width: float,
    across: int = MOST_ACROSS,
    tallest: float = TALLEST,
    legend: Sequence[tuple[str, str]] = (),
    steepest: float | None = None,
) -> Figure:
    """At most `across` tiles stand in a line. Short strips share one, and long ones take several.

    `legend` has the names and colours of the areas. No tile is more than `steepest` times as high as its room is wide.
    """
    keys = legend_lines(legend, width)
    top = legend_height(keys)
    count, across = max(len(strip.tiles) for strip in strips), min(across, int(width // 26))
    beside = max(1, min(min(across, 4) // count, len(strips)))
    depth = math.ceil(count / across)
    columns = math.ceil(count / depth)
    each = (width - 2 * _EDGE + 2 * _GAP) / beside - 2 * _GAP
    side = (each + _GAP) / columns - _GAP
    rows = [strips[start : start + beside] for start in range(0, len(strips), beside)]
    titles = [[wrapped(strip.title, each, SIZE) for strip in row] for row in rows]
    heads = [LINE * max(len(lines) * any(lines) for lines in row) + 1 for row in titles]
    foot = LINE * (1 + any(tile.detail for strip in strips for tile in strip.tiles)) + 2.3
    # Among others, an upright image gets little more height than they do.
    steepest = steepest or (0.9 if len(strips) > 1 else 1.5)
    heights = np.array([side * min(max(_aspect(strip.tiles[0]) for strip in row), steepest) for row in rows])
    room = min(70.0, (width - 2 * _EDGE + 6) / max(len(scales), 1) - 6)
    title_lines = max((len(wrapped(scale.title, room, most=4)) for scale in scales), default=0)
    fixed = top + sum(heads) + len(rows) * depth * foot + (_SCALE_HEIGHT + LINE * title_lines if scales else 0)
    heights *= np.clip((tallest - fixed) / (depth * heights.sum()), 0.35, 1)
    total = fixed + depth * heights.sum()
    figure = sheet(width, total)
    axes = axes_at(figure, 0, 0, width, total)
    draw_legend(figure, keys)
    for row, names, head, height in zip(rows, titles, heads, heights, strict=True):
        for place, (strip, lines) in enumerate(zip(row, names, strict=True)):
            start = _EDGE + place * (each + 2 * _GAP)
            for number, line in enumerate(lines):
                write(figure, start, top + (number + 0.6) * LINE, line, SIZE)
            for number, tile in enumerate(strip.tiles):
                left, upper = start + number % columns * (side + _GAP), top + head + number // columns * (height + foot)
                bottom = upper + _draw_tile(axes, tile, left, upper, side, height)
                write(figure, left, bottom + 0.65 * LINE, elided(tile.label, side))
                write(figure, left, bottom + 1.55 * LINE, elided(tile.detail, side), color=MUTED)
        top += head + depth * (height + foot)
    for place, scale in enumerate(scales):
        _draw_scale(figure, axes, scale, _EDGE + place * (room + 6), top + 0.5 + LINE * title_lines, room)
    axes.set(xlim=(0, width), ylim=(total, 0), aspect="auto")
    axes.set_axis_off()
    return figure


def _aspect(tile: Tile) -> float:
    return tile.pixels.shape[0] / tile.pixels.shape[1]


def _draw_tile(axes: Axes, tile: Tile, left: float, top: float, room: float, tallest: float) -> float:
    """Returns its height."""
    width = min(room, tallest / _aspect(tile))
    corner, size = np.array([left, top]), np.array([width, width * _aspect(tile)])
    axes.imshow(tile.pixels, extent=(left, left + width, top + size[1], top), label=PHOTO)
    # A white screenshot would have no edge on the paper.
    axes.add_patch(Rectangle((left, top), width, size[1], fill=False, edgecolor=MUTED, linewidth=0.25))
    if tile.points is not None:
        # More would hide the image, and swell the file.
        points = tile.points[np.random.default_rng(0).permutation(len(tile.points))[:_MOST_POINTS]]
        diameter = np.clip(width / 18, 1.8, 3.2) * min(1, (300 / max(len(points), 1)) ** 0.35)
        axes.plot(*(corner + points * size).T, "o", color=MARKS[0], ms=diameter, mec=INK, mew=diameter / 9)
    if tile.path is not None:
        path = corner + tile.path * size
        axes.plot(*path.T, "o-", color=MARKS[0], linewidth=0.8, ms=SMALL, mec=INK, mew=0.3)
        for number, (x, y) in enumerate(path, 1):
            axes.text(x, y, str(number), size=SMALL - 2, ha="center", va="center_baseline")
    _draw_areas(axes, tile.areas, corner, size)
    return float(size[1])


def _draw_areas(axes: Axes, areas: Sequence[Outlined], corner: NDArray, size: NDArray) -> None:
    outlines = [corner + area.corners.clip(0, 1) * size for area in areas]
    for area, corners in zip(areas, outlines, strict=True):
        for colour, thickness in (("#00000070", 1.8), (area.colour, 1.0)):
            axes.fill(*corners.T, fill=False, edgecolor=colour, linewidth=thickness)
    tags = [elided(area.tag, size[0] - 2) for area in areas]
    boxes = [(*corners.min(0), *corners.max(0)) for corners in outlines]
    sizes = [(text_width(tag) + 1.4, _TAG) if tag else None for tag in tags]
    for index, label in place_labels(boxes, sizes, (corner, corner + size)).items():
        box = {"boxstyle": "round,pad=0.18", "fc": areas[index].colour, "ec": INK, "lw": 0.3}
        x, y = (label[:2] + label[2:]) / 2
        axes.text(x, y, tags[index], size=SMALL, ha="center", va="center_baseline", bbox=box)


def _draw_scale(figure: Figure, axes: Axes, scale: Scale, left: float, top: float, width: float) -> None:
    """`top` is that of the colour bar. Its title stands above, on as many lines as it takes."""
    for number, line in enumerate(reversed(wrapped(scale.title, width, most=4))):
        write(figure, left, top - (number + 0.5) * LINE, line)
    colours = np.repeat(lookup_table(scale.colours)[None], 16, 0)
    axes.imshow(colours, extent=(left, left + width, top + 2.4, top + 0.2), interpolation="none")
    low = elided(scale.ends[0], max(width / 2, width - text_width(scale.ends[1])) - 2)
    high = elided(scale.ends[1], width - text_width(low) - 2)
    write(figure, left, top + 0.6 * LINE + 2.6, low, color=MUTED)
    write(figure, left + width, top + 0.6 * LINE + 2.6, high, color=MUTED, ha="right")
