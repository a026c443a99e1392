"""Importance sampling: a few dozen weighted places stand for the whole image.

A sum over every pixel for every fixation would make simulating, fitting and scoring a hundred times slower.
"""

from __future__ import annotations

import numpy as np

from .history import Histories
from .static_map import Places, StaticMap, Values

_PRESENT_RADIUS, _PREVIOUS_RADIUS = 0.09, 0.05
"""Half of the candidates that are drawn around a fixation lie within this distance of it."""
_OFF_IMAGE = np.float32(-1e4)
_GOLDEN_TURN = (5**0.5 - 1) / 2


def draw_candidates(histories: Histories, static: StaticMap, count: int, random: np.random.Generator) -> Places:
    """(histories, count) places, with `count` a multiple of 8.

    Half follow the static map, three eighths surround the present fixation and an eighth the previous one. Each part is
    spread evenly, which leaves less noise than independent draws would.
    """

    def quantiles(eighths: int) -> Values:
        size = count // 8 * eighths
        return (np.arange(size, dtype=np.float32) + random.random((len(histories), size), np.float32)) / size

    def around(centres: Places, radius: float, eighths: int) -> Places:
        inside = quantiles(eighths).clip(max=1 - 1e-6)
        distance = radius * np.sqrt(inside / (1 - inside))
        turns = np.arange(inside.shape[1], dtype=np.float32) * _GOLDEN_TURN
        angle = np.float32(2 * np.pi) * (turns + random.random((len(centres), 1), np.float32))
        return centres[:, None] + distance * (np.cos(angle) + 1j * np.sin(angle))

    parts = [
        static.draw(quantiles(4), random),
        around(histories.present, _PRESENT_RADIUS, 3),
        around(histories.previous, _PREVIOUS_RADIUS, 1),
    ]
    return np.concatenate(parts, 1)


def static_log_weights(histories: Histories, places: Places, static: StaticMap) -> Values:
    """The log of the static density over the density that candidates are drawn from, at (histories, n) places."""

    def around(centres: Places, radius: float) -> Values:
        squared = np.abs(places - centres[:, None]) ** 2
        return radius**2 / np.pi / (radius**2 + squared) ** 2

    density = np.exp(static.salience.take(static.cells(places))) / (static.width * static.height)
    near_present, near_previous = (
        around(histories.present, _PRESENT_RADIUS),
        around(histories.previous, _PREVIOUS_RADIUS),
    )
    drawn = (4 * density + 3 * near_present + near_previous) / 8
    return np.where(static.holds(places), np.log(density / drawn), _OFF_IMAGE)
