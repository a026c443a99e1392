"""The CPU's passes over a layer's activations, laid out as (rows, columns, channels).

Every inner loop has no branch or scatter, so that LLVM turns it into vector instructions.
Activations arrive as bytes, or as the bits of non-negative floats, which order as the floats do.
"""

from __future__ import annotations

import numpy as np
from numba import njit
from numpy.typing import NDArray

BINS = 11
BIN_SCALE = 255 * BINS / 256
"""A channel's maximum is scaled to 255, and the bins divide [0, 256)."""
_RUN = 1024
"""Several pixels' channels are taken as one run of about this length, since a short loop wastes the vectors."""


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def bin_channels(bits: NDArray, border: int) -> NDArray[np.uint8]:
    """Each activation's bin, by its channel's maximum inside the border. The border itself is left unset."""
    channels = bits.shape[2]
    flat, floats = bits.ravel(), bits.itemsize == 4
    runs, length = _runs(bits.shape, border)
    peak = np.zeros(length, bits.dtype)
    for start, stop in runs:
        run = flat[start:stop]
        for i in range(len(run)):
            peak[i] = max(peak[i], run[i])
    scale = np.empty(length, np.float32)
    for c in range(channels):
        scale[c::channels] = BIN_SCALE / np.maximum(_value(peak[c::channels].max(), floats), 1e-30)
    bins = np.empty(len(flat), np.uint8)
    for start, stop in runs:
        run, out = flat[start:stop], bins[start:stop]
        for i in range(len(run)):
            out[i] = np.int32(_value(run[i], floats) * scale[i])
    return bins.reshape(bits.shape)


@njit(nogil=True, cache=True, inline="always")
def _value(bits: int, floats: bool) -> np.float32:
    return np.int32(bits).view(np.float32) if floats else np.float32(np.int32(bits))


@njit(nogil=True, cache=True)
def count_bins(bins: NDArray[np.uint8], border: int) -> NDArray[np.int32]:
    """(BINS, channels) counts inside the border."""
    channels = bins.shape[2]
    flat = bins.ravel()
    runs, length = _runs(bins.shape, border)
    counts = np.zeros((BINS, length), np.int32)
    # A vector holds four times as many bytes as integers, but a byte counts only to 255.
    for first in range(0, len(runs), 255):
        small = np.zeros((BINS, length), np.uint8)
        for start, stop in runs[first : first + 255]:
            run = flat[start:stop]
            for level in range(BINS):
                wanted, tally = np.uint8(level), small[level]
                for i in range(len(run)):
                    tally[i] += np.uint8(run[i] == wanted)
        counts += small
    for start in range(channels, length, channels):
        counts[:, :channels] += counts[:, start : start + channels]
    return counts[:, :channels].copy()


@njit(nogil=True, cache=True)
def _runs(shape: tuple[int, int, int], border: int) -> tuple[list[tuple[int, int]], int]:
    """Spans of the flattened array that cover what is inside the border, and the length of the longest."""
    rows, columns, channels = shape
    length = max(1, _RUN // channels) * channels
    runs = []
    for y in range(border, rows - border):
        end = (y * columns + columns - border) * channels
        for start in range((y * columns + border) * channels, end, length):
            runs.append((start, min(start + length, end)))
    return runs, length


@njit(nogil=True, cache=True, fastmath=True)
def sum_tables(bins: NDArray[np.uint8], tables: NDArray[np.float32], border: int) -> NDArray[np.float32]:
    """At each place, the sum over channels of `tables[bin, channel]`; 0 in the border."""
    rows, columns, channels = bins.shape
    result = np.zeros((rows, columns), np.float32)
    for y in range(border, rows - border):
        for x in range(border, columns - border):
            total = np.float32(0)
            for c in range(channels):
                value = tables[0, c]
                for level in range(1, BINS):
                    other = tables[level, c]
                    value = other if bins[y, x, c] == level else value
                total += value
            result[y, x] = total
    return result
