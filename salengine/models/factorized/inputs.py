"""An image at the sizes that an architecture reads."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PIL import Image

from ...data.images import Rgb, load_image
from .architecture import Architecture

PATCH = 14
_MAX_PATCHES = 160


def read_inputs(path: Path, architecture: Architecture) -> list[Rgb]:
    """One array for each scale, the largest first."""
    image = Image.fromarray(load_image(path, max(2048, 4 * architecture.size)))
    scaled = []
    for size in input_sizes(*image.size, architecture):
        image = image.resize(size, Image.Resampling.BICUBIC)
        scaled.append(np.asarray(image))
    return scaled


def input_sizes(width: int, height: int, architecture: Architecture) -> list[tuple[int, int]]:
    """(width, height) for each scale."""
    size = architecture.size
    if not architecture.frozen:
        return [(size // 8 * 8, size * 3 // 32 * 8)]
    # Beyond 2:1 the area stays instead of the longer side, so that a long page keeps its detail.
    scale = size / min(max(width, height), (2 * width * height) ** 0.5) / PATCH

    def side(length: float) -> int:
        return PATCH * min(max(1, round(length * scale)), _MAX_PATCHES)

    return [(side(width / step), side(height / step)) for step in (1, 2)]
