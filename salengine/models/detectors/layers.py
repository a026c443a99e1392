"""A transformer's layers, looked up by their names among its published weights."""

from __future__ import annotations

from collections.abc import Mapping

from torch import Tensor
from torch.nn import functional


class Layers:
    def __init__(self, weights: Mapping[str, Tensor]):
        self.weights = weights

    def linear(self, name: str, x: Tensor) -> Tensor:
        """A 1 x 1 convolution counts as one, over channels that come last. It computes in its weights' precision."""
        weight = self.weights[f"{name}.weight"].flatten(1)
        return functional.linear(x.to(weight.dtype), weight, self.weights.get(f"{name}.bias"))

    def norm(self, name: str, x: Tensor, epsilon: float = 1e-5) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return functional.layer_norm(x.to(weight.dtype), x.shape[-1:], weight, bias, epsilon)

    def attention(self, name: str, inputs: tuple[Tensor, Tensor, Tensor], heads: int, causal: bool = False) -> Tensor:
        """Of queries, keys and values, each (batch, tokens, channels), before the layer's output projection."""
        query, key, value = (
            self.linear(f"{name}.{part}_proj", tokens).unflatten(-1, (heads, -1)).transpose(1, 2)
            for part, tokens in zip("qkv", inputs, strict=True)
        )
        return functional.scaled_dot_product_attention(query, key, value, is_causal=causal).transpose(1, 2).flatten(2)
