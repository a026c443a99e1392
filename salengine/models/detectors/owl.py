"""Boxes for any English phrase, by OWL-ViT (Minderer et al. 2022) on its published B/32 weights."""

from __future__ import annotations

import re
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_convert

from ...data.images import Rgb
from ...files import read_json
from ...progress import Progress
from ..device import choose_hardware
from ..preprocessing import normalised
from ..weights import OWL_VIT, load_weights, weights_file
from .layers import Layers

_SIDE, _PATCH, _LAYERS, _HEAD_WIDTH, _MOST_TOKENS = 768, 32, 12, 64, 16
_MEAN, _DEVIATION = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
_WORDS = re.compile(r"'s|'t|'re|'ve|'m|'ll|'d|[^\W\d_]+|\d|[^\s\w]+")


class PhraseDetector:
    def __init__(self, progress: Progress):
        self._hardware = hardware = choose_hardware()
        self._layers = Layers(
            {
                # Half precision in the heads would move the boxes by pixels.
                name.removeprefix("owlvit."): value.to(hardware.device, hardware.dtype if ".encoder." in name else None)
                for name, value in load_weights(OWL_VIT, progress).items()
            }
        )
        self._token_numbers: dict[str, int] = read_json(weights_file(OWL_VIT, progress, "vocab.json"))
        merges = weights_file(OWL_VIT, progress, "merges.txt").read_text("utf-8").splitlines()[1:]
        self._merge_ranks = {tuple(line.split()): rank for rank, line in enumerate(merges)}

    @torch.inference_mode()
    def propose(self, image: Rgb) -> dict[str, NDArray[np.float32]]:
        """576 `boxes` (left, top, right and bottom in 0..1), each with the `weights` and `bias` that score a phrase."""
        layers, device = self._layers, self._hardware.device
        square = np.asarray(Image.fromarray(image).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))
        embeddings = {name: layers.weights[f"vision_model.embeddings.{name}"] for name in _IMAGE_EMBEDDINGS}
        patch, position, whole = embeddings.values()
        patches = functional.conv2d(normalised([square], device, _MEAN, _DEVIATION), patch, stride=_PATCH)
        tokens = torch.cat([whole.expand(1, 1, -1), patches.flatten(2).mT], 1) + position
        tokens = self._encode("vision_model", layers.norm("vision_model.pre_layernorm", tokens))
        tokens = layers.norm("vision_model.post_layernorm", tokens)[0]
        features = layers.norm("layer_norm", tokens[1:] * tokens[:1])
        hidden = functional.gelu(layers.linear("box_head.dense0", features))
        hidden = functional.gelu(layers.linear("box_head.dense1", hidden))
        boxes = (layers.linear("box_head.dense2", hidden) + _cell_boxes().to(device)).sigmoid()
        scale = functional.elu(layers.linear("class_head.logit_scale", features)) + 1
        found = {
            "boxes": box_convert(boxes, "cxcywh", "xyxy").clamp(0, 1),
            "weights": functional.normalize(layers.linear("class_head.dense0", features), dim=-1) * scale,
            "bias": (layers.linear("class_head.logit_shift", features) * scale)[:, 0],
        }
        return {name: value.cpu().numpy() for name, value in found.items()}

    @torch.inference_mode()
    def embed(self, phrase: str) -> NDArray[np.float32]:
        """A unit vector of 512 numbers. The sigmoid of `weights @ vector + bias` is how well each box fits."""
        layers = self._layers
        numbers = torch.tensor([self._tokens(phrase)], device=self._hardware.device)
        tokens = layers.weights["text_model.embeddings.token_embedding.weight"][numbers]
        tokens = tokens + layers.weights["text_model.embeddings.position_embedding.weight"][: numbers.shape[1]]
        last = layers.norm("text_model.final_layer_norm", self._encode("text_model", tokens, causal=True))[0, -1]
        return functional.normalize(layers.linear("text_projection", last), dim=0).cpu().numpy()

    def _encode(self, tower: str, tokens: Tensor, causal: bool = False) -> Tensor:
        layers, heads = self._layers, tokens.shape[-1] // _HEAD_WIDTH
        for layer in (f"{tower}.encoder.layers.{index}" for index in range(_LAYERS)):
            x = layers.norm(f"{layer}.layer_norm1", tokens)
            mixed = layers.attention(f"{layer}.self_attn", (x, x, x), heads, causal)
            tokens = tokens + layers.linear(f"{layer}.self_attn.out_proj", mixed)
            hidden = layers.linear(f"{layer}.mlp.fc1", layers.norm(f"{layer}.layer_norm2", tokens))
            tokens = tokens + layers.linear(f"{layer}.mlp.fc2", hidden * (1.702 * hidden).sigmoid())
        return tokens

    def _tokens(self, phrase: str) -> list[int]:
        """CLIP's byte-pair encoding. It spells a byte that cannot be printed with a character beyond 255."""
        printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
        others = [byte for byte in range(256) if byte not in printable]
        symbols = {byte: chr(byte) for byte in printable} | {byte: chr(256 + n) for n, byte in enumerate(others)}
        pieces = []
        for word in _WORDS.findall(phrase.lower()):
            parts = [symbols[byte] for byte in word.encode(errors="replace")]
            parts[-1] += "</w>"
            while known := [
                (self._merge_ranks[p], at) for at, p in enumerate(pairwise(parts)) if p in self._merge_ranks
            ]:
                _, at = min(known)
                parts[at : at + 2] = [parts[at] + parts[at + 1]]
            pieces += parts
        return [self._token_numbers[one] for one in ("<|startoftext|>", *pieces[: _MOST_TOKENS - 2], "<|endoftext|>")]


_IMAGE_EMBEDDINGS = ("patch_embedding.weight", "position_embedding.weight", "class_embedding")


def _cell_boxes() -> Tensor:
    """(576, 4) logits of each patch's own centre and size, which the box head corrects."""
    cells = _SIDE // _PATCH
    ends = torch.arange(1, cells + 1) / cells
    boxes = functional.pad(torch.cartesian_prod(ends, ends).flip(1), (0, 2), value=1 / cells)
    return torch.log(boxes + 1e-4) - torch.log1p(-boxes + 1e-4)
