"""A `dinov2` model's network as an ONNX graph without weights. `graphs.py` runs this."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from typing import Any
from unittest.mock import patch

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from salengine.data.images import Rgb
from salengine.models.factorized import cues
from salengine.models.factorized.architecture import BLOCKS, DINOV2_SMALL
from salengine.models.factorized.folder import Trained
from salengine.models.factorized.inputs import PATCH
from salengine.models.factorized.network import TrainedNetwork
from salengine.models.factorized.vit import FrozenVit
from salengine.models.preprocessing import normalised
from salengine.models.weights import load_weights

CPU = torch.device("cpu")
MOVED_SHARE = 0.3
"""SmoothQuant's alpha: how much of a channel's size moves into the weights."""
KEPT_IN_FLOAT = ("blocks.0.mlp.fc2", "blocks.1.mlp.fc2", "blocks.2.mlp.fc2")
"""Rounding these does the most harm."""
HEADS = 6


def smoothing_factors(images: Sequence[Rgb]) -> dict[str, NDArray[np.float32]]:
    """For the backbone's linear layers, from the peak of each input channel over the images' patches."""
    weights = load_weights(DINOV2_SMALL)
    peaks: dict[str, Tensor] = {}
    prefix = weights["cls_token"].shape[1] + weights["reg_token"].shape[1]

    class Watched(FrozenVit):
        def _linear(self, tokens: Tensor, name: str) -> Tensor:
            peak = tokens[0, prefix:].abs().amax(0)
            peaks[name] = torch.maximum(peaks.get(name, peak), peak)
            return super()._linear(tokens, name)

    backbone = Watched(weights, BLOCKS, CPU, torch.float32)
    for image in images:
        backbone(normalised([image], CPU))
    factors = {}
    for name in sorted(peaks.keys() - set(KEPT_IN_FLOAT)):
        weight_peak = weights[f"{name}.weight"].abs().amax(0)
        factors[name] = (weight_peak ** (1 - MOVED_SHARE) / peaks[name].clamp_min(1e-3) ** MOVED_SHARE).numpy()
    return factors


class ExportedVit(FrozenVit):
    """With ONNX Runtime's own operators for attention and for products of bytes."""

    def __init__(self, weights: Mapping[str, Tensor]):
        super().__init__(weights, BLOCKS, CPU, torch.float32)
        self._weights = dict(weights)
        self._positions = self._interpolated_positions  # type: ignore[assignment]

    def _linear(self, tokens: Tensor, name: str) -> Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        if weight.dtype != torch.int8:
            return torch.addmm(bias, tokens[0], weight.T)[None]
        smoothed = tokens * self._weights[f"{name}.smoothing"]
        peak = smoothed.abs().amax(-1, keepdim=True).clamp_min(1e-12)
        inputs = smoothed / peak, weight, self._weights[f"{name}.scale"]
        return _runtime_operator("DynamicQuantizeMatMul", inputs, len(bias)) * peak + bias

    def _attend(self, qkv: Tensor) -> Tensor:
        return _runtime_operator("MultiHeadAttention", qkv.chunk(3, -1), self.width, num_heads=HEADS)


def _runtime_operator(name: str, inputs: Sequence[Tensor], channels: int, **attributes: Any) -> Tensor:
    shape = (*inputs[0].shape[:-1], channels)
    return torch.onnx.ops.symbolic(
        f"com.microsoft::{name}", inputs, attributes, dtype=torch.float32, shape=shape, version=1
    )


class WholeModel(nn.Module):
    """From (1, H, W, 3) normalised pixels to S and V. Weights are arguments, so that none is folded in."""

    def __init__(self, trained: Trained, names: Sequence[str]):
        super().__init__()
        self.network, self._names = TrainedNetwork(trained), names

    def forward(self, pixels: Tensor, weights: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        parts: dict[str, dict[str, Tensor]] = {"backbone": {}, "network": {}}
        for name, weight in zip(self._names, weights, strict=True):
            part, _, own_name = name.partition(".")
            parts[part][own_name] = weight
        features = ExportedVit(parts["backbone"])(pixels.permute(0, 3, 1, 2))
        return torch.func.functional_call(self.network, parts["network"], (features,), strict=True)


def export(trained: Trained, weights: Mapping[str, NDArray]) -> onnx.ModelProto:
    """The weights are inputs of the result, after the pixels."""
    rows, columns = (torch.export.Dim(name, min=2, max=1000) for name in ("rows", "columns"))
    example = torch.zeros(1, 5 * PATCH, 7 * PATCH, 3), [torch.tensor(value) for value in weights.values()]
    # Sizes that are symbols cannot be the keys of a cache.
    with patch.object(cues, "_neighbourhoods", inspect.unwrap(cues._neighbourhoods)):
        program = torch.onnx.export(
            WholeModel(trained, list(weights)).eval(),
            example,
            input_names=["pixels", *weights],
            dynamic_shapes=({1: PATCH * rows, 2: PATCH * columns}, [None] * len(weights)),
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    return program.model_proto
