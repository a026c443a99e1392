"""Inference through a frozen DINOv2 with registers, from timm's weights.

timm's own forward pass gives the same features (a test holds that), but takes twice as long on CPUs whose
BLAS is slower than oneDNN, and two more seconds to import.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional as F

from .inputs import PATCH

_HEAD_WIDTH = 64
_EPS = 1e-6


class FrozenVit:
    """Patch features after chosen blocks, for images of any size that is a multiple of `PATCH`."""

    def __init__(self, weights: Mapping[str, Tensor], blocks: Sequence[int], device: torch.device, dtype: torch.dtype):
        self._blocks = tuple(blocks)
        self._dtype = dtype
        self._position = weights["pos_embed"].float()
        self._weights = {name: value.to(device, dtype) for name, value in weights.items()}
        self._positions = lru_cache(maxsize=16)(lambda *grid: self._interpolated_positions(*grid).to(device))
        self.width = self._position.shape[-1]

    def __call__(self, images: Tensor) -> Tensor:
        """(B, 3, H, W) normalised images to (B, H/14, W/14, blocks x width), each block's part standardised."""
        w = self._weights
        patches = F.conv2d(images.to(self._dtype), w["patch_embed.proj.weight"], w["patch_embed.proj.bias"], PATCH)
        batch, _, rows, columns = patches.shape
        prefix = torch.cat([w["cls_token"], w["reg_token"]], 1).expand(batch, -1, -1)
        # The residual stream stays in float32: rounding it at every block would add up.
        tokens = patches.flatten(2).transpose(1, 2).float() + self._positions(rows, columns)
        tokens = torch.cat([prefix.float(), tokens], 1)
        taken = []
        for index in range(max(self._blocks)):
            name = f"blocks.{index}."
            mixed = self._attend(self._linear(self._norm(tokens, name + "norm1"), name + "attn.qkv"))
            tokens = torch.addcmul(tokens, self._linear(mixed, name + "attn.proj"), w[name + "ls1.gamma"])
            hidden = F.gelu(self._linear(self._norm(tokens, name + "norm2"), name + "mlp.fc1"))
            tokens = torch.addcmul(tokens, self._linear(hidden, name + "mlp.fc2"), w[name + "ls2.gamma"])
            if index + 1 in self._blocks:
                taken.append(F.layer_norm(tokens[:, prefix.shape[1] :], (self.width,), eps=_EPS).to(self._dtype))
        return torch.cat(taken, -1).unflatten(1, (rows, columns))

    def _interpolated_positions(self, rows: int, columns: int) -> Tensor:
        side = round(self._position.shape[1] ** 0.5)
        grid = self._position.unflatten(1, (side, side)).permute(0, 3, 1, 2)
        return F.interpolate(grid, (rows, columns), mode="bicubic", antialias=True).flatten(2).transpose(1, 2)

    def _norm(self, tokens: Tensor, name: str) -> Tensor:
        w = self._weights
        return F.layer_norm(tokens.to(self._dtype), (self.width,), w[name + ".weight"], w[name + ".bias"], _EPS)

    def _linear(self, tokens: Tensor, name: str) -> Tensor:
        weight, bias = self._weights[name + ".weight"], self._weights[name + ".bias"]
        if tokens.is_cpu and self._dtype == torch.float32:
            # A 1x1 convolution goes to oneDNN, a matrix product to the BLAS.
            return F.conv2d(tokens[:, :, None].permute(0, 3, 1, 2), weight[:, :, None, None], bias)[..., 0].mT
        return F.linear(tokens, weight, bias)

    def _attend(self, qkv: Tensor) -> Tensor:
        query, key, value = qkv.unflatten(-1, (3, -1, _HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        if qkv.is_cpu and self._dtype == torch.bfloat16:
            # Plain products use the CPU's bf16 instructions; the fused kernel does so only on Intel's AMX.
            mixed = torch.softmax((query * _HEAD_WIDTH**-0.5) @ key.mT, -1) @ value
        else:
            mixed = F.scaled_dot_product_attention(query, key, value)
        return mixed.transpose(1, 2).flatten(2)
