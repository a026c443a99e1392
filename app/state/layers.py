"""The kinds of layer that a canvas draws. Coordinates are pixels of the full-size image."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from salengine.figures.colours import FADING, SEQUENTIAL, lookup_table

_SQUARE_ROOT = (255 * np.linspace(0, 1, 1024) ** 0.5).round().astype(np.intp)
"""For each of 1,024 even steps of a value, the place of its square root among 256 colours."""


@dataclass(frozen=True)
class Appearance:
    visible: bool = False
    opacity: float = 0.7


@dataclass(frozen=True, eq=False)
class Layer:
    name: str
    explanation: str
    appearance: Appearance
    """Until the user chooses another for layers of this name."""
    instead_of: str = field(default="", kw_only=True)
    """The name of the scene's own layer that this overlay takes the place of."""


@dataclass(frozen=True, eq=False)
class MapLayer(Layer):
    values: NDArray[np.float32]
    """(rows, columns) of any size, stretched over the image."""
    levels: tuple[float, float]
    colours: NDArray[np.uint8]
    """(256, 3), from the low level to the high one."""
    unit: str = ""
    square_root: bool = False
    """Whether the colours follow the square root of the values."""

    @property
    def paint(self) -> NDArray[np.uint8]:
        """(steps, 3 or 4) colours for even steps of the value. A map that starts at 0 fades out toward there."""
        opacity = (255 * FADING).astype(np.uint8)
        colours = self.colours if self.levels[0] else np.column_stack([self.colours, opacity])
        return colours[_SQUARE_ROOT] if self.square_root else colours

    @property
    def decimals(self) -> int:
        """Enough to tell the levels apart."""
        span = self.levels[1] - self.levels[0]
        return min(6, 1 - math.floor(math.log10(span))) if 0 < span < 1 else 1

    def value_at(self, x: float, y: float) -> float:
        """For x and y in 0..1."""
        rows, columns = self.values.shape
        return float(self.values[min(int(y * rows), rows - 1), min(int(x * columns), columns - 1)])


def density_layer(name: str, explanation: str, appearance: Appearance, times_chance: NDArray, peak: float) -> MapLayer:
    """A face can reach 150 times chance, so on an even scale everything else would be black."""
    colours = lookup_table(SEQUENTIAL)
    return MapLayer(name, explanation, appearance, times_chance, (0, peak), colours, "× chance", square_root=True)


@dataclass(frozen=True, eq=False)
class Line:
    points: NDArray
    """(n, 2) of x and y. A row of NaN lifts the pen."""
    width: float = 1.5
    colour: str = "#ffffff"


@dataclass(frozen=True, eq=False)
class LineLayer(Layer):
    lines: tuple[Line, ...]


@dataclass(frozen=True, eq=False)
class PointLayer(Layer):
    x: NDArray
    y: NDArray
    colour: str = "#35e0f0"


@dataclass(frozen=True, eq=False)
class Scanpath:
    """One viewer's one trial."""

    viewer: str
    colour: str
    points: NDArray
    """(n, 2) of x and y."""
    onsets_ms: NDArray
    durations_ms: NDArray


class PathSource(Enum):
    RECORDED = auto()
    SIMULATED = auto()
    CLICKED = auto()


@dataclass(frozen=True, eq=False)
class PathLayer(Layer):
    paths: tuple[Scanpath, ...]
    timing: str
    """Whether onsets were "recorded", "summed" from durations, or are "unknown" and evenly spaced."""
    source: PathSource = PathSource.RECORDED

    def of(self, viewer: str | None) -> list[Scanpath]:
        return [path for path in self.paths if viewer in (None, path.viewer)]
