"""The named ways in which a viewer's history changes the static map.

A cue adds a log factor to each place. It is read from small tables, by two plain measurements of the place, such as
the length and the direction of the saccade that would reach it. The model fills the tables anew for each history.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .history import Histories, log_length
from .static_map import Places, StaticMap, Values

ArrayT = TypeVar("ArrayT", bound=Any)

CUES = {
    "distance": "how far the place is from the present fixation",
    "direction": "which way the eyes would move on the screen",
    "momentum": "whether the eyes would go on, turn aside or turn back",
    "return": "how near the place is to earlier fixations",
    "salience": "how strongly peaks of the static map draw the eyes now, on this object or another",
    "offset": "whether this viewer's fixations land to one side of things, as with a tracker's error",
    "position": "where on the screen people look this early or late",
}


@dataclass(frozen=True)
class Table:
    """Evenly spaced knots, between which values are interpolated."""

    name: str
    cue: str
    rows: int
    columns: int
    fades: bool = False
    """Each row ends at 0 if it fades, and has a mean of 0 otherwise. So no table can do the work of another cue."""

    @property
    def size(self) -> int:
        return self.rows * self.columns


TABLES = (
    Table("distance", "distance", 1, 28),
    Table("direction", "direction", 5, 33),
    Table("turn", "momentum", 6, 13),
    Table("one back", "return", 3, 10, fades=True),
    Table("two back", "return", 3, 10, fades=True),
    Table("further back", "return", 3, 10, fades=True),
    Table("visits", "return", 4, 6, fades=True),
    Table("salience", "salience", 6, 8),
    Table("peak", "salience", 4, 6),
    Table("valley", "salience", 5, 6),
    Table("offset", "offset", 2, 7),
    Table("across", "position", 5, 9),
    Table("down", "position", 1, 9),
)
KNOTS = sum(table.size for table in TABLES)


def split_tables(knots: ArrayT) -> Iterator[tuple[Table, ArrayT]]:
    """Each table's (n, rows, columns) part of an (n, KNOTS) array or tensor."""
    start = 0
    for table in TABLES:
        yield table, knots[:, start : start + table.size].reshape(-1, table.rows, table.columns)
        start += table.size


def measurements(histories: Histories, places: Places, static: StaticMap) -> dict[str, tuple[NDArray, NDArray]]:
    """Where each table is read for (histories, n) places: a row and a column, which count between 0 and 1."""
    recent = histories.recent
    saccade = places - recent[:, :1]
    length = log_length(saccade)
    last_saccade = (histories.present - histories.previous)[:, None]
    # The table's two ends meet on a diagonal, where saccades are fewest.
    direction = np.angle(saccade * np.complex64(1 + 1j)) / np.float32(2 * np.pi) + 0.5
    turn = np.abs(np.angle(saccade * last_saccade.conj())) / np.float32(np.pi) * (last_saccade != 0)

    remembered = min(int(histories.count.max()) + 1, recent.shape[1])
    back = np.abs(places - recent.T[1 : max(remembered, 4), :, None])
    visits = (1 / (1 + (back / np.float32(0.06)) ** 2) ** 2).sum(0)

    cells = static.cells(places)
    salience = static.salience.take(cells)
    level = (salience + 4) / 8
    # Whether the place is the top of a hill, and whether a valley lies on the way, as it does between two objects.
    peak = salience - static.near.take(cells)
    at_present = static.salience.take(static.cells(recent[:, :1]))
    midway = static.salience.take(static.cells(places - saccade / 2))
    valley = midway - (salience + at_present) / 2
    # A viewer whose fixations all lie to one side of the hills, as with a tracker's offset, will go on that way.
    lean = histories.mean(static.slope.take(static.cells(recent)))[:, None]
    offset = (static.slope.take(cells) * lean.conj()).real

    across, down = places.real / static.width + 0.5, places.imag / static.height + 0.5
    return {
        "distance": (np.zeros_like(length), length),
        "direction": (length, direction),
        "turn": (length, turn),
        "one back": (length, log_length(back[0]) / 0.8),
        "two back": (length, log_length(back[1]) / 0.8),
        "further back": (length, log_length(back[2:].min(0)) / 0.8),
        "visits": (level, 1 - np.sqrt(visits) / 1.6),
        "salience": (length, level),
        "peak": (length, peak / 3.5 + 0.5),
        "valley": (length, valley / 6 + 0.6),
        "offset": (level, offset / 2000 + 0.5),
        "across": (down, across),
        "down": (np.zeros_like(down), down),
    }


def read_table(knots: Values, row: Values, column: Values) -> Values:
    """Bilinear values of (histories, rows, columns) tables at (histories, n) points. Beyond 0..1 they stay level."""
    count, rows, columns = knots.shape
    # The far edge is read just inside it, so that a knot always follows.
    row, column = row.clip(0, 0.99999) * (rows - 1), column.clip(0, 0.99999) * (columns - 1)
    top, left = np.floor(row), np.floor(column)
    corner = (top * columns + left).astype(np.intp) + np.arange(count)[:, None] * (rows * columns)
    flat, along = knots.ravel(), column - left
    steps = np.diff(flat)
    upper = flat.take(corner) + along * steps.take(corner)
    if rows == 1:
        return upper
    lower = flat[columns:].take(corner) + along * steps[columns:].take(corner)
    return upper + (row - top) * (lower - upper)
