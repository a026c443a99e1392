"""A labelled part of an image."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

Box = tuple[float, float, float, float]
"""x0, y0, x1, y1 in image pixels, where pixel i spans i to i + 1."""
Polygon = tuple[tuple[float, float], ...]
Shape = tuple[int, int]
"""Height and width."""


@dataclass(frozen=True)
class Mask:
    """A compressed array of booleans."""

    height: int
    width: int
    packed: bytes

    @classmethod
    def of(cls, array: NDArray[np.bool_]) -> Mask:
        return cls(array.shape[0], array.shape[1], zlib.compress(np.packbits(array).tobytes(), 1))

    def array(self) -> NDArray[np.bool_]:
        bits = np.unpackbits(np.frombuffer(zlib.decompress(self.packed), np.uint8), count=self.height * self.width)
        return bits.reshape(self.height, self.width).view(np.bool_)


@dataclass(frozen=True)
class Region:
    """The union of `polygons` if there are any, else `mask` stretched over `box` if there is one, else `box`."""

    label: str
    """As its source spells it; `Vocabulary.concept` gives its concept."""
    box: Box
    polygons: tuple[Polygon, ...] = ()
    mask: Mask | None = None
    model_labelled: bool = False

    def __post_init__(self) -> None:
        if not math.isfinite(sum(self.box)):
            raise ValueError(f"a coordinate of {self.label!r} is not a finite number")

    @classmethod
    def from_corner(cls, label: str, x: float, y: float, width: float, height: float) -> Region:
        """A box, which may have been dragged in any direction."""
        x0, x1 = sorted((float(x), float(x) + float(width)))
        y0, y1 = sorted((float(y), float(y) + float(height)))
        return cls(label, (x0, y0, x1, y1))

    @classmethod
    def from_polygons(cls, label: str, polygons: Iterable[ArrayLike], model_labelled: bool = False) -> Region | None:
        """Each polygon is its (x, y) points, in pairs or flat. None if no polygon has three points."""
        arrays = [points for each in polygons if len(points := np.asarray(each, float).reshape(-1, 2)) >= 3]
        if not arrays:
            return None
        every = np.concatenate(arrays)
        (x0, y0), (x1, y1) = every.min(0).tolist(), every.max(0).tolist()
        outlines = tuple(tuple(map(tuple, points.tolist())) for points in arrays)
        return cls(label, (x0, y0, x1, y1), outlines, model_labelled=model_labelled)

    @classmethod
    def from_mask(
        cls, label: str, mask: NDArray[np.bool_], box: Box | None = None, model_labelled: bool = False
    ) -> Region | None:
        """`mask` spans `box`, or else has one entry for each of the image's pixels. None if it is empty."""
        rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
        if not len(rows):
            return None
        top, bottom, left, right = int(rows[0]), int(rows[-1]) + 1, int(columns[0]), int(columns[-1]) + 1
        x0, y0, x1, y1 = box or (0, 0, mask.shape[1], mask.shape[0])
        across, down = (x1 - x0) / mask.shape[1], (y1 - y0) / mask.shape[0]
        tight = x0 + left * across, y0 + top * down, x0 + right * across, y0 + bottom * down
        return cls(label, tight, mask=Mask.of(mask[top:bottom, left:right]), model_labelled=model_labelled)

    def resized(self, old: Shape, new: Shape) -> Region:
        """Moved from an image of shape `old` to the same picture at shape `new`."""
        if old == new:
            return self
        across, down = new[1] / old[1], new[0] / old[0]
        x0, y0, x1, y1 = self.box
        polygons = tuple(tuple((x * across, y * down) for x, y in polygon) for polygon in self.polygons)
        return replace(self, box=(x0 * across, y0 * down, x1 * across, y1 * down), polygons=polygons)
