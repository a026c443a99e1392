"""A saliency map as a density: a blur, a monotone function and a centre bias (Kümmerer, Wallis and Bethge 2015)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..files import read_json
from ..settings import resource
from . import maps
from .base import Readout
from .maps import Map, Shape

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

    @classmethod
    def shipped(cls, model: str) -> Calibration:
        fields = read_json(resource("calibrations") / f"{model}.json")
        return cls(fields["blur"], tuple(fields["nonlinearity"]), tuple(fields["centre_bias"]), fields["ellipse"])

    def logits(self, values: Map, shape: Shape) -> Map:
        height = _piecewise(self.nonlinearity, blurred(coarse(values), shape, self.blur))
        return np.log(height * _piecewise(self.centre_bias, distances(self.ellipse))).astype(np.float32)


def coarse(values: Map) -> Map:
    """A map in 0..1 on the grid where calibrations work."""
    return maps.resize(maps.unit_range(values), (GRID, GRID))


def blurred(grid: Map, shape: Shape, blur: float) -> Map:
    sigma = blur * max(shape) * GRID
    return maps.blur(grid, min(sigma / shape[0], GRID), min(sigma / shape[1], GRID))


@lru_cache(maxsize=16)
def distances(ellipse: float) -> Map:
    squares = (((np.arange(GRID) + 0.5) / GRID * 2 - 1) ** 2).astype(np.float32)
    return np.sqrt((squares + ellipse * squares[:, None]) / (1 + ellipse))


def _piecewise(knots: tuple[float, ...], at: Map) -> np.ndarray:
    return np.interp(at, np.linspace(0, 1, len(knots)), knots)
