"""Maps over an image, and the way from a coarse one to a density at the image's size.

A map of any size covers the whole image: its cells are not assumed to be square.
"""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

Map = NDArray[np.float32]
"""(rows, columns)."""

Shape = tuple[int, int]
"""(height, width)."""


def resize(values: NDArray, shape: Shape) -> Map:
    """Bilinear when enlarging, the mean over each cell when shrinking."""
    shrinks = shape[0] <= values.shape[0] and shape[1] <= values.shape[1]
    how = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(np.asarray(values, np.float32), shape[::-1], interpolation=how))


def unit_range(values: Map) -> Map:
    """Scaled to 0..1; a flat map becomes 0."""
    low, high = values.min(), values.max()
    return (values - low) / (high - low) if high > low else np.zeros_like(values)


def blur(values: Map, sigma_y: float, sigma_x: float) -> Map:
    """Gaussian blur with sigmas in cells, repeating the edge beyond the map."""
    step = int(min(sigma_y, sigma_x) / 6)
    if step < 2 or values.size * step < 1_000_000:
        across, down = (cv2.getGaussianKernel(2 * int(4 * s + 0.5) + 1, s, cv2.CV_32F) for s in (sigma_x, sigma_y))
        return np.asarray(cv2.sepFilter2D(values, -1, across, down, borderType=cv2.BORDER_REPLICATE))
    # A wide blur leaves no detail, so a large map is shrunk for it. Shrinking and enlarging blur a little themselves.
    height, width = values.shape
    padded = cv2.copyMakeBorder(values, step, step + -height % step, step, step + -width % step, cv2.BORDER_REPLICATE)
    small = resize(padded, (padded.shape[0] // step, padded.shape[1] // step))
    small = blur(small, *(((sigma / step) ** 2 - 0.25) ** 0.5 for sigma in (sigma_y, sigma_x)))
    return resize(small, padded.shape)[step : step + height, step : step + width]


def log_density(logits: NDArray, shape: Shape) -> Map:
    """A log map of any size and offset as the natural log of a density over `shape`, whose pixels sum to 1."""
    values = resize(logits - logits.max(), shape)
    values -= np.log(np.exp(values).sum(dtype=np.float32))
    return values


def times_chance(logits: NDArray, shape: Shape) -> Map:
    """The density of a log map over `shape`, with a mean of 1."""
    return np.exp(log_density(logits, shape)) * np.float32(shape[0] * shape[1])


def sample(values: Map, points: NDArray) -> NDArray:
    """Bilinear values at (n, 2) points given as x and y in 0..1."""
    height, width = values.shape
    x, y = (points[:, 0] * width - 0.5).clip(0, width - 1), (points[:, 1] * height - 0.5).clip(0, height - 1)
    left, top = x.astype(np.intp), y.astype(np.intp)
    right, bottom = np.minimum(left + 1, width - 1), np.minimum(top + 1, height - 1)
    upper = values[top, left] + (x - left) * (values[top, right] - values[top, left])
    lower = values[bottom, left] + (x - left) * (values[bottom, right] - values[bottom, left])
    return upper + (y - top) * (lower - upper)


def cell_counts(points: NDArray, shape: Shape) -> Map:
    """How many of the (n, 2) points, x and y in 0..1, fall in each cell."""
    counts = np.zeros(shape, np.float32)
    np.add.at(counts, cells(points, shape), np.float32(1))
    return counts


def cells(points: NDArray, shape: Shape) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """(rows, columns) of the cells that hold the (n, 2) points, x and y in 0..1."""
    return (points[:, 1] * shape[0]).astype(np.intp), (points[:, 0] * shape[1]).astype(np.intp)


def fit_within(shape: Shape, longest: int) -> Shape:
    """`shape`, shrunk if need be so that no side exceeds `longest`."""
    scale = min(1.0, longest / max(shape))
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))
