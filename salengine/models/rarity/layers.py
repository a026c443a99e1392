"""The rarity of a network's activations, summed over each layer's channels (Mancas, Kong and Gosselin 2020).

After binning, everything that the method does to a channel is a function of the bin. So a layer costs a histogram
and a look-up in one small table for each channel.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import kernels

Array = Any
"""A NumPy array for one image, or a torch tensor with a leading axis for a batch."""


@dataclass(frozen=True)
class Binned:
    """A layer's activations, reduced to bins."""

    bins: Array
    """(rows, columns, channels)."""
    counts: Array
    """(BINS, channels) over the whole map, whose first border counts as zeros."""
    kept: Array
    """The same inside `border`, where the result is not zeroed."""
    border: int


def borders(columns: int) -> tuple[int, int]:
    """How many cells the method zeroes around a map of this width: of its activations, and then of its rarity."""
    return (3, 3) if columns > 50 else (2, 2) if columns > 14 else (1, 2)


def bin_layer(values: NDArray) -> Binned:
    """For (rows, columns, channels) activations that are bytes, or float32 and not negative."""
    rows, columns, _ = values.shape
    first, second = borders(columns)
    bins = kernels.bin_channels(values if values.dtype == np.uint8 else values.view(np.int32), first)
    counts = kernels.count_bins(bins, first)
    kept = counts.copy() if first == second else kernels.count_bins(bins, second)
    counts[0] += rows * columns - (rows - 2 * first) * (columns - 2 * first)
    return Binned(bins, counts, kept, second)


def rarity_maps(layers: Sequence[Binned]) -> list[NDArray[np.float32]]:
    """For each layer, (rows, columns): its channels' rarity maps, weighted by how peaked they are, and summed."""
    maps = []
    for layer in layers:
        table = rarity_tables(layer.counts.astype(np.float32), layer.kept.astype(np.float32), np)
        maps.append(kernels.sum_tables(layer.bins, table, layer.border))
    return maps


def rarity_tables(counts: Array, kept: Array, library: ModuleType) -> Array:
    """(..., BINS, channels): what a pixel of each bin adds to its layer's map. `library` is NumPy or torch."""

    def peak(values: Array) -> Array:
        return library.amax(values, -2, keepdims=True)

    def peakedness(values: Array, share: Array) -> Array:
        return (peak(values) - (values * share).sum(-2, keepdims=True)) ** 2

    area = counts.sum(-2, keepdims=True)
    share = counts / area
    rarity = library.log(peak(share) + 1e-4) - library.log(share + 1e-4)
    rarity = rarity * (counts > 0)
    rarity = rarity / peak(rarity).clip(min=1e-30)
    rarity = (rarity * peakedness(rarity, share) * (kept > 0)) ** 2
    return peakedness(rarity, kept / area) * rarity / peak(rarity).clip(min=1e-30)
