"""Figures of comparisons: group means with viewers as points, time courses, and the clearest differences."""

from __future__ import annotations

import math
from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from ..figures.charts import Panel, bars
from ..figures.colours import AHEAD, BEHIND
from ..figures.drawing import INK, MUTED, SIZE, elided, sheet, wrapped
from .presenting import colours, difference_rows, jitter
from .quality_flags import VIEWER_OFFSET_DEG
from .results import Condition, Difference, GroupMean, TimeCourse, axis_title, display_scale

MOST_PANELS = 12
_CLEAREST, _MOST_CONTRASTS = 15, 4
_ROW_MM = 50


def means_figure(conditions: Sequence[Condition], means: Sequence[GroupMean], width_mm: float) -> Figure:
    """A lettered panel for each of the first `MOST_PANELS` measures of areas. The dashed line is chance."""
    panels: dict[tuple[str, str], list[GroupMean]] = {}
    for mean in means:
        panels.setdefault((mean.concept, mean.measure), []).append(mean)
    shown = list(panels.values())[:MOST_PANELS]
    figure, all_axes, room = _lettered([own[0].concept for own in shown], width_mm, max(44, 17 * len(conditions)))
    for axes, own in zip(all_axes, shown, strict=True):
        factor = display_scale(own[0].measure)[0]
        if own[0].predictors:
            _draw_slope(axes, own[0], factor, colours(conditions)[own[0].condition])
        else:
            _draw_means(axes, own, factor, colours(conditions), room - 14)
        axes.set_ylabel("\n".join(wrapped(axis_title(own[0].measure), _ROW_MM - 14, SIZE, 2)))
    return figure


