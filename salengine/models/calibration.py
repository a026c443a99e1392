"""A saliency map as a density: a blur, a monotone function and a centre bias (Kümmerer, Wallis and Bethge 2015)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from . import maps
from .base import Readout
from .maps import Map, Shape
from .stitching import screen_by_screen

GRID = 96
VALUE_KNOTS = 20
DISTANCE_KNOTS = 12


@dataclass(frozen=True)
class Calibration(Readout):
    blur: float
    """Sigma, as a share of the image's longer side."""
    nonlinearity: tuple[float, ...]
    """Rising heights at even steps of the map's value from 0 to 1."""
    centre_bias: tuple[float, ...]
    """Factors at even steps of distance from the centre (0) to a corner (1)."""
    ellipse: float
    """The weight of vertical against horizontal squared distance, both relative to the image's sides."""
    origin: str = field(default="a fitted one", compare=False)
    """Where it came from, as a phrase."""

    def __str__(self) -> str:
        return self.origin

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "origin"}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any], origin: str = "a fitted one") -> Calibration:
        """Raises KeyError, TypeError or ValueError for fields that are no calibration."""
        values, distance = (tuple(map(float, fields[name])) for name in ("nonlinearity", "centre_bias"))
        blur, ellipse = float(fields["blur"]), float(fields["ellipse"])
        if not (values and distance and all(0 < number < np.inf for number in (*values, *distance, blur, ellipse))):
            raise ValueError("a calibration's numbers must be above 0")
        return cls(blur, values, distance, ellipse, origin)

    @screen_by_screen
    def logits(self, values: Map, shape: Shape) -> Map:
        height = _piecewise(self.nonlinearity, blurred(coarse(values), shape, self.blur))
        return np.log(height * _piecewise(self.centre_bias, distances(self.ellipse))).astype(np.float32)


def coarse(values: Map) -> Map:
    """A map in 0..1 on the grid where calibrations work."""
    # The first scaling keeps a flat map flat, which rounding in the resize might not.
    return maps.unit_range(maps.resize(maps.unit_range(values), (GRID, GRID)))


def blurred(grid: Map, shape: Shape, blur: float) -> Map:
    sigma = blur * max(shape) * GRID
    return maps.blur(grid, min(sigma / shape[0], GRID), min(sigma / shape[1], GRID))


@lru_cache(maxsize=16)
def distances(ellipse: float) -> Map:
    squares = (((np.arange(GRID) + 0.5) / GRID * 2 - 1) ** 2).astype(np.float32)
    return np.sqrt((squares + ellipse * squares[:, None]) / (1 + ellipse))


def _piecewise(knots: tuple[float, ...], at: Map) -> np.ndarray:
    return np.interp(at, np.linspace(0, 1, len(knots)), knots)
