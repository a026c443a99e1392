"""The outline of the object in a box, by SAM 2.1 (Ravi et al. 2024) on its published Hiera-T weights."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from timm.models.hieradet_sam2 import HieraDet
from torch import Tensor
from torch.nn import functional

from ...data.images import Rgb
from ...progress import Progress
from ..device import choose_hardware
from ..preprocessing import normalised
from ..weights import SAM, load_weights
from .layers import Layers
from .pixels import resized

SIDE = 512
"""Half the published size, which takes a fifth of the time and outlines objects about as well."""
_HEADS, _DECODER_LAYERS = 8, 2
_BOXES_AT_ONCE = 8
_TIMM_NAMES = {"layer_norm": "norm", "proj_in": "fc1", "proj_out": "fc2", "projection": "proj"}


class Segmenter:
    def __init__(self, progress: Progress):
        self._hardware = hardware = choose_hardware()
        weights = load_weights(SAM, progress)
        self._backbone = _backbone(weights).to(hardware.device, hardware.dtype)
        used = ("vision_encoder.neck", "mask_decoder", "prompt_encoder", "no_memory_embedding")
        self._layers = Layers(
            {
                name.removeprefix("mask_decoder."): value.to(hardware.device)
                for name, value in weights.items()
                if name.startswith(used)
            }
        )

    @torch.inference_mode()
    def __call__(self, image: Rgb, boxes: NDArray, side: int = SIDE) -> NDArray[np.float32]:
        """(n, side / 4, side / 4) maps over the image, above 0 on each object.

        `boxes` are (n, 4) left, top, right and bottom, as shares of the image's sides.
        """
        features = self._encode(resized(image, side, side))
        corners = torch.tensor(boxes, dtype=torch.float32, device=self._hardware.device).view(-1, 2, 2)
        return torch.cat([self._decode(part, *features) for part in corners.split(_BOXES_AT_ONCE)]).cpu().numpy()

    def _encode(self, image: Rgb) -> tuple[Tensor, Tensor, Tensor]:
        """Features at strides of 4, 8 and 16 pixels, each (1, rows, columns, channels)."""
        layers, pixels = self._layers, normalised([image], self._hardware.device).to(self._hardware.dtype)
        stages: Any = self._backbone.forward_intermediates(pixels, norm=False, intermediates_only=True)
        fine, middle, coarse, coarsest = (
            layers.linear(f"vision_encoder.neck.convs.{3 - index}", stage.permute(0, 2, 3, 1))
            for index, stage in enumerate(stages)
        )
        coarse = coarse + coarsest.repeat_interleave(2, 1).repeat_interleave(2, 2)
        coarse = coarse + layers.weights["no_memory_embedding"] + layers.weights["prompt_encoder.no_mask_embed.weight"]
        return layers.linear("conv_s0", fine), layers.linear("conv_s1", middle), coarse

    def _decode(self, corners: Tensor, fine: Tensor, middle: Tensor, coarse: Tensor) -> Tensor:
        layers, weights, count, side = self._layers, self._layers.weights, len(corners), coarse.shape[1]
        outputs = torch.cat([weights[f"{name}.weight"] for name in ("obj_score_token", "iou_token", "mask_tokens")])
        prompts = self._place_codes(corners) + weights["prompt_encoder.point_embed.weight"][2:]
        padding = weights["prompt_encoder.not_a_point_embed.weight"]
        tokens = torch.cat([outputs.expand(count, -1, -1), prompts, padding.expand(count, -1, -1)], 1)
        centres = (torch.arange(side, device=corners.device) + 0.5) / side
        places = self._place_codes(torch.cartesian_prod(centres, centres).flip(1))
        tokens, cells = self._transform(tokens, coarse.flatten(1, 2).expand(count, -1, -1), places)
        cells = self._upscale("upscale_conv1", cells.unflatten(1, (side, side))) + middle
        cells = functional.gelu(layers.norm("upscale_layer_norm", cells, 1e-6))
        cells = functional.gelu(self._upscale("upscale_conv2", cells) + fine)
        # The first of the four mask tokens is the one for a prompt that is not ambiguous.
        head = "output_hypernetworks_mlps.0"
        hidden = layers.linear(f"{head}.layers.0", layers.linear(f"{head}.proj_in", tokens[:, 2]).relu()).relu()
        return torch.einsum("nhwc,nc->nhw", cells, layers.linear(f"{head}.proj_out", hidden))

    def _transform(self, prompts: Tensor, cells: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
        """The prompts' tokens and the image's cells attend to each other."""
        layers, tokens = self._layers, prompts

        def attend(name: str, *inputs: Tensor) -> Tensor:
            query, key, value = inputs
            return layers.linear(f"{name}.o_proj", layers.attention(name, (query, key, value), _HEADS))

        for index in range(_DECODER_LAYERS):
            layer = f"transformer.layers.{index}"
            if index == 0:
                tokens = attend(f"{layer}.self_attn", tokens, tokens, tokens)
            else:
                tokens = tokens + attend(f"{layer}.self_attn", tokens + prompts, tokens + prompts, tokens)
            tokens = layers.norm(f"{layer}.layer_norm1", tokens)
            tokens = tokens + attend(f"{layer}.cross_attn_token_to_image", tokens + prompts, cells + places, cells)
            tokens = layers.norm(f"{layer}.layer_norm2", tokens)
            hidden = layers.linear(f"{layer}.mlp.proj_in", tokens).relu()
            tokens = layers.norm(f"{layer}.layer_norm3", tokens + layers.linear(f"{layer}.mlp.proj_out", hidden))
            cells = cells + attend(f"{layer}.cross_attn_image_to_token", cells + places, tokens + prompts, tokens)
            cells = layers.norm(f"{layer}.layer_norm4", cells)
        tokens = tokens + attend("transformer.final_attn_token_to_image", tokens + prompts, cells + places, cells)
        return layers.norm("transformer.layer_norm_final_attn", tokens), cells

    def _upscale(self, name: str, cells: Tensor) -> Tensor:
        weight, bias = self._layers.weights[f"{name}.weight"], self._layers.weights[f"{name}.bias"]
        return functional.conv_transpose2d(cells.permute(0, 3, 1, 2), weight, bias, stride=2).permute(0, 2, 3, 1)

    def _place_codes(self, points: Tensor) -> Tensor:
        """(..., 256) Fourier features of (..., 2) x and y in 0..1."""
        frequencies = self._layers.weights["prompt_encoder.shared_embedding.positional_embedding"]
        angles = 2 * math.pi * (2 * points - 1) @ frequencies
        return torch.cat([angles.sin(), angles.cos()], -1)


def _backbone(weights: dict[str, Tensor]) -> HieraDet:
    with torch.device("meta"):
        network = HieraDet(stages=(1, 2, 7, 2), global_att_blocks=(5, 7, 9), weight_init="skip", fix_init=False).eval()
    del network.head
    prefix, renamed = "vision_encoder.backbone.", {}
    for name, value in weights.items():
        if name.startswith(prefix):
            key = name.removeprefix(prefix)
            for theirs, timms in _TIMM_NAMES.items():
                key = key.replace(theirs, timms)
            renamed[key] = value
    network.load_state_dict(renamed, assign=True)
    return network
