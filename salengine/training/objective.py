"""From a batch of maps S to their losses, through the same steps that predict and by the metrics that score."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from ..evaluation import metrics
from ..models import maps
from ..models.factorized.prior import Prior
from ..models.maps import Map, Shape
from .batches import View
from .examples import Source

_LONGEST = 96
"""Densities are compared with fixations on a grid of at least this many cells."""
_TINY = 1e-20


@dataclass(frozen=True, eq=False)
class Targets:
    """What the losses of B images need, for maps S of one shape. Each image may have M maps, each with its own loss."""

    sources: Tensor
    """(B,) indices of the images' data sets."""
    centre_biases: Tensor
    """(B, K, rows, columns) log maps, of which the priors take a weighted sum. The first is the baseline."""
    fixated: Tensor
    """(B, 1, cells): each cell's share of the fixations, on the flattened `grid`."""
    heat_map: Tensor | None
    """Likewise but blurred, for the objective that needs it."""
    grid: Shape

    @classmethod
    def of(
        cls, views: Sequence[View], shape: Sequence[int], objective: str, device: torch.device, *more: Map
    ) -> Targets:
        """For maps of (rows, columns). `more` are centre biases beside each image's own."""
        rows, columns = shape
        factor = math.ceil(_LONGEST / max(shape))
        grid = (rows * factor, columns * factor)
        biases, gaze = [], []
        for view in views:
            example, step = view.example, -1 if view.mirrored else 1
            observed = [_shares(example.points, grid)]
            if objective != "likelihood":
                sigma = example.source.blur_px
                observed.append(metrics.heat_map(example.fixations, example.stimulus.shape, sigma, grid))
            resized = [maps.resize(bias, (rows, columns)) for bias in (example.centre_bias(), *more)]
            gaze.append(np.stack(observed)[..., ::step])
            biases.append(np.stack(resized)[..., ::step])
        sources = torch.tensor([view.example.source.index for view in views], device=device)
        centre_biases, looked = (torch.from_numpy(np.stack(arrays)).to(device) for arrays in (biases, gaze))
        fixated, *heat_map = looked.flatten(2).split(1, 1)
        return cls(sources, centre_biases, fixated, heat_map[0] if heat_map else None, grid)

    def log_density(self, logits: Tensor) -> Tensor:
        """From (B, M, rows, columns) to (B, M, cells)."""
        return F.interpolate(logits, self.grid, mode="bilinear").flatten(2).log_softmax(2)

    def blended(self, logits: Tensor, share: float) -> Targets:
        """With that share of the gaze replaced by the density of a teacher's (B, 1, rows, columns) logits."""
        density = self.log_density(logits).exp()
        heat_map = None if self.heat_map is None else self.heat_map.lerp(density, share)
        return Targets(self.sources, self.centre_biases, self.fixated.lerp(density, share), heat_map, self.grid)

    def losses(self, logits: Tensor) -> Tensor:
        """(B, M): minus the bits above a uniform density or, with a heat map, 10 KLD - 2 CC - NSS."""
        log_density = self.log_density(logits)
        if self.heat_map is None:
            return -self._bits(log_density) - math.log2(log_density.shape[2])
        kld = (self.heat_map * (self.heat_map.clamp_min(_TINY).log() - log_density)).sum(2)
        z_scores = _z_scores(log_density.exp())
        cc = (z_scores * _z_scores(self.heat_map)).mean(2)
        return 10 * kld - 2 * cc - (z_scores * self.fixated).sum(2)

    def scores(self, logits: Tensor) -> Tensor:
        """(B, 3): the loss, the information gain and NSS of each image's one map."""
        log_density, baseline = self.log_density(logits), self.log_density(self.centre_biases[:, :1])
        nss = (_z_scores(log_density.exp()) * self.fixated).sum(2)
        return torch.cat([self.losses(logits), self._bits(log_density - baseline), nss], 1)

    def _bits(self, log_density: Tensor) -> Tensor:
        return (log_density * self.fixated).sum(2) / math.log(2)


class Priors(nn.Module):
    """Each data set's blur, gain and weights of centre biases: the trainable form of `Prior`."""

    def __init__(self, sources: int, blur: float = 1.0, gain: float = 1.0, centre: Sequence[float] = (0.7,)):
        super().__init__()
        self.table = nn.Parameter(torch.tensor([[math.log(blur), gain, *centre]] * sources))
        """A row for each data set: the log of the blur, the gain, and each centre bias's weight."""

    def forward(self, values: Tensor, targets: Targets) -> Tensor:
        """Logits from (B, M, rows, columns) maps S in float32."""
        rows = self.table[targets.sources][..., None, None]
        log_blur, gain, centre = rows.split([1, 1, rows.shape[1] - 2], 1)
        precision = torch.exp(-2 * log_blur)
        down, across = (_blur_matrices(length, precision) for length in values.shape[2:])
        return gain * (down @ values @ across.mT) + (centre * targets.centre_biases).sum(1, keepdim=True)

    def prior(self, source: Source, *more: Map) -> Prior:
        """`more` are the centre biases beside the data set's own, as in `Targets.of`."""
        log_blur, gain, *weights = self.table[source.index].tolist()
        own = source.centre_bias.logits()
        weighted = [weight * maps.resize(bias, own.shape) for weight, bias in zip(weights, (own, *more), strict=True)]
        return Prior(source.name, math.exp(log_blur), gain, np.sum(weighted, 0), source.kind)


def _blur_matrices(length: int, precision: Tensor) -> Tensor:
    """`Prior`'s blur along one side, (B, 1, length, length), for each of the (B, 1, 1, 1) inverse variances."""
    # The floor keeps the far tails from becoming slow subnormal numbers.
    return (_unit_exponents(length, precision.device) * precision).clamp_min(-30).softmax(-1)


@lru_cache(maxsize=256)
def _unit_exponents(length: int, device: torch.device) -> Tensor:
    cells = torch.arange(length, device=device)
    return -0.5 * (cells[:, None] - cells).square()


def _shares(points: NDArray, grid: Shape) -> Map:
    """Each of the (n, 2) relative points split among its four nearest cells, as bilinear sampling would weigh them."""

    def along(relative: NDArray, length: int) -> Map:
        places = (relative * length - 0.5).clip(0, length - 1)
        return (1 - abs(places[:, None] - np.arange(length))).clip(0).astype(np.float32)

    return along(points[:, 1], grid[0]).T @ along(points[:, 0], grid[1]) / np.float32(len(points))


def _z_scores(values: Tensor) -> Tensor:
    """Along the last axis, and 0 for a flat map."""
    variance, mean = torch.var_mean(values, -1, correction=0, keepdim=True)
    return (values - mean) * torch.rsqrt(variance + _TINY)
