"""The small trained network between a frozen DINOv2's features and the head.

Bases that are trained freely on such good features all come to mean "salient", and explain nothing. So here each
basis is a prototype, a kind of patch that usually draws gaze or usually repels it. The network learns how strongly a
place draws or repels, and V is built so that this much activation goes to the prototypes that the place resembles.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .architecture import BLOCKS, Architecture

GATES = 2
"""V's first channels, for the bases that draw and those that repel. The others say what a place shows."""
_SHARPNESS = 20.0
_WEIGHT = 10.0
"""Large weights need only small activations, where the sigmoid is the exponential that the gates assume."""
_SCALES = 2
_FINE = 32
_DROPPED_INPUTS = 0.5
_DROPPED_HIDDEN = 0.1


class Neck(nn.Module):
    """From each scale's (B, rows, columns, channels) features to (B, C, 2 x rows, 2 x columns) of the finest."""

    mean: Tensor
    axes: Tensor
    """With `mean`, the leading principal components of the backbone's last block."""
    prototypes: Tensor
    """(N, C - 2) unit vectors along those axes."""
    odds: Tensor
    """(N,) log odds that a patch like each prototype is a fixated one."""

    def __init__(self, architecture: Architecture):
        super().__init__()
        block, width, kept = architecture.block_width, architecture.width, architecture.features - GATES
        self.members = nn.ModuleList(_Draw(block, width) for _ in range(architecture.members))
        self.register_buffer("mean", torch.zeros(block))
        self.register_buffer("axes", torch.zeros(block, kept))
        self.register_buffer("prototypes", torch.zeros(architecture.bases, kept))
        self.register_buffer("odds", torch.zeros(architecture.bases))

    def content(self, features: Tensor) -> Tensor:
        """Unit vectors that say what each patch shows, from features whose channels come last."""
        return F.normalize((features[..., -len(self.mean) :].float() - self.mean) @ self.axes, dim=-1)

    def bases(self) -> Tensor:
        """B, each of whose rows opens one gate and matches one prototype."""
        return torch.cat([self._sides(), _SHARPNESS * self.prototypes], 1)

    def weights(self) -> Tensor:
        """The W_sal under which S is the draw, before phase 2. Without prototypes, V's first channel is the draw."""
        if not len(self.odds):
            return torch.eye(GATES + self.axes.shape[1], device=self.axes.device)[0]
        return _WEIGHT * (self.odds + torch.where(self.odds > 0, 2.5, -2.5))

    def draw(self, *scales: Tensor) -> Tensor:
        """(B, 1, rows, columns): how strongly each place draws gaze. It is all that phase 1 has to learn.

        It is the members' mean. In training each has a channel and a loss of its own, so that their errors differ.
        """
        draws = torch.cat([member(*scales) for member in self.members], 1)
        return draws if self.training else draws.mean(1, keepdim=True)

    def forward(self, *scales: Tensor) -> Tensor:
        draw = self.draw(*scales).permute(0, 2, 3, 1)
        # The gates cancel large terms of the bases' dot products, which half precision would leave ragged.
        with torch.autocast(draw.device.type, enabled=False):
            content = F.interpolate(self.content(scales[0]).permute(0, 3, 1, 2), draw.shape[1:3], mode="bilinear")
            content, gates = F.normalize(content.permute(0, 2, 3, 1), dim=-1), torch.cat([draw, -draw], -1)
            if len(self.odds):
                # Each side's bases share its part of the draw, in proportion to how well they match the place.
                matches = (content @ (_SHARPNESS * self.prototypes).T).exp_()
                sums = matches @ (self._sides() * self.weights().abs()[:, None])
                gates = torch.log(F.softplus(gates, beta=40) + 1e-13) - torch.log(sums)
            return torch.cat([gates, content], -1).permute(0, 3, 1, 2)

    def _sides(self) -> Tensor:
        return torch.stack([self.odds > 0, self.odds <= 0], 1).float()


class _Draw(nn.Module):
    def __init__(self, block: int, width: int):
        super().__init__()
        self.reduce = nn.ModuleList(nn.Conv2d(len(BLOCKS) * block, width, 1) for _ in range(_SCALES))
        self.mix = nn.Conv2d(width, width, 3, padding=1)
        self.surround = nn.Conv2d(width, width, 3, padding=3, dilation=3, groups=4)
        self.scene = nn.Conv2d(2 * width, width, 1)
        self.enlarge = nn.Conv2d(width, 4 * _FINE, 1)
        self.refine = nn.Conv2d(_FINE, _FINE, 3, padding=1)
        self.out = nn.Conv2d(_FINE, 1, 1, bias=False)

    def forward(self, *scales: Tensor) -> Tensor:
        finest, *others = (
            reduce(_drop_channels(values, _DROPPED_INPUTS, self.training).permute(0, 3, 1, 2))
            for reduce, values in zip(self.reduce, scales, strict=True)
        )
        values = F.gelu(sum((F.interpolate(other, finest.shape[2:], mode="bilinear") for other in others), finest))
        values = F.dropout2d(values, _DROPPED_HIDDEN, self.training)
        scene = torch.cat([values.mean((2, 3), keepdim=True), 0.3 * values.amax((2, 3), keepdim=True)], 1)
        values = values + F.gelu(self.mix(values) + self.surround(values) + self.scene(scene))
        values = F.gelu(F.pixel_shuffle(self.enlarge(values), 2))
        values = 4 * self.out(values + F.gelu(self.refine(values))).float()
        # A density ignores a constant, so the line between drawing and repelling is set a little above the mean.
        return values - values.mean((2, 3), keepdim=True) - 0.5


def _drop_channels(values: Tensor, share: float, training: bool) -> Tensor:
    """Dropout of whole channels that come last, without the copies that `dropout2d` would need."""
    if not training:
        return values
    return values * F.dropout(torch.ones_like(values[:, :1, :1]), share)
