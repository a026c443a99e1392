"""The trained part of a `dinov2` model that lies between the frozen backbone and the bases."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .architecture import BLOCKS, Architecture
from .cues import measure_cues
from .free_network import DROPOUT, FreeNetworks, Projection

CONTENT_BLOCKS = 2
"""How many of the last blocks say what a patch shows."""
_MAX_TURN = 0.35
"""The sine of the largest angle (20 degrees) by which training may turn a patch's content or a prototype."""
_TURN_SCALE = 0.1
_UNEXPLAINED_DROPOUT = 0.15
"""It learns from teachers' maps, which have far less noise than gaze."""


def turned(directions: Tensor, change: Tensor) -> Tensor:
    """(..., C) unit vectors, moved by `change` but never far.

    Left free, all bases come to mean "salient" whatever the object. Held near their start, they can be named.
    """
    moved = directions.add(change * torch.rsqrt(_squared_length(change) + _MAX_TURN**2), alpha=_MAX_TURN)
    return moved * torch.rsqrt(_squared_length(moved) + 1e-12)


def _squared_length(vectors: Tensor) -> Tensor:
    return (vectors * vectors).sum(-1, keepdim=True)


class Dinov2Encoder(nn.Module):
    """From the backbone's (B, rows, columns, channels) features to V, (B, C + cues + 1, rows, columns).

    V is each patch's content, its cues, and the unexplained part. A model without bases has only the last.
    """

    mean: Tensor
    """Of the training images' patches."""
    axes: Tensor
    """The leading principal components of the last blocks' channels."""
    page_direction: Tensor
    page_threshold: Tensor
    """An image whose mean patch lies beyond this along `page_direction` is a web page. Both are 0 if it cannot tell."""

    def __init__(self, architecture: Architecture):
        super().__init__()
        channels = len(BLOCKS) * architecture.block_width
        self._has_bases = architecture.prototypes
        self.unexplained = FreeNetworks(architecture, 1, _UNEXPLAINED_DROPOUT)
        self.turn = Projection(architecture, architecture.features, 1, DROPOUT, bias=False)
        nn.init.zeros_(self.turn.weight)
        nn.init.zeros_(self.unexplained.out.weight)
        self.register_buffer("mean", torch.zeros(channels))
        self.register_buffer("axes", torch.zeros(CONTENT_BLOCKS * architecture.block_width, architecture.features))
        self.register_buffer("page_direction", torch.zeros(architecture.block_width))
        self.register_buffer("page_threshold", torch.zeros(1))

    def forward(self, features: Tensor) -> Tensor:
        centred = self.centred(features)
        unexplained = self.unexplained(centred)
        if not self._has_bases:
            return unexplained
        reasons = torch.cat(self.content_and_cues(centred), -1)
        return torch.cat([reasons.permute(0, 3, 1, 2), unexplained], 1)

    def centred(self, features: Tensor) -> Tensor:
        return features - self.mean.to(features.dtype)

    def appearance(self, centred: Tensor) -> Tensor:
        """(..., C) unit vectors that say what each patch shows. They owe nothing to gaze."""
        projected = centred[..., -len(self.axes) :] @ self.axes
        return F.normalize(projected.float(), dim=-1)

    def content_and_cues(self, centred: Tensor) -> tuple[Tensor, Tensor]:
        """(B, rows, columns, C) and (B, rows, columns, cues). A patch's content depends on its own features alone."""
        appearance = self.appearance(centred)
        change = self.turn(centred).permute(0, 2, 3, 1)
        with torch.autocast(centred.device.type, enabled=False):
            return turned(appearance, _TURN_SCALE * change.float()), measure_cues(appearance)

    def page_score(self, features: Tensor) -> Tensor:
        """(B,): about 1 for a web page and -1 for a photograph."""
        mean_patch = features[..., -len(self.page_direction) :].float().mean((1, 2))
        return mean_patch @ self.page_direction - self.page_threshold
