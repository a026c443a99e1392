"""The small trained network between a frozen DINOv2's features and the head."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .architecture import BLOCKS, Architecture

LEARNED = 16
"""How many of V's channels are learned from gaze. A constant follows them, and then what the patch shows."""
LENGTH = 3.0
"""Of the channels that say what a patch shows, taken together."""
_SCALES = 2
_FINE = 32
_DROPPED_INPUTS = 0.5
_DROPPED_HIDDEN = 0.1


class Neck(nn.Module):
    """From each scale's (B, rows, columns, channels) features to (B, C, 2 x rows, 2 x columns) of the finest.

    Channels learned from gaze alone come to say how salient a place is and little else, which would leave the bases
    nothing to tell concepts apart by. So V also holds the principal components of the backbone's last block.
    """

    mean: Tensor
    axes: Tensor

    def __init__(self, architecture: Architecture):
        super().__init__()
        block, width = architecture.block_width, architecture.width
        self.reduce = nn.ModuleList(nn.Conv2d(len(BLOCKS) * block, width, 1) for _ in range(_SCALES))
        self.mix = nn.Conv2d(width, width, 3, padding=1)
        self.enlarge = nn.Conv2d(width, 4 * _FINE, 1)
        self.out = nn.Conv2d(_FINE, LEARNED, 3, padding=1)
        self.register_buffer("mean", torch.zeros(block))
        self.register_buffer("axes", torch.zeros(block, architecture.features - LEARNED - 1))

    def content(self, features: Tensor) -> Tensor:
        """Unit vectors that say what each patch shows, from features whose channels come last."""
        return F.normalize((features[..., -len(self.mean) :] - self.mean) @ self.axes, dim=-1)

    def forward(self, *scales: Tensor) -> Tensor:
        finest, *others = (
            reduce(_drop_channels(values, _DROPPED_INPUTS, self.training).permute(0, 3, 1, 2))
            for reduce, values in zip(self.reduce, scales, strict=True)
        )
        values = F.gelu(sum((F.interpolate(other, finest.shape[2:], mode="bilinear") for other in others), finest))
        values = F.dropout2d(values, _DROPPED_HIDDEN, self.training)
        values = values + F.gelu(self.mix(values))
        learned = self.out(F.gelu(F.pixel_shuffle(self.enlarge(values), 2)))
        content = F.pad(self.content(scales[0]), (1, 0), value=1.0).permute(0, 3, 1, 2) * LENGTH
        return torch.cat([learned, F.interpolate(content, learned.shape[2:], mode="bilinear").to(learned.dtype)], 1)


def _drop_channels(values: Tensor, share: float, training: bool) -> Tensor:
    """Dropout of whole channels that come last, without the copies that `dropout2d` would need."""
    if not training:
        return values
    return values * F.dropout(torch.ones_like(values[:, :1, :1]), share)