def time_course_figure(conditions: Sequence[Condition], courses: Sequence[TimeCourse], width_mm: float) -> Figure:
    """A lettered panel for each of the first `MOST_PANELS` areas. Bands are 95% intervals over viewers."""
    areas = list(dict.fromkeys(course.area for course in courses))[:MOST_PANELS]
    figure, all_axes, _ = _lettered(areas, width_mm, 58)
    handles = {}
    for axes, area in zip(all_axes, areas, strict=True):
        for course in (one for one in courses if one.area == area):
            seconds, shares, margins = np.array([course.times_ms, course.shares, course.margins])
            seconds, colour = seconds / 1000, colours(conditions)[course.condition]
            low, high = (100 * (shares + side * margins).clip(0, 1) for side in (-1, 1))
            axes.fill_between(seconds, low, high, color=colour, alpha=0.2, linewidth=0)
            [handles[course.condition]] = axes.plot(seconds, 100 * shares, color=colour, linewidth=1.1)
        axes.set(xlabel="Time from image onset (s)", ylabel="Gaze on the area (%)", ylim=(0, None))
    if len(handles) > 1:
        # A label that begins with an underscore would be hidden, so the labels are set afterwards.
        legend = figure.legend(
            handles.values(), ["-"] * len(handles), loc="outside upper left", ncols=int(width_mm // 42)
        )
        for text, name in zip(legend.get_texts(), handles, strict=True):
            text.set_text(elided(name, 30))
    return figure


def differences_figure(conditions: Sequence[Condition], differences: Sequence[Difference], width_mm: float) -> Figure:
    """The clearest differences of the first few contrasts. A star marks an adjusted p below 0.05."""
    by_contrast: dict[str, list[Difference]] = {}
    for one in differences:
        by_contrast.setdefault(one.contrast, []).append(one)
    shown = list(by_contrast.items())[:_MOST_CONTRASTS]
    panels = [Panel(f"{name} (bits)", difference_rows(conditions, own[:_CLEAREST])) for name, own in shown]
    return bars(panels, list(colours(conditions).items()), width_mm, one_scale=True)


def quality_figure(viewers: pd.DataFrame, degree_px: float, width_mm: float) -> Figure:
    """Of `Quality.viewers`. Flagged viewers are orange. No viewer is named, so it can stand in a paper."""
    figure, (offsets, agreement), _ = _lettered(["Tracker offsets", "Agreement with the others"], width_mm, 55)
    colour = np.where(viewers["flags"].map(bool), BEHIND, AHEAD)
    known = viewers["offset_reliable"].to_numpy()
    x, y = (viewers[name].to_numpy()[known] / degree_px for name in ("offset_x_px", "offset_y_px"))
    offsets.scatter(x, y, 12, colour[known], linewidths=0, zorder=2)
    offsets.add_patch(Circle((0, 0), VIEWER_OFFSET_DEG, fill=False, color=MUTED, linewidth=0.6, linestyle="--"))
    reach = 1.15 * np.abs([*x, *y, VIEWER_OFFSET_DEG]).max()
    offsets.set(xlim=(-reach, reach), ylim=(reach, -reach), aspect=1, xlabel="Rightward (°)", ylabel="Downward (°)")
    for before, after, own in zip(viewers["agreement"], viewers["agreement_corrected"], colour, strict=True):
        agreement.plot([0, 1], [before, after], "o-", color=own, linewidth=0.6, markersize=2.5)
    agreement.set_xticks([0, 1], ["As recorded", "Offsets corrected"])
    agreement.set(xlim=(-0.5, 1.5), ylabel="Bits above chance")
    return figure


def _lettered(titles: Sequence[str], width_mm: float, narrowest_mm: float) -> tuple[Figure, list[Axes], float]:
    """A figure with a titled panel for each, and the panels' width in mm."""
    rows = math.ceil(len(titles) / max(1, int(width_mm // narrowest_mm)))
    columns = math.ceil(len(titles) / rows)
    figure = sheet(width_mm, rows * _ROW_MM + 6)
    figure.set_layout_engine("constrained")
    all_axes = [figure.add_subplot(rows, columns, place + 1) for place in range(len(titles))]
    for axes, letter, title in zip(all_axes, ascii_uppercase, titles, strict=False):
        prefix = f"{letter}   " if len(titles) > 1 else ""
        axes.set_title(prefix + elided(title, width_mm / columns - 24, SIZE), loc="left")
        axes.tick_params(length=2, pad=2)
    return figure, all_axes, width_mm / columns


def _draw_means(axes: Axes, means: Sequence[GroupMean], factor: float, colour: dict[str, str], room_mm: float) -> None:
    for place, mean in enumerate(means):
        across = place - 0.12 + jitter(len(mean.points))
        axes.scatter(across, factor * np.array(mean.points), 9, colour[mean.condition], alpha=0.7, linewidths=0)
        if mean.interval:
            axes.vlines(place + 0.2, *(factor * np.array(mean.interval)), color=INK, linewidth=0.9)
        axes.plot(place + 0.2, factor * mean.mean, "o", color=colour[mean.condition], mec=INK, mew=0.7, ms=4.5)
        if mean.chance is not None:
            axes.hlines(factor * mean.chance, place - 0.4, place + 0.4, color=MUTED, linewidth=0.6, linestyle="--")
    labels = [
        "\n".join([*wrapped(mean.condition, room_mm / len(means) - 1, most=2), f"n = {mean.n}"]) for mean in means
    ]
    axes.set_xticks(range(len(means)), labels)
    axes.set_xlim(-0.6, len(means) - 0.4)


def _draw_slope(axes: Axes, mean: GroupMean, factor: float, colour: str) -> None:
    x, y = np.array(mean.predictors), factor * np.array(mean.points)
    axes.scatter(x, y, 10, colour, alpha=0.8, linewidths=0)
    if np.ptp(x):
        ends = np.array([x.min(), x.max()])
        axes.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), color=INK, linewidth=0.9)
    axes.set_xlabel(f"{elided(mean.condition, 26, SIZE)} (n = {mean.n})")
