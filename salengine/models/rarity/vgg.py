"""VGG16's thirteen convolutions, and their rarity maps."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ...progress import Progress
from ..device import choose_hardware
from ..preprocessing import normalised
from ..weights import VGG16, load_weights
from .layers import bin_layer, rarity_maps
from .winograd import Winograd

_BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
_CONV5_1 = 10


class Vgg16:
    """Reads only the convolutions, a ninth of the weights file."""

    def __init__(self, progress: Progress):
        self.hardware = choose_hardware()
        weights = load_weights(VGG16, progress, "features.")
        self._convolutions = {
            index: self._convolution(weights[f"features.{index}.weight"], weights[f"features.{index}.bias"])
            for block in _BLOCKS
            for index in block
        }

    def _convolution(self, weight: Tensor, bias: Tensor) -> Callable[[Tensor], Tensor]:
        weight, bias = (part.to(self.hardware.device, self.hardware.dtype) for part in (weight, bias))
        # With three channels, Winograd's transforms cost more than they save.
        if weight.is_cpu and weight.dtype == torch.float32 and weight.shape[1] > 3:
            return Winograd(weight, bias)
        return partial(F.conv2d, weight=weight.contiguous(memory_format=torch.channels_last), bias=bias, padding=1)

    def activations(self, images: Sequence[np.ndarray]) -> Iterator[Tensor]:
        """The ReLU outputs, one layer at a time, for (224, 224, 3) images in 0..255."""
        values = normalised(images, self.hardware.device).to(self.hardware.dtype)
        for block in _BLOCKS:
            if block[0]:
                values = F.max_pool2d(values, 2)
            for index in block:
                values = self._convolutions[index](values).relu_()
                yield values

    @torch.inference_mode()
    def rarity(self, images: Sequence[np.ndarray]) -> list[tuple[list[np.ndarray], np.ndarray]]:
        """For each image, its thirteen rarity maps and conv5_1's (512, 14, 14) activations."""
        compiled = self.hardware.device.type == "cpu"
        layers = []
        for index, values in enumerate(self.activations(images)):
            layers.append(bin_layer(values, compiled))
            if index == _CONV5_1:
                conv5_1 = values.float().cpu().numpy()
        maps = rarity_maps(layers, compiled)
        return [([layer[i] for layer in maps], conv5_1[i]) for i in range(len(images))]
