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
from .base import IdentityReadout, Prediction, Readout
from .map_values import as_log_density, as_plain_map
from .maps import Map
from .tuning import PlainModel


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
        return [Prediction(self._checked(self._run(image), image)) for image in prepared]

    def readout(self, dataset: Dataset | None = None, centre_bias: str | None = None) -> Readout:
        return super().readout() if self.needs_calibration else IdentityReadout()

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

    def _checked(self, values: NDArray, image: Rgb) -> Map:
        if not np.isfinite(values.max()):
            raise UserError(f"{self.name} returned a map with values that are not numbers.")
        logs = as_log_density(values, image.shape[:2])
        if not self._has_run:
            self._has_run, self.needs_calibration = True, logs is None
        if self.needs_calibration:
            return as_plain_map(values)
        if logs is None:
            raise UserError(f"The first map of {self.name} was a density, but a later one does not sum to 1.")
        return logs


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
