"""The named cues: what sets a patch apart in its image, whatever it shows.

Each is a fixed formula over how alike the image's patches are. Only its one weight is learned.
"""

from __future__ import annotations

from functools import lru_cache

import torch
from torch import Tensor

_SELECTIVITY = 5.0
"""Two patches' likeness is exp(this x (cosine - 1))."""
_NEAR, _FAR = 0.08, 0.2
"""Sigmas of the two neighbourhoods, as shares of the side of a square with the image's area."""
_DISTANCE_UNIT = 0.05
"""In the same shares. It gives the object's centre about the spread of the other cues."""


def measure_cues(content: Tensor) -> Tensor:
    """(B, rows, columns, cues) in the order of `CUES`, each 0 on average, from (B, rows, columns, C) unit vectors.

    - rarity: minus the log of the mean likeness to all patches of the image.
    - object size: the log of the mean likeness to the patches nearby.
    - object centre: minus the distance to the centre of the like patches nearby, over both neighbourhoods.
    """
    rows, columns = content.shape[1:3]
    patches = content.flatten(1, 2)
    likeness = torch.exp(_SELECTIVITY * (patches @ patches.mT - 1))
    places, near, far = _neighbourhoods(rows, columns, content.device)
    like_near, like_far = likeness * near, likeness * far
    rarity = -likeness.mean(-1).log()
    size = (like_near.sum(-1) / near.sum(-1)).log()
    distance = _distance_to_centre(like_near, places) + _distance_to_centre(like_far, places) / 2
    cues = torch.stack([rarity, size, distance / -_DISTANCE_UNIT], -1)
    return (cues - cues.mean(1, keepdim=True)).unflatten(1, (rows, columns))


@lru_cache(maxsize=8)
def _neighbourhoods(rows: int, columns: int, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """For M patches: their (M, 2) places, and (M, M) Gaussian weights of the near and the far neighbourhood."""
    y, x = torch.meshgrid(torch.arange(rows, device=device), torch.arange(columns, device=device), indexing="ij")
    places = torch.stack([y, x], -1).flatten(0, 1) / (rows * columns) ** 0.5
    lengths = places.square().sum(1)
    squared = lengths[:, None] + lengths - 2 * places @ places.T
    # The floor keeps the far tails from becoming slow subnormal numbers.
    near, far = (torch.exp((squared / (-2 * sigma**2)).clamp_min(-30)) for sigma in (_NEAR, _FAR))
    return places, near, far


def _distance_to_centre(weights: Tensor, places: Tensor) -> Tensor:
    """(B, M) distances from each patch to the mean of the places under its row of the (B, M, M) weights."""
    centres = weights @ places / weights.sum(-1, keepdim=True)
    return torch.linalg.vector_norm(centres - places, dim=-1)
