"""SigLIP knows words and DINOv2 knows where objects end, so SigLIP's patches are pooled by DINOv2's likeness."""

from __future__ import annotations

import math

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn import functional as F

from ..data.images import Rgb
from ..models.device import Hardware
from ..models.factorized.architecture import DINOV2_SMALL
from ..models.factorized.inputs import PATCH
from ..models.factorized.vit import FrozenVit
from ..models.preprocessing import normalised
from ..models.weights import load_weights
from ..progress import Progress
from . import siglip

_PLACES = 768
_SIGLIP_PATCHES = 432
_SHARPNESS = 12
"""Of the softmax over cosines that decides which places are pooled."""
_LONGEST_TILE = 2
"""A longer image, such as a whole web page, is cut into tiles of at most this aspect ratio, to keep its detail."""
_MOST_TILES = 12


class PlaceEncoder:
    def __init__(self, hardware: Hardware, progress: Progress):
        self._device = hardware.device
        self._dinov2 = FrozenVit(load_weights(DINOV2_SMALL, progress), (12,), hardware.device, hardware.dtype)
        self._siglip = siglip.VisionTower(hardware, progress)

    def __call__(self, image: Rgb, progress: Progress) -> tuple[NDArray[np.float16], NDArray[np.float16]]:
        """The meaning and the appearance of `Places`."""
        height, width = image.shape[:2]
        count = min(math.ceil(max(height / width, width / height) / _LONGEST_TILE), _MOST_TILES)
        axis = int(width > height)
        tile_shape = (height, width / count) if axis else (height / count, width)
        tiles = []
        for tile in np.array_split(image, count, axis):
            progress.check()
            tiles.append(self._encode(tile, tile_shape))
        meaning, appearance = (torch.cat(parts, axis).half().cpu().numpy() for parts in zip(*tiles, strict=True))
        return meaning, appearance

    @torch.inference_mode()
    def _encode(self, tile: Rgb, shape: tuple[float, float]) -> tuple[Tensor, Tensor]:
        pixels = normalised([_resized(tile, shape, _PLACES, PATCH)], self._device)
        appearance = self._dinov2(pixels)[0].float()
        grid = appearance.shape[:2]
        patches = self._siglip.patches(_resized(tile, shape, _SIGLIP_PATCHES, siglip.PATCH))
        patches = F.interpolate(patches.float().permute(2, 0, 1)[None], grid, mode="bilinear")[0].flatten(1).T
        looks = appearance.flatten(0, 1)
        looks = F.normalize(looks - looks.mean(0), dim=-1)
        pooling = torch.softmax(_SHARPNESS * looks @ looks.T, 1)
        return self._siglip.embed(pooling @ patches).unflatten(0, grid), appearance


def _resized(tile: Rgb, shape: tuple[float, float], patches: int, patch_px: int) -> Rgb:
    """The tile as about that many square patches."""
    scale = math.sqrt(patches / (shape[0] * shape[1]))
    rows, columns = (min(max(1, round(length * scale)), patches) for length in shape)
    return np.asarray(Image.fromarray(tile).resize((columns * patch_px, rows * patch_px), Image.Resampling.BICUBIC))
