"""Inference through SigLIP (Zhai et al. 2023), which puts pictures and phrases in one space.

The published pooling gives one vector for a whole image. Here each place is pooled with the places that look like it,
so that every place has a vector of its own.
"""

from __future__ import annotations

import string
from collections.abc import Sequence

import torch
from sentencepiece import SentencePieceProcessor
from torch import Tensor
from torch.nn import functional as F

from ..data.images import Rgb
from ..models.device import Hardware
from ..models.preprocessing import normalised
from ..models.weights import SIGLIP, load_weights, weights_file
from ..progress import Progress

PATCH = 16
_LAYERS = 12
_HEAD_WIDTH = 64
_TOKENS = 64
"""The text tower was trained on phrases padded to this length, and reads its answer at the last place."""
_END = 1
"""The token that ends a phrase, and pads it."""
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
"""SigLIP was trained on text in lower case and without punctuation."""
_HALF = (0.5, 0.5, 0.5)


class _Tower:
    def __init__(self, prefix: str, hardware: Hardware, progress: Progress):
        self._hardware = hardware
        self._weights = {
            name.removeprefix(prefix): value.to(hardware.device, hardware.dtype)
            for name, value in load_weights(SIGLIP, progress, prefix).items()
        }

    def _encode(self, tokens: Tensor) -> Tensor:
        """(B, tokens, 768) through all layers. The residual stream stays in float32, since rounding would add up."""
        tokens = tokens.float()
        for index in range(_LAYERS):
            layer = f"encoder.layers.{index}."
            tokens = tokens + self._attend(self._norm(tokens, layer + "layer_norm1"), layer + "self_attn.")
            tokens = tokens + self._feed_forward(self._norm(tokens, layer + "layer_norm2"), layer + "mlp.")
        return tokens

    def _attend(self, tokens: Tensor, name: str) -> Tensor:
        query, key, value = (
            self._linear(tokens, f"{name}{part}_proj").unflatten(-1, (-1, _HEAD_WIDTH)).transpose(1, 2)
            for part in "qkv"
        )
        mixed = torch.softmax((query * _HEAD_WIDTH**-0.5) @ key.mT, -1) @ value
        return self._linear(mixed.transpose(1, 2).flatten(2), name + "out_proj")

    def _feed_forward(self, tokens: Tensor, name: str) -> Tensor:
        return self._linear(F.gelu(self._linear(tokens, name + "fc1"), approximate="tanh"), name + "fc2")

    def _linear(self, tokens: Tensor, name: str) -> Tensor:
        return F.linear(tokens.to(self._hardware.dtype), *self._weight_and_bias(name))

    def _norm(self, tokens: Tensor, name: str) -> Tensor:
        return F.layer_norm(tokens.to(self._hardware.dtype), tokens.shape[-1:], *self._weight_and_bias(name), 1e-6)

    def _weight_and_bias(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[name + ".weight"], self._weights[name + ".bias"]


class TextTower(_Tower):
    def __init__(self, hardware: Hardware, progress: Progress):
        super().__init__("text_model.", hardware, progress)
        self._tokenizer = SentencePieceProcessor(
            model_proto=weights_file(SIGLIP, progress, "spiece.model").read_bytes()
        )

    @torch.inference_mode()
    def __call__(self, phrases: Sequence[str]) -> Tensor:
        """(phrases, 768) unit vectors. What follows a phrase's first 63 tokens is ignored."""
        ids = torch.full((len(phrases), _TOKENS), _END)
        for row, phrase in enumerate(phrases):
            own = self._tokenizer.encode(phrase.lower().translate(_NO_PUNCTUATION))[: _TOKENS - 1]
            ids[row, : len(own)] = torch.tensor(own)
        tokens = self._weights["embeddings.token_embedding.weight"][ids.to(self._hardware.device)]
        tokens = self._encode(tokens + self._weights["embeddings.position_embedding.weight"])
        return F.normalize(self._linear(self._norm(tokens[:, -1], "final_layer_norm"), "head").float(), dim=-1)


class VisionTower(_Tower):
    def __init__(self, hardware: Hardware, progress: Progress):
        super().__init__("vision_model.", hardware, progress)

    def patches(self, image: Rgb) -> Tensor:
        """(rows, columns, 768) features of an image whose sides are multiples of `PATCH`."""
        pixels = normalised([image], self._hardware.device, _HALF, _HALF).to(self._hardware.dtype)
        patches = F.conv2d(pixels, *self._weight_and_bias("embeddings.patch_embedding"), stride=PATCH)
        grid = patches.shape[2:]
        trained = self._weights["embeddings.position_embedding.weight"].float().T.unflatten(1, (14, 14))
        tokens = patches + F.interpolate(trained[None], grid, mode="bicubic")
        return self._norm(self._encode(tokens.flatten(2).mT), "post_layernorm")[0].unflatten(0, grid)

    def embed(self, pooled: Tensor) -> Tensor:
        """(..., 768) unit vectors in the phrases' space, from weighted means of patches' features.

        The mean stands in for the attention of SigLIP's pooling head. The rest of the head is as published.
        """
        weight, bias = (self._weights[f"head.attention.in_proj_{part}"].chunk(3)[2] for part in ("weight", "bias"))
        values = self._linear(F.linear(pooled.to(weight.dtype), weight, bias), "head.attention.out_proj")
        refined = values + self._feed_forward(self._norm(values, "head.layernorm"), "head.mlp.")
        return F.normalize(refined.float(), dim=-1)
