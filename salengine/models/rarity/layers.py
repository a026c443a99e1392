"""The rarity of a network's activations, summed over each layer's channels (Mancas, Kong and Gosselin 2020).

After binning, everything that the method does to a channel is a function of the bin. So a layer costs a histogram
and a look-up in one small table for each channel.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from . import kernels
from .kernels import BIN_SCALE, BINS


@dataclass(frozen=True)
class Binned:
    """A layer's activations for a batch of images, reduced to bins."""

    bins: Tensor
    """(B, rows, columns, channels)."""
    counts: Tensor
    """(B, BINS, channels) over the whole map, whose border counts as zeros."""
    kept: Tensor
    """The same inside `border`, where the result is not zeroed."""
    border: int


def bin_layer(activations: Tensor, compiled: bool) -> Binned:
    """Bin non-negative (B, channels, rows, columns) activations, with the CPU's kernels if `compiled`."""
    values = activations.permute(0, 2, 3, 1).contiguous()
    _, rows, columns, _ = values.shape
    first, second = (3, 3) if columns > 50 else (2, 2) if columns > 14 else (1, 2)
    if compiled:
        bits = values.view(torch.int16 if values.dtype == torch.bfloat16 else torch.int32).numpy()
        bins = _stack([kernels.bin_channels(image, first) for image in bits])
    else:
        inside = _inside(values, first).float()
        scaled = inside * (BIN_SCALE / inside.amax((1, 2), keepdim=True).clamp_min(1e-30))
        bins = F.pad(scaled.to(torch.uint8), (0, 0, first, first, first, first))
    counts = _count(bins, first, compiled)
    kept = counts.clone() if first == second else _count(bins, second, compiled)
    counts[:, 0] += rows * columns - (rows - 2 * first) * (columns - 2 * first)
    return Binned(bins, counts, kept, second)


def rarity_maps(layers: Sequence[Binned], compiled: bool) -> list[np.ndarray]:
    """For each layer, (B, rows, columns): its channels' rarity maps, weighted by how peaked they are, and summed."""
    tables = _tables(
        *(torch.cat(parts, 2).float() for parts in zip(*((a.counts, a.kept) for a in layers), strict=True))
    )
    results = []
    for layer, table in zip(layers, tables.split([layer.bins.shape[3] for layer in layers], 2), strict=True):
        if compiled:
            pairs = zip(layer.bins.numpy(), table.contiguous().numpy(), strict=True)
            results.append(np.stack([kernels.sum_tables(*pair, layer.border) for pair in pairs]))
        else:
            inside = _inside(layer.bins, layer.border)
            summed = table.gather(1, inside.flatten(1, 2).long()).sum(2).view(inside.shape[:3])
            results.append(F.pad(summed, (layer.border,) * 4).cpu().numpy())
    return results


def _tables(counts: Tensor, kept: Tensor) -> Tensor:
    """(B, BINS, channels): what a pixel of each bin adds to its layer's map."""
    area = counts.sum(1, keepdim=True)
    share = counts / area
    rarity = -torch.log(share + 1e-4)
    rarity = rarity - rarity.amin(1, keepdim=True)
    rarity = _to_peak(rarity * counts.sign())
    rarity = (rarity * _peakedness(rarity, share) * kept.sign()) ** 2
    return _peakedness(rarity, kept / area) * _to_peak(rarity)


def _to_peak(values: Tensor) -> Tensor:
    return values / values.amax(1, keepdim=True).clamp_min(1e-30)


def _peakedness(values: Tensor, share: Tensor) -> Tensor:
    return (values.amax(1, keepdim=True) - (values * share).sum(1, keepdim=True)) ** 2


def _count(bins: Tensor, border: int, compiled: bool) -> Tensor:
    if compiled:
        return _stack([kernels.count_bins(image, border) for image in bins.numpy()])
    inside = _inside(bins, border)
    return torch.stack([(inside == level).sum((1, 2)) for level in range(BINS)], 1)


def _inside(values: Tensor, border: int) -> Tensor:
    return values[:, border:-border, border:-border]


def _stack(arrays: list[np.ndarray]) -> Tensor:
    return torch.from_numpy(arrays[0][None] if len(arrays) == 1 else np.stack(arrays))
