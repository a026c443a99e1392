"""A static map in the form that the scanpath model reads.

Within this package a place is a complex number x + iy. It is measured from the image's centre, in units of the image's
longer side, so a saccade is a difference, its length a modulus and its direction an argument.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..models import maps
from ..models.maps import Map, Shape

Places = NDArray[np.complex64]
Values = NDArray[np.float32]

_GRID_SIDE = 256
_COARSE_SIDE = 64
_SURROUND_SIGMAS = (0.04, 0.12)
"""About one and four degrees on a usual screen."""
_LOWEST_SALIENCE = -12.0


class StaticMap:
    """Where people look on one image, whatever they have looked at before."""

    def __init__(self, logits: NDArray, shape: Shape):
        """`logits` is a natural-log density of any size and offset, over an image of (height, width) pixels."""
        self.logits, self.shape = logits, shape
        self.height, self.width = (side / max(shape) for side in shape)
        self.grid = self.grid_of(_GRID_SIDE)
        salience = maps.log_density(logits, self.grid) + np.float32(np.log(self.grid[0] * self.grid[1]))
        self.salience: Map = np.maximum(salience, _LOWEST_SALIENCE)
        """The natural log of the density over that of a uniform map, on `grid`."""
        times_chance = np.exp(self.salience)
        self.concentration = float(np.mean(times_chance * self.salience))
        """The mean salience of fixations that follow the map: 0 for a flat map, and about 2 for a portrait."""
        coarse = maps.resize(times_chance, self.grid_of(_COARSE_SIDE))
        blurred = (maps.blur(coarse, sigma * _COARSE_SIDE, sigma * _COARSE_SIDE) for sigma in _SURROUND_SIGMAS)
        self.near, self.far = (maps.resize(np.log(surround), self.grid) for surround in blurred)
        """The salience of each place's near and far surroundings."""
        down, across = np.gradient(self.salience)
        self.slope = (across + 1j * down).astype(np.complex64) * _GRID_SIDE
        """The direction in which salience rises, and by how much over one longer side."""
        self._cumulative = times_chance.cumsum(dtype=np.float64)

    def places(self, x: ArrayLike, y: ArrayLike) -> Places:
        """From image pixels."""
        height, width = self.shape
        centred = np.asarray(x) - width / 2 + 1j * (np.asarray(y) - height / 2)
        return (centred / max(self.shape)).astype(np.complex64)

    def pixels(self, places: Places) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """x and y in image pixels."""
        height, width = self.shape
        scaled = places.astype(complex) * max(self.shape)
        return scaled.real + width / 2, scaled.imag + height / 2

    def holds(self, places: Places) -> NDArray[np.bool_]:
        return (np.abs(places.real) < self.width / 2) & (np.abs(places.imag) < self.height / 2)

    def cells(self, places: Places, grid: Shape | None = None) -> NDArray[np.int32]:
        """Indices for `take` into a map on `self.grid`, or on another. A place off the image gets the nearest cell."""
        rows, columns = grid or self.grid
        row = (places.imag * (rows / self.height) + rows / 2).clip(0, rows - 1).astype(np.int32)
        column = (places.real * (columns / self.width) + columns / 2).clip(0, columns - 1).astype(np.int32)
        return row * columns + column

    def centres(self, grid: Shape) -> Places:
        """The middle of each cell of any grid over the image."""
        down, across = ((np.arange(cells) + 0.5) / cells - 0.5 for cells in grid)
        return (across * self.width + 1j * down[:, None] * self.height).astype(np.complex64)

    def draw(self, quantiles: NDArray, random: np.random.Generator) -> Places:
        """Places that follow the map, one for each quantile in 0..1."""
        rows, columns = self.grid
        row, column = np.divmod(self._cumulative[:-1].searchsorted(quantiles * self._cumulative[-1]), columns)
        across = (column + random.random(column.shape)) / columns - 0.5
        down = (row + random.random(row.shape)) / rows - 0.5
        return (across * self.width + 1j * down * self.height).astype(np.complex64)

    def grid_of(self, longer_side: int) -> Shape:
        """Rows and columns of nearly square cells."""
        return max(2, round(self.height * longer_side)), max(2, round(self.width * longer_side))
