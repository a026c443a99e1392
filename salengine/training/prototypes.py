"""Starting each basis of a `dinov2` network as a detector of one kind of patch, so that it can be given a name."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..data.sampling import spread_sample
from ..models import maps
from ..models.factorized.axes import telling_points
from ..models.factorized.dinov2 import LEARNED, LENGTH, Neck
from ..progress import Progress
from .examples import Example
from .feed import Feed

_IMAGES = 400
_PATCHES = 64
_NEIGHBOURS = 24
_SHARPNESS = 10.0
_HALF_ON = 0.5
"""The cosine between a patch and a prototype at which the basis is half on."""


@torch.no_grad()
def start_from_prototypes(
    neck: Neck, bases: Tensor | None, feed: Feed, examples: Sequence[Example], progress: Progress
) -> None:
    """Fit the neck's principal axes to the images, and point each basis at a cluster of their patches."""
    random = np.random.default_rng(0)
    sampled = []
    for example in progress.track(spread_sample(list(examples), _IMAGES), "Choosing prototypes"):
        features = feed.read((example, False))[0][..., -len(neck.mean) :]
        points = telling_points(example.points, random, _PATCHES)
        sampled.append(features[maps.cells(points, features.shape[:2])])
    patches = torch.from_numpy(np.concatenate(sampled)).float()
    neck.mean.copy_(patches.mean(0))
    variances, axes = torch.linalg.eigh(patches.T.cov().double())
    kept = neck.axes.shape[1]
    # Half way to whitening: the first axes would otherwise decide every likeness.
    neck.axes.copy_(axes[:, -kept:] / variances[-kept:].clamp_min(1e-6) ** 0.25)
    if bases is not None:
        content = neck.content(patches)
        seeds = content[random.choice(len(content), len(bases), replace=len(content) < len(bases))]
        nearest = (seeds @ content.T).topk(min(_NEIGHBOURS, len(content))).indices
        bases[:, LEARNED] = -_SHARPNESS * _HALF_ON / LENGTH
        bases[:, LEARNED + 1 :] = F.normalize(content[nearest].mean(1), dim=1) * _SHARPNESS / LENGTH
