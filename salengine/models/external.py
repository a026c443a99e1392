"""Maps made elsewhere, as a model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..errors import UserError
from ..files import protect_inputs
from ..progress import Progress
from .base import Prediction, Readout
from .catalogue import MAPS
from .centerbias import AsItIs
from .map_files import MapFile, MapIndex
from .maps import Map
from .tuning import PlainModel

_TOLERANCE = 0.05
"""How far the log of a density's sum may be from 0."""
_BASES = (math.e, 2, 10)
LOG_FLOOR = -50.0
"""Takes the place of the log of 0, which would make every mean infinite."""


class ExternalMaps(PlainModel):
    """Either all maps are log densities, which are scored as they are, or none is."""

    version = None
    by_name = True

    def __init__(self, location: str):
        self.name, self._path = MAPS + location, Path(location).expanduser()
        if not location or not self._path.exists():
            raise UserError(f"There is no folder or file {location!r}. Give maps made elsewhere as {MAPS}DIR.")
        self._index = MapIndex(self._path)
        self.paths = [file.path for file in self._index.files]
        protect_inputs(self)

    @cached_property
    def needs_calibration(self) -> bool:  # type: ignore[override]
        kinds = []
        for file in spread_sample(self._index.files, 5):
            with suppress(UserError):
                values = file.read()
                kinds.append(values.max() < 0 and min(_log_sum(values, base) for base in _BASES) < _TOLERANCE)
        return 2 * sum(kinds) <= len(kinds)

    def prepare(self, stimulus: Stimulus) -> Map:
        file = self._index.find(stimulus)
        if file.path.samefile(stimulus.path):
            raise UserError(f"{file} is the image itself. Keep the maps in a folder of their own.")
        values = file.read()
        if _turned(values.shape, stimulus):
            raise UserError(
                f"{file} is {values.shape[1]} wide and {values.shape[0]} high, and its image the reverse. "
                "Save it as (rows, columns), the way up that the image was shown."
            )
        if not self.needs_calibration:
            return _natural_log(values, stimulus, file)
        values = values.clip(min=values[np.isfinite(values)].min())
        # A plain map's scale means nothing, and single precision would flatten an extreme one.
        peak = abs(values).max()
        return (values / peak if 0 < peak < 1e-12 or peak > 1e12 else values).astype(np.float32)

    def compute(self, prepared: Sequence[Map], progress: Progress) -> list[Prediction]:
        return [Prediction(values) for values in prepared]

    def readout(self, dataset: Dataset | None = None, centre_bias: str | None = None) -> Readout:
        return super().readout() if self.needs_calibration else AsItIs()


def _turned(shape: tuple[int, ...], stimulus: Stimulus) -> bool:
    """Many models stretch every image to one wide size, so a tall image's map is turned only at its very size."""
    tall = shape[0] > 1.1 * shape[1] and math.isclose(
        shape[0] / shape[1], stimulus.width / stimulus.height, rel_tol=0.02
    )
    return tall or shape == stimulus.shape[::-1] != stimulus.shape


def _natural_log(values: NDArray, stimulus: Stimulus, file: MapFile) -> Map:
    """A log density in any usual base, that sums to 1 over its own cells or over the image's pixels."""
    for base in _BASES:
        total = _log_sum(values, base)
        if min(abs(total), abs(total - math.log(values.size / (stimulus.width * stimulus.height)))) < _TOLERANCE:
            return (values * math.log(base)).clip(min=LOG_FLOOR).astype(np.float32)
    raise UserError(
        f"These maps look like log densities, but the exponential of {file} does not sum to 1. Normalise the maps, "
        "or lift them above 0 to have them calibrated."
    )


def _log_sum(values: NDArray, base: float) -> float:
    peak = values.max()
    return peak * math.log(base) + math.log(np.exp((values - peak) * math.log(base)).sum())
