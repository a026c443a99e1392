"""Areas of interest: named shapes on an image, in its pixels."""

from __future__ import annotations

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import UserError

SHAPES = ("rectangle", "ellipse", "polygon")
Point = tuple[float, float]
OVERLAPS = ("all", "smallest")
_ELLIPSE_SIDES = 96


@dataclass(frozen=True)
class Area:
    """Areas of one name on one image are measured as one."""

    name: str
    shape: str
    points: tuple[Point, ...]
    """A polygon's corners, or two opposite corners of the other shapes' box."""
    model_labelled: bool = False
    """Whether a model found it. It stays so when it is edited."""

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise UserError("An area needs a name.")
        if self.shape not in SHAPES:
            raise UserError(f"The shape of {self.name!r} is {self.shape!r}; use one of {', '.join(SHAPES)}.")
        if len(self.points) < 3 if self.shape == "polygon" else len(self.points) != 2:
            raise UserError(f"The {self.shape} {self.name!r} cannot have {len(self.points)} points.")
        if not all(math.isfinite(x + y) for x, y in self.points):
            raise UserError(f"The area {self.name!r} lacks a coordinate.")

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        xs, ys = zip(*self.points, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    @property
    def surface(self) -> float:
        """In square pixels."""
        x, y = self.outline().T
        return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)

    def outline(self) -> NDArray[np.float64]:
        """(n, 2) corners of a polygon that has this shape."""
        left, top, right, bottom = self.box
        if self.shape == "polygon":
            return np.array(self.points, float)
        if self.shape == "rectangle":
            return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)
        angles = np.linspace(0, 2 * np.pi, _ELLIPSE_SIDES, endpoint=False)
        return (np.stack([np.cos(angles), np.sin(angles)], 1) + 1) / 2 * (right - left, bottom - top) + (left, top)

    def contains(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
        """Left and top edges are inside and the others are not, so areas that touch share no fixation."""
        x, y = np.asarray(x, float), np.asarray(y, float)
        corners, inside = self.outline(), np.zeros(x.shape, bool)
        for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, -1, 0), strict=True):
            if y0 != y1:
                inside ^= ((y0 <= y) != (y1 <= y)) & (x0 + (y - y0) * (x1 - x0) / (y1 - y0) <= x)
        return inside

    def distance_to_edge(self, x: NDArray, y: NDArray) -> NDArray[np.float64]:
        """In pixels, from each of (n,) places to the nearest point of the outline."""
        corners, nearest = self.outline(), np.full(len(x), np.inf)
        for (x0, y0), (dx, dy) in zip(corners, np.roll(corners, -1, 0) - corners, strict=True):
            along = (((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy or 1)).clip(0, 1)
            nearest = np.minimum(nearest, np.hypot(x - x0 - along * dx, y - y0 - along * dy))
        return nearest

    def transformed(self, scale: Point = (1, 1), shift: Point = (0, 0)) -> Area:
        return replace(self, points=tuple((x * scale[0] + shift[0], y * scale[1] + shift[1]) for x, y in self.points))

    def to_json(self) -> dict[str, Any]:
        points = [list(point) for point in self.points]
        return {"name": self.name, "shape": self.shape, "points": points, "model_labelled": self.model_labelled}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Area:
        points = tuple((float(x), float(y)) for x, y in saved["points"])
        return cls(saved["name"], saved["shape"], points, bool(saved.get("model_labelled")))


Areas = Mapping[str, tuple[Area, ...]]
"""By image name."""


@dataclass(frozen=True)
class AreaRule:
    """Which fixations count for an area."""

    margin_deg: float = 0.0
    """How far outside an area a fixation may lie. Where margins meet, the nearer area takes it."""
    overlap: str = "all"
    """A fixation in several areas counts for "all" of them, or only for the "smallest"."""

    def __post_init__(self) -> None:
        if not 0 <= self.margin_deg < math.inf:
            raise UserError(f"The margin is {self.margin_deg}; use 0 or more degrees.")
        if self.overlap not in OVERLAPS:
            raise UserError(f"The rule for overlaps is {self.overlap!r}; use {' or '.join(OVERLAPS)}.")

    def describe(self) -> str:
        """In sentences fit for a methods section."""
        margin = "Areas had no margin."
        if self.margin_deg:
            margin = f"Areas had a margin of {self.margin_deg:g}°; between neighbours, the nearer took a fixation."
        counts_for = "each of them" if self.overlap == "all" else "the smallest only"
        return f"{margin} A fixation in overlapping areas counted for {counts_for}."


def name_key(name: str) -> str:
    """Names that differ only in case, spacing or the coding of accents mean one area."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def with_one_spelling(areas: Areas) -> Areas:
    """Each name as it was first spelled, on all images. Areas that need no change are returned as they are."""
    names = dict.fromkeys(area.name for on_image in areas.values() for area in on_image)
    first: dict[str, str] = {}
    spelling = {name: first.setdefault(name_key(name), name) for name in names}
    if len(first) == len(names):
        return areas
    return {image: tuple(replace(a, name=spelling[a.name]) for a in on_image) for image, on_image in areas.items()}


def count_by_name(areas: Sequence[Area]) -> str:
    """As in "face ×3, text"."""
    counts = Counter(area.name for area in areas)
    return ", ".join(name if count == 1 else f"{name} ×{count}" for name, count in counts.items())


def colours_by_name(areas: Areas, marks: Sequence[str]) -> dict[str, str]:
    """A name has one colour on all images. The first of the marks is left to the fixations."""
    names = dict.fromkeys(area.name for on_image in areas.values() for area in on_image)
    return dict(zip(names, cycle(marks[1:])))
