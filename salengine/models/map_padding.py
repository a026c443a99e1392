"""Finding the image within a map that another program has letterboxed or padded.

Many programs stretch every image to one size instead, and their maps may well be blank near the edges. So where one
map leaves doubt, the other maps that the program made decide.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .maps import Shape

_SLACK = 1
"""Cells by which programs' rounding may differ."""
_JPEG_NOISE = 0.04
"""As a share of the map's range."""


class Placement(Enum):
    """Where padding puts the image: (whether it is scaled to fit, whether it is centred or at the top left)."""

    LETTERBOXED = (True, True)
    FITTED_TOP_LEFT = (True, False)
    CENTRED = (False, True)
    TOP_LEFT = (False, False)


class Box(NamedTuple):
    """Rows from `top` up to `bottom`, and columns from `left` up to `right`."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)


@dataclass(frozen=True, eq=False)
class Frame:
    """What a map shows about padding."""

    shape: Shape
    image: Shape
    content: Box | None
    """Around all that differs from the padding's value. None for a flat map."""
    filled: bool
    """Whether the content runs along most of each of its box's sides, as no blob does."""

    @classmethod
    def of(cls, values: NDArray, image: Shape, lossy: bool = False) -> Frame:
        differs = _differs_from_padding(values, lossy)
        if (box := _bounding_box(differs)) is None:
            return cls(values.shape, image, None, False)
        inside = differs[box.slices]
        filled = all(side.mean() > 0.5 for side in (inside[0], inside[-1], inside[:, 0], inside[:, -1]))
        return cls(values.shape, image, box, filled)

    def evident_box(self) -> Box | None:
        """The content, if it has the image's shape and sharp edges, and lies where padding puts an image."""
        if not (self.content and self.filled):
            return None
        top, left, bottom, right = self.content
        rows, columns = self.shape
        aspect = self.image[1] / self.image[0]
        shaped = abs((right - left) - (bottom - top) * aspect) <= 2 * _SLACK * (1 + aspect)
        centred = max(abs(top + bottom - rows), abs(left + right - columns)) <= 2 * _SLACK
        padded = (bottom - top, right - left) != self.shape
        return self.content if padded and shaped and (centred or top == left == 0) else None

    def box(self, placement: Placement) -> Box | None:
        return placed_box(placement, self.shape, self.image)

    def gaps(self, placement: Placement) -> list[int]:
        """For each padded side, the cells between the content and the padding. Negative if content lies in it."""
        box = self.box(placement)
        if not (box and self.content):
            return []
        gaps = np.subtract(self.content, box) * (1, 1, -1, -1)
        padded = np.not_equal(box, (0, 0, *self.shape))
        return gaps[padded].tolist()

    def possible_placements(self) -> Iterator[Placement]:
        """Those under which all of the padding is blank."""
        return (one for one in Placement if (gaps := self.gaps(one)) and min(gaps) >= -_SLACK)


def placed_box(placement: Placement, shape: Shape, image: Shape) -> Box | None:
    """Where an image would lie in a map of that shape. None if it would not fit, or would leave no padding."""
    scaled, centred = placement.value
    scale = min(shape[0] / image[0], shape[1] / image[1]) if scaled else 1
    height, width = (max(1, round(side * scale)) for side in image)
    spare = shape[0] - height, shape[1] - width
    if min(spare) < 0 or max(spare) <= 2 * (_SLACK + 1):
        return None
    top, left = (spare[0] // 2, spare[1] // 2) if centred else (0, 0)
    return Box(top, left, top + height, left + width)


class UnclearPadding(Exception):
    """The maps may be padded or stretched, and none of them shows which."""


def image_box(frame: Frame, others: Iterable[Frame]) -> Box | None:
    """The part of a map that covers its image, or None if all of it does. `others` is read only if need be."""
    if box := frame.evident_box():
        return box
    if frame.content in (None, (0, 0, *frame.shape)):
        return None
    frames = [frame, *others]
    evident = {(other.shape, other.image): box for other in frames if (box := other.evident_box())}
    if (frame.shape, frame.image) in evident:
        return evident[frame.shape, frame.image]
    # One map with content in the supposed padding rules a placement out, and content cut off at its edge proves it.
    nearest = {one: min(gap for other in frames for gap in other.gaps(one)) for one in frame.possible_placements()}
    if proven := [one for one, gap in nearest.items() if abs(gap) <= _SLACK]:
        return frame.box(proven[0])
    other_shape = frame.box(Placement.LETTERBOXED) is not None
    if other_shape and (evident or any(gap > _SLACK for gap in nearest.values())):
        raise UnclearPadding
    return None


def without_blank_border(values: NDArray) -> NDArray:
    box = _bounding_box(_differs_from_padding(values, lossy=False))
    return values[box.slices] if box else values


def _differs_from_padding(values: NDArray, lossy: bool) -> NDArray[np.bool_]:
    """Every placement pads the last corner."""
    noise = _JPEG_NOISE * np.ptp(values) if lossy else 0
    return ~np.isclose(values, values[-1, -1], rtol=1e-6, atol=noise)


def _bounding_box(mask: NDArray[np.bool_]) -> Box | None:
    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    return Box(int(rows[0]), int(columns[0]), int(rows[-1]) + 1, int(columns[-1]) + 1) if len(rows) else None
