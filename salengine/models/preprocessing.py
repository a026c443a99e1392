"""Pixels as networks trained on ImageNet expect them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import torch
    from torch import Tensor

MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)


def normalised_array(image: np.ndarray) -> np.ndarray:
    """An (H, W, 3) array in 0..255 as float32 of the same shape."""
    shift, scale = np.tile(np.array([MEAN, STD], np.float32) * 255, image.shape[1])
    return ((image.reshape(len(image), -1) - shift) / scale).reshape(image.shape)


def normalised(
    images: Sequence[np.ndarray], device: torch.device, mean: Sequence[float] = MEAN, std: Sequence[float] = STD
) -> Tensor:
    """(H, W, 3) arrays of one size in 0..255 as a float32 (B, 3, H, W) tensor, channels last in memory."""
    import torch

    batch = torch.from_numpy(np.stack(images)).to(device).float()
    shift, scale = torch.tensor([mean, std], device=device) * 255
    # Broadcasting over rows of pixels is several times faster than over three channels.
    width = batch.shape[2]
    return batch.flatten(2).sub_(shift.repeat(width)).div_(scale.repeat(width)).view_as(batch).permute(0, 3, 1, 2)
