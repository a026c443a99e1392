"""Small convolutional networks from a frozen DINOv2's features straight to a map, with no reasons to give."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .architecture import BLOCKS, Architecture

_FINE = 32
DROPOUT = 0.5
"""The share of the input channels that a network which learns from gaze does without in each step."""
_HIDDEN_DROPOUT_RATIO = 0.2


class Projection(nn.Conv2d):
    """From (B, rows, columns, channels) features to (B, members x width, rows, columns), by a 1x1 convolution.

    In training each member does without a random share of the channels. That is done on the weights, which are far
    fewer than the features.
    """

    def __init__(self, architecture: Architecture, width: int, members: int, dropout: float, bias: bool = True):
        super().__init__(len(BLOCKS) * architecture.block_width, members * width, 1, bias=bias)
        self._members, self._dropout = members, dropout

    def forward(self, features: Tensor) -> Tensor:
        weight: Tensor = self.weight
        if self.training:
            kept = F.dropout(weight.new_ones(self._members, 1, self.in_channels), self._dropout)
            weight = (weight.view(self._members, -1, self.in_channels) * kept).view(weight.shape)
        return F.conv2d(features.permute(0, 3, 1, 2), weight, self.bias)


class FreeNetworks(nn.Module):
    """From each scale's (B, rows, columns, channels) features to (B, members, rows, columns) maps with a mean of 0.

    The members are separate networks that run as the groups of one. In a model of format 1 the maps are twice as fine.
    """

    def __init__(self, architecture: Architecture, members: int, dropout: float = DROPOUT):
        super().__init__()
        self._hidden_dropout = _HIDDEN_DROPOUT_RATIO * dropout
        self._members, self._zoom = members, 2 if architecture.post_hoc else 1
        width, fine = members * architecture.width, members * _FINE
        self.reduce = nn.ModuleList(
            Projection(architecture, architecture.width, members, dropout) for _ in range(architecture.scales)
        )
        self.mix = nn.Conv2d(width, width, 3, padding=1, groups=members)
        self.surround = nn.Conv2d(width, width, 3, padding=3, dilation=3, groups=4 * members)
        self.scene = nn.Conv2d(2 * width, width, 1, groups=members)
        self.enlarge = nn.Conv2d(width, self._zoom**2 * fine, 1, groups=members)
        self.refine = nn.Conv2d(fine, fine, 3, padding=1, groups=members)
        self.out = nn.Conv2d(fine, members, 1, groups=members, bias=False)

    def forward(self, *scales: Tensor) -> Tensor:
        values, *coarser = (reduce(features) for reduce, features in zip(self.reduce, scales, strict=True))
        for other in coarser:
            values = values + F.interpolate(other, values.shape[2:], mode="bilinear")
        values = F.dropout2d(F.gelu(values), self._hidden_dropout, self.training)
        values = values + F.gelu(self.mix(values) + self.surround(values) + self.scene(self._summary(values)))
        values = F.gelu(self.enlarge(values))
        if self._zoom > 1:
            values = F.pixel_shuffle(values, self._zoom)
        values = 4 * self.out(values + F.gelu(self.refine(values))).float()
        return values - values.mean((2, 3), keepdim=True)

    def _summary(self, values: Tensor) -> Tensor:
        """(B, 2 x channels, 1, 1): for each member in turn, its channels' means and then their peaks."""
        shape = (values.shape[0], self._members, -1)
        means, peaks = values.mean((2, 3)).view(shape), values.amax((2, 3)).view(shape)
        return torch.cat([means, 0.3 * peaks], 2).view(values.shape[0], -1, 1, 1)
