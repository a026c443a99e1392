"""Bars and histograms. They are laid out in mm, so that text keeps its size and its room at any width."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from .bars import Row
from .colours import AHEAD, BEHIND
from .drawing import INK, MM, MUTED, SIZE, SMALL, TALLEST, elided, sheet, text_width, wrapped

LINE = 3.2
"""The height of a line of text, in mm."""
_EDGE, _GAP, _KEY = 1.0, 6.0, 2.4
_NARROWEST_PANEL = 58.0


@dataclass(frozen=True)
class Panel:
    axis: str
    rows: Sequence[Row]
    origin: float = 0
    """Where the bars start."""
    marks: Sequence[float] = ()
    """Dashed lines."""


@dataclass(frozen=True, eq=False)
class Spread:
    title: str
    axis: str
    values: NDArray


def bars(
    panels: Sequence[Panel],
    legend: Sequence[tuple[str, str]],
    width: float,
    *,
    one_scale: bool = False,
    snug: bool = False,
) -> Figure:
    """Panels of horizontal bars, side by side where there is room. `legend` has names and colours."""
    lines, each = _grid(panels, width)
    keys = legend_lines(legend, width)
    top = _EDGE + legend_height(keys)
    below = 6.5 + LINE * max(len(wrapped(panel.axis, each / 2, SIZE)) for panel in panels)
    group = max(len(row.bars) for panel in panels for row in panel.rows)
    counts = [max(len(panel.rows) for panel in line) for line in lines]
    roomy = max(1.7 * group + 1.4, 5 if sum(counts) < 14 and not snug else 3.5)
    pitch = max(2.8, min(roomy, (TALLEST - top - below * len(lines)) / sum(counts)))
    figure = sheet(width, top + sum(counts) * pitch + below * len(lines))
    draw_legend(figure, keys)
    for line, count in zip(lines, counts, strict=True):
        for place, panel in enumerate(line):
            labels = [elided(row.label, 0.42 * each) for row in panel.rows]
            left, right = max(map(text_width, labels)) + 1.6, max(text_width(row.text) for row in panel.rows) + 2
            start = _EDGE + place * (each + _GAP)
            axes = axes_at(figure, start + left, top, each - left - right, count * pitch)
            _draw_bars(axes, panel, _limits(panels if one_scale else [panel]))
            axes.set_ylim(count - 0.5, -0.5)
            _name_axis(axes, panel.axis, start, each)
            for number, (label, row) in enumerate(zip(labels, panel.rows, strict=True)):
                middle = top + (number + 0.5) * pitch
                write(figure, start + left - 1.2, middle, label, ha="right")
                write(figure, start + each, middle, row.text, ha="right", color=MUTED)
        top += count * pitch + below
    return figure


def histograms(spreads: Sequence[Spread], width: float) -> Figure:
    """With 0 as an edge, so that no bar mixes gains and losses, and a dashed line at the mean."""
    lines, each = _grid(spreads, width)
    titles = LINE * max(len(wrapped(spread.title, each - 12, SIZE)) for spread in spreads) + 2
    height = min(52, TALLEST / len(lines))
    figure = sheet(width, height * len(lines))
    for number, line in enumerate(lines):
        for place, spread in enumerate(line):
            start, top, values = _EDGE + place * (each + _GAP), number * height, spread.values
            axes = axes_at(figure, start + 11, top + titles, each - 13, height - titles - 11)
            step = max(np.ptp(values), 0.1) / np.clip(1.3 * len(values) ** 0.5, 6, 40)
            edges = (
                np.arange(min(np.floor(values.min() / step), 0) - 1, max(np.floor(values.max() / step), 0) + 3) * step
            )
            if len(edges) > 120:
                edges = edges[edges.searchsorted(values.min()) - 2 : edges.searchsorted(values.max()) + 2]
            counts = np.histogram(values, edges)[0]
            colours = [AHEAD if edge >= 0 else BEHIND for edge in edges[:-1]]
            axes.bar(edges[:-1] + step / 2, counts, 0.88 * step, color=colours)
            axes.axvline(values.mean(), color=INK, linewidth=0.8, linestyle="--")
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
            axes.set_ylabel("Images", labelpad=2)
            _name_axis(axes, spread.axis, start, each)
            for row, text in enumerate(wrapped(spread.title, each - 12, SIZE)):
                write(figure, start + 11, top + (row + 0.6) * LINE, text, size=SIZE)
    return figure


def axes_at(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    across, down = figure.get_size_inches() / MM
    return figure.add_axes((left / across, 1 - (top + height) / down, width / across, height / down))


def write(figure: Figure, x: float, middle: float, text: str, size: float = SMALL, **style: object) -> None:
    """One line of text, at mm from the top left corner."""
    if text:
        across, down = figure.get_size_inches() / MM
        figure.text(x / across, 1 - (middle + size * 0.125) / down, text, size=size, **style)  # type: ignore[arg-type]


def _grid(panels: Sequence, width: float) -> tuple[list[Sequence], float]:
    """The panels in lines, and the width of each."""
    most = max(1, int((width + _GAP) // (_NARROWEST_PANEL + _GAP)))
    across = math.ceil(len(panels) / math.ceil(len(panels) / most))
    lines = [panels[start : start + across] for start in range(0, len(panels), across)]
    return lines, (width - 2 * _EDGE + _GAP) / across - _GAP


def _limits(panels: Sequence[Panel]) -> tuple[float, float]:
    origin = panels[0].origin
    drawn = (bar for panel in panels for row in panel.rows for bar in row.bars)
    ends = [origin, *panels[0].marks, *(end for bar in drawn for end in (bar.value, *(bar.interval or ())))]
    margin = 0.03 * (max(ends) - min(ends)) or 0.1
    return min(ends) - margin * (min(ends) < origin), max(ends) + margin


def _draw_bars(axes: Axes, panel: Panel, limits: tuple[float, float]) -> None:
    boxes, colours, whiskers = [], [], []
    for number, row in enumerate(panel.rows):
        thickness = 0.74 / max(len(row.bars), 1)
        for order, bar in enumerate(row.bars):
            low, high = (number - 0.37 + thickness * edge for edge in (order, order + 1))
            boxes.append([(panel.origin, low), (bar.value, low), (bar.value, high), (panel.origin, high)])
            colours.append(bar.colour)
            if bar.interval:
                whiskers.append(((low + high) / 2, *bar.interval))
    axes.add_collection(PolyCollection(boxes, facecolors=colours, linewidths=0))
    if whiskers:
        axes.hlines(*np.transpose(whiskers), color=INK, linewidth=0.6, zorder=3)
    axes.axvline(panel.origin, color=MUTED, linewidth=0.6, clip_on=False)
    for mark in panel.marks:
        axes.axvline(mark, color=INK, linewidth=0.6, linestyle="--")
    axes.set(xlim=limits, yticks=[])
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def _name_axis(axes: Axes, name: str, start: float, room: float) -> None:
    """The name is centred under the axes, and wrapped to stay within its panel."""
    left, _, width, _ = (value / axes.figure.dpi / MM for value in axes.bbox.bounds)
    middle = left + width / 2 - start
    axes.set_xlabel("\n".join(wrapped(name, max(2 * min(middle, room - middle), room / 2), SIZE)), labelpad=2)
    axes.xaxis.set_major_locator(MaxNLocator(max(2, int(width // 11)), steps=[1, 2, 5, 10]))
    axes.tick_params(length=2, pad=2)


def legend_lines(legend: Sequence[tuple[str, str]], width: float) -> list[list[tuple[float, str, str]]]:
    lines: list[list[tuple[float, str, str]]] = []
    left = math.inf
    for name, colour in legend:
        name = elided(name, width - 3 * _KEY)
        if left + _KEY + 1 + text_width(name) > width - _EDGE:
            lines.append([])
            left = _EDGE
        lines[-1].append((left, name, colour))
        left += _KEY + 1 + text_width(name) + 3
    return lines


def legend_height(lines: Sequence[object]) -> float:
    return len(lines) * (LINE + 0.6) + 1 if lines else 0


def draw_legend(figure: Figure, lines: list[list[tuple[float, str, str]]]) -> None:
    for number, line in enumerate(lines):
        middle = _EDGE + LINE / 2 + number * (LINE + 0.6)
        for left, name, colour in line:
            corner = left * MM, figure.get_figheight() - (middle + _KEY / 2) * MM
            figure.add_artist(Rectangle(corner, _KEY * MM, _KEY * MM, fc=colour, transform=figure.dpi_scale_trans))
            write(figure, left + _KEY + 1, middle, name)
