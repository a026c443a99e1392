"""Finding the prototypes that are the bases of a `dinov2` network."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional as F

from ..data.sampling import spread_sample
from ..models import maps
from ..models.factorized.axes import telling_points
from ..models.factorized.dinov2 import Neck
from ..progress import Progress
from .examples import Example
from .feed import Feed

_IMAGES = 600
_PATCHES = 64
_NEIGHBOURS = 48


@torch.no_grad()
def find_prototypes(neck: Neck, feed: Feed, examples: Sequence[Example], progress: Progress) -> None:
    """Fit the neck's axes to the images' patches, and fix each basis at the middle of a cluster of them."""
    # They depend on the data alone, so that models of other seeds have the same bases.
    random = np.random.default_rng(0)
    sampled, flags = [], []
    for example in progress.track(spread_sample(list(examples), _IMAGES), "Finding prototypes"):
        features = feed.read((example, False))[0][..., -len(neck.mean) :]
        points = telling_points(example.points, random, _PATCHES)
        sampled.append(features[maps.cells(points, features.shape[:2])])
        flags.append(np.arange(len(points)) < len(points) - _PATCHES // 2)
    patches, fixated = (
        torch.from_numpy(np.concatenate(parts)).float().to(neck.mean.device) for parts in (sampled, flags)
    )
    neck.mean.copy_(patches.mean(0))
    variances, axes = torch.linalg.eigh(patches.T.cov().cpu().double())
    kept = neck.axes.shape[1]
    # Half way to whitening: the first axes would otherwise decide every likeness.
    neck.axes.copy_(axes[:, -kept:] / variances[-kept:].clamp_min(1e-6) ** 0.25)
    if not len(neck.odds):
        return
    content, count = neck.content(patches), len(neck.odds)
    seeds = content[random.choice(len(content), count, replace=len(content) < count)]
    nearest = (seeds @ content.T).topk(min(_NEIGHBOURS, len(content) // 4)).indices
    neck.prototypes.copy_(F.normalize(content[nearest].mean(1), dim=1))
    shares = (fixated[nearest].sum(1) + 0.5) / (nearest.shape[1] + 1)
    neck.odds.copy_(shares.logit() - math.log(fixated.sum() / (1 - fixated).sum()))
    # Each side needs a basis.
    highest, *_, lowest = neck.odds.argsort(descending=True)
    neck.odds[highest], neck.odds[lowest] = neck.odds[highest].clamp_min(0.1), neck.odds[lowest].clamp_max(-0.1)
