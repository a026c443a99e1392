"""The small trained network between a frozen DINOv2's features and the head."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .architecture import DINOV2_SMALL, Architecture

BLOCKS = (3, 6, 8, 10, 12)
_SCALES = 2
_DROPPED_INPUTS = 0.5
_DROPPED_HIDDEN = 0.1


class Neck(nn.Module):
    """From each scale's (B, rows, columns, channels) features to (B, C, 2 x rows, 2 x columns) of the finest."""

    def __init__(self, architecture: Architecture):
        super().__init__()
        channels = len(BLOCKS) * (384 if architecture.backbone == DINOV2_SMALL else 768)
        width, features = architecture.width, architecture.features
        self.reduce = nn.ModuleList(nn.Conv2d(channels, width, 1) for _ in range(_SCALES))
        self.mix = nn.Conv2d(width, width, 3, padding=1)
        self.enlarge = nn.Conv2d(width, 4 * features, 1)
        self.out = nn.Conv2d(features, features, 3, padding=1)

    def forward(self, *scales: Tensor) -> Tensor:
        finest, *others = (
            reduce(_drop_channels(values, _DROPPED_INPUTS, self.training).permute(0, 3, 1, 2))
            for reduce, values in zip(self.reduce, scales, strict=True)
        )
        values = F.gelu(sum((F.interpolate(other, finest.shape[2:], mode="bilinear") for other in others), finest))
        values = F.dropout2d(values, _DROPPED_HIDDEN, self.training)
        values = values + F.gelu(self.mix(values))
        return self.out(F.gelu(F.pixel_shuffle(self.enlarge(values), 2)))


def _drop_channels(values: Tensor, share: float, training: bool) -> Tensor:
    """Dropout of whole channels that come last, without the copies that `dropout2d` would need."""
    if not training:
        return values
    return values * F.dropout(torch.ones_like(values[:, :1, :1]), share)
