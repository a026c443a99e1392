"""What a trained model knows of a data set apart from its images."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import maps
from ..base import Readout
from ..maps import Map, Shape

OFF = "none"


def blur_matrix(cells: Any, sigma: Any) -> Any:
    """Row i averages a Gaussian around cell i over the `cells` 0, 1, 2..., a NumPy array or a torch tensor."""
    # The floor keeps the far tails from becoming slow subnormal numbers.
    weights = math.e ** (-0.5 * ((cells[:, None] - cells) / sigma) ** 2).clip(min=-30)
    return weights / weights.sum(1)[:, None]


@dataclass(frozen=True, eq=False)
class Prior(Readout):
    """log density = gain x blur(S) + centre bias + constant. Being linear in S, it keeps the bases' parts apart."""

    name: str
    blur: float
    """Sigma in cells of S."""
    gain: float
    centre_bias: Map
    """A log map over the image."""

    def __str__(self) -> str:
        return (
            f"{super().__str__()}, with {'no centre bias' if self.name == OFF else f'the centre bias of {self.name}'}"
        )

    def content(self, values: Map) -> Map:
        """The part of the log density that a map of the image's content gives."""
        return np.float32(self.gain) * self.blurred(values)

    def blurred(self, values: Map) -> Map:
        """Of (..., rows, columns) maps."""
        rows, columns = self._blurs(values)
        return rows @ values @ columns.T

    def spread(self, weights: Map) -> Map:
        """From (..., rows, columns) weights on a blurred map to the weights on the sharp one that give the same sum."""
        rows, columns = self._blurs(weights)
        return rows.T @ weights @ columns

    def centre(self, shape: Shape) -> Map:
        return maps.resize(self.centre_bias, shape)

    def logits(self, values: Map, shape: Shape) -> Map:
        return self.content(values) + self.centre(values.shape)

    def _blurs(self, values: Map) -> list[Map]:
        return [blur_matrix(np.arange(length, dtype=np.float32), self.blur) for length in values.shape[-2:]]
