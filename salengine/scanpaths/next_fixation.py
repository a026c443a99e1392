"""Where a viewer will look next, and why."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..data.images import Stimulus
from ..errors import UserError
from ..files import kind_of, write_array
from ..models import maps
from ..models.maps import Map, Shape
from ..results import Result
from ..words import counted
from .cues import CUES
from .history import Histories
from .network import TYPICAL_DURATION_MS
from .predictor import ScanpathPredictor

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

STATIC = "static map"
_GRID_SIDE = 160
_AT_CENTRE = 0.003
"""In longer sides: 3 px of 1024."""


@dataclass(frozen=True, eq=False, repr=False)
class NextFixation(Result):
    """The density of the next fixation. NumPy takes it as its `log_density`."""

    image: Stimulus
    fixations: NDArray[np.float64]
    """(n, 2): x and y of the fixations so far."""
    log_density: Map
    """The natural-log density at the image's size."""
    parts: Mapping[str, Map]
    """The static map and then each cue, in bits on a coarse grid. They add up to log2 of the density over chance."""
    duration_ms: float | None
    """The median length of a fixation such as the present one. None for the starting fixation."""

    @property
    def shape(self) -> Shape:
        return self.image.shape

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray:
        return np.array(self.log_density, dtype, copy=copy)

    def __getitem__(self, index: Any) -> Any:
        return self.log_density[index]

    @property
    def peak(self) -> tuple[int, int]:
        """x and y of the density's peak."""
        y, x = divmod(int(self.log_density.argmax()), self.image.width)
        return x, y

    def why(self, x: float, y: float) -> dict[str, float]:
        """The bits of the static map and of each cue at a place. One bit doubles the chance of looking there."""
        point = checked_places([(x, y)], self.image) / (self.image.width, self.image.height)
        return {name: float(maps.sample(bits, point)[0]) for name, bits in self.parts.items()}

    @staticmethod
    def meaning(part: str) -> str:
        """A sentence on what one of the parts stands for."""
        return f"{CUES.get(part, 'where people look, whatever they have looked at before').capitalize()}."

    def save(self, path: Path | str) -> None:
        """Save `log_density` as a .npy file."""
        kind_of(Path(path), ["npy"], "A density")
        write_array(Path(path), self.log_density)

    def summary(self, place: tuple[float, float] | None = None) -> str:
        """With the reasons at a place, or else at the peak."""
        x, y = place or self.peak
        reasons = ", ".join(f"{name} {bits:+z.1f}" for name, bits in self.why(x, y).items())
        return (
            f"After {counted(len(self.fixations), 'fixation')} on {self.image.name}, "
            f"the next is most likely at {self.peak}.\nBits at ({x:g}, {y:g}): {reasons}."
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each part: its bits at the most likely place, and their mean over where the viewer may look."""
        import pandas as pd

        density, at_peak = np.exp2(sum(self.parts.values())), self.why(*self.peak)
        rows = [(name, at_peak[name], float(np.average(bits, weights=density))) for name, bits in self.parts.items()]
        return pd.DataFrame(rows, columns=["cue", "bits_at_peak", "expected_bits"])

    def draw(self, width_mm: float) -> Figure:
        from .plots import draw_next_fixation

        cues = {cue: self.parts[cue] for cue in CUES}
        return draw_next_fixation(self.image, self.fixations, self.log_density, self.parts[STATIC], cues, width_mm)


def predict_next(predictor: ScanpathPredictor, stimulus: Stimulus, fixations: ArrayLike) -> NextFixation:
    """`fixations` holds the x and y of the fixations so far, in image pixels and in their order. It may be empty.

    The viewer began at the image's centre, and the list may begin with that place or leave it out.
    """
    points, static = checked_places(fixations, stimulus), predictor.static
    path = static.places(*points.T)
    if not len(path) or abs(path[0]) > _AT_CENTRE:
        path = np.insert(path, 0, 0)
    history = Histories.along(path)[-1:]

    grid = static.grid_of(_GRID_SIDE)
    cues = predictor.cue_logits(history, static.centres(grid).reshape(1, -1))
    # Each cue is normalised after those before it, so that no constant is left over.
    so_far = maps.log_density(static.logits, grid)
    parts = {STATIC: so_far + math.log(so_far.size)}
    for cue, logits in cues.items():
        before, so_far = so_far, maps.log_density(so_far + logits.reshape(grid), grid)
        parts[cue] = so_far - before
    history_logits = np.sum([parts[cue] for cue in cues], 0)
    log_density = maps.log_density(
        maps.resize(static.logits, stimulus.shape) + maps.resize(history_logits, stimulus.shape), stimulus.shape
    )
    duration = TYPICAL_DURATION_MS * math.exp(predictor.log_duration(history)[0][0]) if len(path) > 1 else None
    return NextFixation(stimulus, points, log_density, {n: part / math.log(2) for n, part in parts.items()}, duration)


def checked_places(fixations: Any, stimulus: Stimulus) -> NDArray[np.float64]:
    """(n, 2) places on the image, from pairs or from a table with the columns x and y."""
    if {"x", "y"} <= set(getattr(fixations, "columns", ())):
        fixations = fixations[["x", "y"]]
    try:
        points = np.array(fixations, float)
        if points.size and points.shape[1:] != (2,):
            raise ValueError
    except (TypeError, ValueError) as error:
        raise UserError("Give the fixations as a list of (x, y) pairs, such as [(400, 300), (120, 80)].") from error
    points = points.reshape(-1, 2)
    on_image = ((points >= 0) & (points <= (stimulus.width, stimulus.height))).all(1)
    if not on_image.all():
        x, y = points[~on_image][0]
        raise UserError(
            f"The place ({x:g}, {y:g}) is not on {stimulus.name}, which is {stimulus.width} pixels wide and "
            f"{stimulus.height} high. Give x and then y, in the image's pixels from its top left corner."
        )
    return points
