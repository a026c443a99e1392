"""A 3 x 3 convolution with a quarter of the multiplications: Winograd's F(4 x 4, 3 x 3), after Lavin and Gray (2016).

On a CPU in float32, the libraries' convolutions run near the processor's limit, so only less arithmetic is faster.
Tiles of 6 x 6 are transformed, multiplied by the transformed kernels, and transformed back into tiles of 4 x 4.
"""

from __future__ import annotations

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..onnx_graphs import Graph

_POINTS = np.array([0, 1, -1, 2, -2])
_KERNEL, _WHOLE, _PRODUCT = (np.r_[np.vander(_POINTS, n, True), np.eye(n)[-1:]] for n in (3, 6, 4))
"""They evaluate polynomials of so many terms at the points and at infinity."""
_INPUT, _OUTPUT = (np.ascontiguousarray(matrix.T, np.float32) for matrix in (np.linalg.inv(_WHOLE), _PRODUCT))
_TILES_AT_ONCE = 196
"""Enough to pay for reading the kernels, and few enough to stay in the processor's cache."""


class Winograd:
    """A convolution with a padding of 1, then a ReLU, on one image's (rows, columns, channels) float32 values.

    `product` multiplies stacks of matrices. ONNX Runtime does that at twice the speed of torch or NumPy on some CPUs.
    """

    def __init__(self, weight: NDArray[np.float32], bias: NDArray[np.float32], product: Graph):
        both = np.kron(_KERNEL, _KERNEL).astype(np.float32)
        [kernels] = product(both, weight.transpose(2, 3, 1, 0).reshape(9, -1))
        self._kernels = kernels.reshape(36, weight.shape[1], -1)
        self._bias, self._product = bias, product

    def __call__(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        height, width, _ = values.shape
        result = np.empty((height, width, len(self._bias)), np.float32)
        step = 4 * max(1, _TILES_AT_ONCE // math.ceil(width / 4))
        for top in range(0, height, step):
            [products] = self._product(_to_tiles(values, top, min(step, height - top)), self._kernels)
            _from_tiles(products, self._bias, result[top : top + step])
        return result


@njit(nogil=True, cache=True, fastmath=True)
def _to_tiles(image: NDArray, top: int, rows: int) -> NDArray:
    """(36, tiles, channels) for some rows of a (height, width, channels) image, with zeros around it."""
    height, width, channels = image.shape
    down, across = -(-rows // 4), -(-width // 4)
    tiles = np.empty((36, down * across, channels), np.float32)
    band = np.zeros((6, 4 * across + 2, channels), np.float32)
    mixed = np.empty_like(band)
    for row in range(down):
        for i in range(6):
            y = top + 4 * row + i - 1
            target, source = band[i, 1 : width + 1].ravel(), image[min(max(y, 0), height - 1)].ravel()
            inside = np.float32(0 <= y < height)
            for at in range(len(source)):
                target[at] = inside * source[at]
        for i in range(6):
            _mix(_INPUT[i], band.reshape(6, -1), mixed[i].ravel())
            for column in range(across):
                for j in range(6):
                    _mix(_INPUT[j], mixed[i, 4 * column : 4 * column + 6], tiles[6 * i + j, row * across + column])
    return tiles


@njit(nogil=True, cache=True, fastmath=True)
def _from_tiles(tiles: NDArray, bias: NDArray, out: NDArray) -> None:
    """From (36, tiles, channels) into (rows, width, channels), with the bias and the ReLU."""
    rows, width, channels = out.shape
    across = -(-width // 4)
    flat = tiles.reshape(6, 6, -1)
    mixed, done = np.empty((6, across * channels), np.float32), np.empty((across, channels), np.float32)
    for row in range(-(-rows // 4)):
        start = row * across * channels
        for j in range(4):
            for i in range(6):
                _mix(_OUTPUT[j], flat[i], mixed[i], start)
            for i in range(min(4, rows - 4 * row)):
                _mix(_OUTPUT[i], mixed, done.ravel())
                for x in range(j, width, 4):
                    target, source = out[4 * row + i, x], done[x // 4]
                    for c in range(channels):
                        value = source[c] + bias[c]
                        target[c] = value if value > 0 else np.float32(0)


@njit(nogil=True, cache=True, fastmath=True, inline="always")
def _mix(shares: NDArray, six: NDArray, out: NDArray, start: int = 0) -> None:
    """A weighted sum of six rows, from their column `start` on."""
    a, b, c, d, e, f = shares
    for at in range(len(out)):
        n = np.uintp(start + at)
        out[at] = a * six[0, n] + b * six[1, n] + c * six[2, n] + d * six[3, n] + e * six[4, n] + f * six[5, n]
