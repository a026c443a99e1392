"""A user's own function or torch module, as a model."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.images import Rgb, Stimulus
from ..errors import UserError
from ..progress import Progress
from .base import Prediction, Readout
from .centerbias import AsItIs
from .external import LOG_FLOOR
from .maps import Map
from .tuning import PlainModel

_TOLERANCE = 0.05


class FromFunction(PlainModel):
    """Its first map tells whether it gives densities, which are scored as they are, or maps to be calibrated."""

    version = None
    in_memory = True

    def __init__(self, function: Callable[..., Any]):
        self._function = function
        self._has_run = False
        self.name = getattr(function, "__name__", type(function).__name__).strip("<>")

    def prepare(self, stimulus: Stimulus) -> Rgb:
        return stimulus.pixels()

    def compute(self, prepared: Sequence[Rgb], progress: Progress) -> list[Prediction]:
        return [Prediction(self._checked(self._run(image))) for image in prepared]

    def readout(self, dataset: Dataset | None = None, centre_bias: str | None = None) -> Readout:
        return super().readout() if self.needs_calibration else AsItIs()

    def _run(self, image: Rgb) -> NDArray:
        torch = sys.modules.get("torch")
        is_module = torch and isinstance(self._function, torch.nn.Module)
        output = _run_module(self._function, image) if is_module else self._function(image)
        if torch and isinstance(output, torch.Tensor):
            output = output.detach().float().cpu()
        values = np.asarray(output)
        if values.ndim > 2:
            values = values.squeeze()
        if values.ndim != 2 or not values.size or values.dtype.kind not in "biuf":
            raise UserError(
                f"{self.name} returned {type(output).__name__} of the shape {values.shape}. A model must return one "
                "map of numbers, as (rows, columns)."
            )
        return values.astype(float)

    def _checked(self, values: NDArray) -> Map:
        if np.isnan(values).any() or np.isposinf(values).any():
            raise UserError(f"{self.name} returned a map with values that are not numbers.")
        with np.errstate(divide="ignore"):
            logs = np.log(values) if values.min() >= 0 else values
        is_density = logs.max() <= 0 and abs(np.exp(logs).sum() - 1) < _TOLERANCE
        if not self._has_run:
            self._has_run, self.needs_calibration = True, not is_density
        if self.needs_calibration:
            return values.clip(min=values[np.isfinite(values)].min()).astype(np.float32)
        if not is_density:
            raise UserError(f"The first map of {self.name} was a density, but a later one does not sum to 1.")
        return logs.clip(min=LOG_FLOOR).astype(np.float32)


def _run_module(module: Any, image: Rgb) -> Any:
    """In evaluation mode, on its own device, with a batch of one image in 0..1."""
    import torch

    batch = torch.from_numpy(image).permute(2, 0, 1)[None] / 255
    modes = {part: part.training for part in module.modules()}
    try:
        with torch.no_grad():
            return module.eval()(batch.to(next(module.parameters(), batch)))
    finally:
        for part, was_training in modes.items():
            part.training = was_training
