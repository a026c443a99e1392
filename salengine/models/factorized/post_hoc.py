"""The encoder of a `dinov2` model of format 1. Such models still predict and adapt, but none is trained any more.

Free networks make the map. V is then built so that the prototypes which a place resembles share the map's value
there, so the bases describe the map without causing it.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .architecture import Architecture
from .free_network import FreeNetworks

_GATES = 2
"""V's first channels, for the bases that draw gaze and those that repel it. The others say what a place shows."""
_SHARPNESS = 20.0
_WEIGHT = 10.0
_NEUTRAL = 0.5
"""How far above the map's mean the line between drawing and repelling lies."""


class PostHocEncoder(nn.Module):
    """From two scales' (B, rows, columns, channels) features to V, (B, C, 2 x rows, 2 x columns) of the finer."""

    mean: Tensor
    axes: Tensor
    """With `mean`, the leading principal components of the backbone's last block."""
    prototypes: Tensor
    """(N, C - 2) unit vectors along those axes."""
    odds: Tensor
    """(N,) log odds that a patch like each prototype is a fixated one."""

    def __init__(self, architecture: Architecture):
        super().__init__()
        block, kept = architecture.block_width, architecture.features - _GATES
        self.free = FreeNetworks(architecture, architecture.members)
        self.register_buffer("mean", torch.zeros(block))
        self.register_buffer("axes", torch.zeros(block, kept))
        self.register_buffer("prototypes", torch.zeros(architecture.bases, kept))
        self.register_buffer("odds", torch.zeros(architecture.bases))

    def forward(self, *scales: Tensor) -> Tensor:
        draw = self.free(*scales).mean(1)[..., None] - _NEUTRAL
        # The gates cancel large terms of the bases' dot products, which half precision would leave ragged.
        with torch.autocast(draw.device.type, enabled=False):
            content = F.normalize((scales[0][..., -len(self.mean) :].float() - self.mean) @ self.axes, dim=-1)
            content = F.interpolate(content.permute(0, 3, 1, 2), draw.shape[1:3], mode="bilinear")
            content = F.normalize(content.permute(0, 2, 3, 1), dim=-1)
            gates = torch.cat([draw, -draw], -1)
            if len(self.odds):
                sides = torch.stack([self.odds > 0, self.odds <= 0], 1).float()
                sizes = _WEIGHT * (self.odds.abs() + 2.5)
                matches = (content @ (_SHARPNESS * self.prototypes).T).exp_()
                gates = torch.log(F.softplus(gates, beta=40) + 1e-13) - torch.log(matches @ (sides * sizes[:, None]))
            return torch.cat([gates, content], -1).permute(0, 3, 1, 2)
