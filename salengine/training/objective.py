"""From a map S to a loss, through the same steps and metrics that predict and score."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..evaluation import metrics
from ..models import maps
from ..models.factorized.prior import Prior, blur_matrix
from ..models.maps import Map, Shape
from .examples import Example

_LONGEST = 96
"""Densities are compared with fixations on a grid of at least this many cells."""


@dataclass(frozen=True, eq=False)
class Target:
    """What one image's loss needs, at the size of its map S and of the grid on which the loss is taken."""

    source: int
    centre_biases: Tensor
    """(K, rows, columns) log maps, of which the priors take a weighted sum. The first is the baseline."""
    points: Tensor
    grid: Shape
    heat_map: Tensor | None

    @classmethod
    def of(cls, example: Example, shape: Shape, objective: str, device: torch.device, *biases: Map) -> Target:
        factor = math.ceil(_LONGEST / max(shape))
        grid = (shape[0] * factor, shape[1] * factor)
        heat_map = None
        if objective != "likelihood":
            values = metrics.heat_map(example.fixations, example.stimulus.shape, example.source.blur_px, grid)
            heat_map = torch.from_numpy(values).to(device)
        stacked = torch.stack([torch.from_numpy(maps.resize(bias, shape)) for bias in (example.centre_bias(), *biases)])
        points = torch.from_numpy(example.points * 2 - 1).float().to(device)
        return cls(example.source.index, stacked.to(device), points, grid, heat_map)

    def log_density(self, logits: Tensor) -> Tensor:
        enlarged = F.interpolate(logits[None, None], self.grid, mode="bilinear")
        return enlarged.flatten().log_softmax(0).view(self.grid)

    def fixated(self, values: Tensor) -> Tensor:
        # The edge is handled here, since MPS has no border padding.
        limit = 1 - 1 / torch.tensor(self.grid[::-1], device=values.device)
        points = self.points.clamp(-limit, limit)
        return F.grid_sample(values[None, None], points[None, None], align_corners=False).flatten()

    def loss(self, logits: Tensor) -> Tensor:
        log_density = self.log_density(logits)
        if self.heat_map is None:
            return -metrics.log_likelihood(self.fixated(log_density)) - math.log2(log_density.numel())
        density = log_density.exp()
        nss = metrics.nss(self.fixated(density), density)
        return 10 * metrics.kld(density, self.heat_map) - 2 * metrics.cc(density, self.heat_map) - nss

    def scores(self, logits: Tensor) -> tuple[float, float, float]:
        """The loss, the information gain and NSS."""
        log_density, baseline = self.log_density(logits), self.log_density(self.centre_biases[0])
        density = log_density.exp()
        gain = metrics.information_gain(self.fixated(log_density), self.fixated(baseline))
        return float(self.loss(logits)), float(gain), float(metrics.nss(self.fixated(density), density))


class Priors(nn.Module):
    """Each data set's blur, gain and weights of centre biases: the trainable form of `Prior`."""

    def __init__(self, sources: int, blur: float = 1.0, gain: float = 1.0, centre: Sequence[float] = (0.7,)):
        super().__init__()
        self.log_blur = nn.Parameter(torch.full((sources,), math.log(blur)))
        self.gain = nn.Parameter(torch.full((sources,), gain))
        self.centre = nn.Parameter(torch.tensor([list(centre)] * sources))

    def forward(self, values: Tensor, target: Target) -> Tensor:
        """Logits from a float32 map S."""
        sigma = self.log_blur[target.source].exp()
        rows, columns = (blur_matrix(torch.arange(length, device=values.device), sigma) for length in values.shape)
        centre = (self.centre[target.source, :, None, None] * target.centre_biases).sum(0)
        return self.gain[target.source] * (rows @ values @ columns.T) + centre

    def prior(self, source: int, name: str, *biases: Map) -> Prior:
        weights = self.centre[source].tolist()
        centre = np.sum([w * maps.resize(bias, biases[0].shape) for w, bias in zip(weights, biases, strict=True)], 0)
        return Prior(name, self.log_blur[source].exp().item(), self.gain[source].item(), centre)
