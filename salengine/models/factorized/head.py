"""The last layer of a network: from features V to a saliency map S."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def activations(features: Tensor, bases: Tensor) -> Tensor:
    """Eq. 1: (..., C) features and (N, C) bases give each basis's probability, (..., N)."""
    return (features @ bases.T).sigmoid_()


def prototype_activations(content: Tensor, bases: Tensor) -> Tensor:
    """Eq. 1 with a softmax, so that the (N, C) prototypes share each of the (..., C) patches: (..., N)."""
    return (content @ bases.T).softmax(-1)


def enlarged(values: Tensor, zoom: int) -> Tensor:
    """(B, maps, rows, columns) at `zoom` times the size. Cubics put a peak between two patches, which lines cannot."""
    return values if zoom == 1 else F.interpolate(values, scale_factor=zoom, mode="bicubic")


class FactorizedHead(nn.Module):
    """Phase 1 of Chen et al.: S = W^f V^f, with the factorized features V^f = alpha B (Eq. 2)."""

    def __init__(self, channels: int, bases: int):
        super().__init__()
        self.bases = nn.Parameter(torch.randn(bases, channels) / channels**0.5)
        self.readout = nn.Parameter(torch.zeros(channels))

    def basis_weights(self) -> Tensor:
        """B W^f. The last layer is linear, so S = alpha (B W^f), and V^f is never built.

        The factor keeps the scale of S, and so the learning rate that suits it, the same for any number of bases.
        """
        return (self.bases * self.readout).sum(1) * (64 / len(self.bases))

    def forward(self, features: Tensor) -> Tensor:
        return activations(features, self.bases) @ self.basis_weights()


class PlainHead(nn.Module):
    """The same read-out without bases, to show what factorization costs."""

    def __init__(self, channels: int):
        super().__init__()
        self.readout = nn.Parameter(torch.zeros(channels))

    def forward(self, features: Tensor) -> Tensor:
        return features @ self.readout
