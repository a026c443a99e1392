"""An image at the sizes that an architecture reads."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PIL import Image

from ...data.images import Rgb, Stimulus, load_image
from ...settings import Settings, cache_folder
from ..cache import ArrayCache, shared_cache
from ..weights import weights_digest
from .architecture import Architecture

PATCH = 14
_MAX_PATCHES = 160


def read_inputs(path: Path, architecture: Architecture, mirrored: bool = False) -> list[Rgb]:
    """One array for each scale, the largest first."""
    image = Image.fromarray(load_image(path, max(2048, 4 * architecture.size)))
    scaled = []
    for size in input_sizes(*image.size, architecture):
        image = image.resize(size, Image.Resampling.BICUBIC)
        scaled.append(np.asarray(image)[:, :: -1 if mirrored else 1])
    return scaled


def feature_cache() -> ArrayCache:
    return shared_cache(cache_folder() / "features", Settings.load().feature_cache_mb)


def feature_key(stimulus: Stimulus, architecture: Architecture, mirrored: bool = False) -> str:
    """Names a frozen backbone's features of an image in the cache."""
    backbone = f"{weights_digest(architecture.backbone)}/{Settings.load().precision}"
    return f"2/{backbone}/{architecture.size}/{architecture.scales}/{stimulus.digest()}/{mirrored}"


def input_sizes(width: int, height: int, architecture: Architecture) -> list[tuple[int, int]]:
    """(width, height) for each scale."""
    size = architecture.size
    if not architecture.frozen:
        return [(size // 8 * 8, size * 3 // 32 * 8)]
    # Beyond 2:1 the area stays instead of the longer side, so that a long page keeps its detail.
    scale = size / min(max(width, height), (2 * width * height) ** 0.5) / PATCH

    def side(length: float) -> int:
        return PATCH * min(max(1, round(length * scale)), _MAX_PATCHES)

    return [(side(width / step), side(height / step)) for step in (1, 2)[: architecture.scales]]
