"""VGG16 and its rarity maps in torch, for a GPU. A batch is copied to the device once, and back once."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ...data.images import Rgb
from ..device import Hardware, to_host
from ..preprocessing import normalised
from .kernels import BIN_SCALE, BINS
from .layers import Binned, borders, rarity_tables
from .vgg import CONV5_1, Layer, Rarity


class TorchVgg:
    def __init__(self, layers: Sequence[Layer], hardware: Hardware):
        self._hardware = hardware
        self._layers = [
            (self._moved(layer.weight).contiguous(memory_format=torch.channels_last), self._moved(layer.bias))
            for layer in layers
        ]
        self._pools_first = [layer.pools_first for layer in layers]

    def __str__(self) -> str:
        return str(self._hardware)

    @property
    def batch(self) -> int:
        return self._hardware.batch

    def rarity(self, images: Sequence[Rgb]) -> list[Rarity]:
        """For (224, 224, 3) images."""
        return self._hardware.in_batches(self._batch_rarity, images)

    def on_device(self, pixels: Tensor) -> list[Tensor]:
        """From normalised (B, 3, 224, 224) pixels: each layer's (B, rows, columns) map, then conv5_1's activations."""
        values, binned = pixels.to(self._hardware.dtype), []
        for index, (weight, bias) in enumerate(self._layers):
            if self._pools_first[index]:
                values = F.max_pool2d(values, 2)
            values = F.conv2d(values, weight, bias, padding=1).relu_()
            binned.append(bin_layer(values.permute(0, 2, 3, 1)))
            if index == CONV5_1:
                conv5_1 = values.permute(0, 2, 3, 1)
        return [*rarity_maps(binned), conv5_1]

    @torch.inference_mode()
    def _batch_rarity(self, images: Sequence[Rgb]) -> list[Rarity]:
        outputs = to_host(self.on_device(normalised(images, self._hardware.device)))
        return [Rarity(maps, conv5_1) for *maps, conv5_1 in zip(*outputs, strict=True)]

    def _moved(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, device=self._hardware.device, dtype=self._hardware.dtype)


def bin_layer(values: Tensor) -> Binned:
    """As in `layers`, for a batch: (B, rows, columns, channels)."""
    first, second = borders(values.shape[2])
    inside = _inside(values, first).float()
    scaled = inside * (BIN_SCALE / inside.amax((1, 2), keepdim=True).clamp_min(1e-30))
    bins = F.pad(scaled.to(torch.uint8), (0, 0, first, first, first, first))
    return Binned(bins, _count(bins), _count(_inside(bins, second)), second)


def rarity_maps(layers: Sequence[Binned]) -> list[Tensor]:
    """As in `layers`, for a batch: (B, rows, columns) each."""
    counts = torch.cat([layer.counts for layer in layers], 2).float()
    kept = torch.cat([layer.kept for layer in layers], 2).float()
    tables = rarity_tables(counts, kept, torch).split([layer.bins.shape[3] for layer in layers], 2)
    maps = []
    for layer, table in zip(layers, tables, strict=True):
        inside = _inside(layer.bins, layer.border)
        summed = table.gather(1, inside.flatten(1, 2).long()).sum(2).view(inside.shape[:3])
        maps.append(F.pad(summed, (layer.border,) * 4))
    return maps


def _count(bins: Tensor) -> Tensor:
    """(B, BINS, channels). `bincount` would make the host wait for the device."""
    levels = torch.arange(BINS, dtype=bins.dtype, device=bins.device)
    return (bins[:, None] == levels[:, None, None, None]).sum((2, 3), dtype=torch.int32)


def _inside(values: Tensor, border: int) -> Tensor:
    return values[:, border:-border, border:-border]
