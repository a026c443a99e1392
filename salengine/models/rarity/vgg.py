"""VGG16's thirteen convolutions, and their rarity maps on the CPU. `vgg_torch` runs the same layers on a GPU."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...data.images import Rgb
from ...parallel import WORKERS, ordered_map
from ...progress import Progress
from ...settings import resource
from ..onnx_graphs import Graph
from ..preprocessing import normalised_array
from ..weights import VGG16, load_weights
from .layers import bin_layer, rarity_maps
from .winograd import Winograd

CONV5_1 = 10
"""The layer whose channels include some that respond to faces."""
RANGES = "vgg16-ranges.npy"
_BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
"""The convolutions' places in torchvision's `features`. Each block but the first begins by pooling."""
_HEADROOM = 1.5
"""New images drive some channels beyond their measured range, and the rarest places would be cut off."""
_LARGEST_WEIGHT = 64
"""Seven bits are enough, and with eight some processors' sums of two products would overflow."""


@dataclass(frozen=True, eq=False)
class Layer:
    """A 3 x 3 convolution and a ReLU."""

    weight: NDArray[np.float32]
    """(out, in, 3, 3)."""
    bias: NDArray[np.float32]
    pools_first: bool


@dataclass(frozen=True, eq=False)
class Rarity:
    """What one image's pass gives."""

    maps: list[NDArray[np.float32]]
    """One for each layer, at its size."""
    conv5_1: NDArray[np.float32]
    """(14, 14, 512) activations."""


def read_layers(progress: Progress) -> list[Layer]:
    """They are a ninth of the weights file."""
    weights = load_weights(VGG16, progress, "features.", "np")
    return [
        Layer(weights[f"features.{index}.weight"], weights[f"features.{index}.bias"], index == block[0] > 0)
        for block in _BLOCKS
        for index in block
    ]


class FloatVgg:
    """In float32. Images run side by side, since only the matrix products of one image share the cores."""

    batch = 2 * WORKERS

    def __init__(self, layers: Sequence[Layer]):
        product = Graph(resource("graphs") / "matmul.onnx")
        self._layers = [(Winograd(layer.weight, layer.bias, product), layer.pools_first) for layer in layers]

    def __str__(self) -> str:
        return "cpu, float32"

    def rarity(self, images: Sequence[Rgb]) -> list[Rarity]:
        """For (224, 224, 3) images."""
        return list(ordered_map(self._image_rarity, images))

    def activations(self, image: Rgb) -> Iterator[NDArray]:
        """Each layer's (rows, columns, channels) output."""
        values = normalised_array(image)
        for convolution, pools_first in self._layers:
            values = convolution(_max_pool(values) if pools_first else values)
            yield values

    def _image_rarity(self, image: Rgb) -> Rarity:
        binned = []
        for index, values in enumerate(self.activations(image)):
            binned.append(bin_layer(values))
            if index == CONV5_1:
                conv5_1 = self._in_true_units(values)
        return Rarity(rarity_maps(binned), conv5_1)

    def _in_true_units(self, conv5_1: NDArray) -> NDArray[np.float32]:
        return conv5_1


class IntegerVgg(FloatVgg):
    """In bytes, at about four times the speed.

    Channels differ a hundredfold in size, and rarity judges each by its own peak. So each has its own step, from the
    highest value that `recipes/graphs.py` saw in it, and the steps are folded into the weights on either side.
    """

    def __init__(self, layers: Sequence[Layer]):
        ends = np.cumsum([len(layer.bias) for layer in layers])
        self._steps = np.split(np.load(resource("calibrations") / RANGES) * _HEADROOM / 255, ends[:-1])
        self._graph = Graph(resource("graphs") / "vgg16-int8.onnx", quantised(layers, self._steps))

    def __str__(self) -> str:
        return "cpu, int8"

    def activations(self, image: Rgb) -> Iterator[NDArray]:
        """In each channel's steps."""
        return iter(self._graph(normalised_array(image)[None]))

    def _in_true_units(self, conv5_1: NDArray) -> NDArray[np.float32]:
        return conv5_1 * self._steps[CONV5_1]


def quantised(layers: Sequence[Layer], steps: Sequence[NDArray[np.float32]]) -> dict[str, NDArray]:
    """The graph's weights, given each layer's step for each channel. The first layer reads pixels, in float32."""
    weights = {"weight0": layers[0].weight / steps[0][:, None, None, None], "bias0": layers[0].bias / steps[0]}
    for index in range(1, len(layers)):
        weight = layers[index].weight * steps[index - 1][:, None, None]
        unit = np.abs(weight).max((1, 2, 3)) / _LARGEST_WEIGHT
        weights[f"weight{index}"] = np.rint(weight / unit[:, None, None, None]).astype(np.int8)
        weights[f"bias{index}"] = np.rint(layers[index].bias / unit).astype(np.int32)
        weights[f"scale{index}"] = unit / steps[index]
    return weights


def _max_pool(values: NDArray) -> NDArray:
    rows = np.maximum(values[::2], values[1::2])
    return np.maximum(rows[:, ::2], rows[:, 1::2])
