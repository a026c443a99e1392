"""What a `dinov2` network takes from the training images before it learns: its prototypes, and how pages look."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..data.sampling import spread_sample
from ..models import maps
from ..models.factorized.axes import telling_points
from ..models.factorized.dinov2 import Dinov2Encoder
from ..models.image_kinds import PAGE
from ..parallel import ordered_map
from ..progress import Progress
from .batches import Loader, View
from .examples import Example
from .networks import Dinov2Trainable

_IMAGES = 1600
_PATCHES = 48
"""From each image, half of them fixated, so that small things that draw gaze get prototypes of their own."""
_ROUNDS = 6
_PATCHES_AT_ONCE = 4096
_SHRINKAGE = 3.0
"""Times the mean variance. Strong shrinkage keeps the page detector to what all pages share."""


@torch.no_grad()
def initialise(network: Dinov2Trainable, loader: Loader, examples: Sequence[Example], progress: Progress) -> None:
    """Fit the encoder's axes and page detector to the images, and put each prototype at the centre of a cluster."""
    random, encoder = np.random.default_rng(network.recipe.seed), network.encoder
    chosen = _of_every_source(examples)
    sampled, mean_patches = [], []
    loaded = ordered_map(loader.load, map(View, chosen))
    for view, [features] in progress.track(loaded, "Finding prototypes", len(chosen)):
        points = telling_points(view.example.points, random, _PATCHES)
        sampled.append(torch.from_numpy(features[maps.cells(points, features.shape[:2])]))
        mean_patches.append(torch.from_numpy(features[..., -len(encoder.page_direction) :]).float().mean((0, 1)))
    encoder.mean.copy_(torch.stack([patches.float().mean(0) for patches in sampled]).mean(0))
    is_page = torch.tensor([example.source.kind == PAGE for example in chosen])
    if is_page.any():
        _fit_page_detector(encoder, torch.stack(mean_patches), is_page)
    if not len(network.prototypes):
        return
    channels, kept = encoder.axes.shape
    centred = torch.cat([patches[:, -channels:] for patches in sampled]).float() - encoder.mean[-channels:]
    variances, axes = torch.linalg.eigh((centred.T @ centred).double() / len(centred))
    # Half way to whitening: the first axes would otherwise decide every likeness.
    encoder.axes.copy_(axes[:, -kept:] / variances[-kept:].clamp_min(1e-6) ** 0.25)
    network.prototypes.copy_(_cluster(encoder.appearance(centred), len(network.prototypes), random, progress))


def _of_every_source(examples: Sequence[Example]) -> list[Example]:
    """About `_IMAGES` at most, without passing over a small data set."""
    by_source: dict[int, list[Example]] = {}
    for example in examples:
        by_source.setdefault(example.source.index, []).append(example)
    shares = ((own, max(_IMAGES // 10, _IMAGES * len(own) // len(examples))) for own in by_source.values())
    return [example for own, share in shares for example in spread_sample(own, share)]


def _cluster(patches: Tensor, count: int, random: np.random.Generator, progress: Progress) -> Tensor:
    """Spherical k-means: (count, C) unit centres of (n, C) unit vectors."""
    centres = patches[random.choice(len(patches), count, replace=len(patches) < count)]
    for _ in range(_ROUNDS):
        progress.check()
        nearest = torch.cat([(part @ centres.T).argmax(1) for part in patches.split(_PATCHES_AT_ONCE)])
        # A centre that no patch chose stays where it is.
        centres = F.normalize((0.01 * centres).index_add_(0, nearest, patches), dim=1)
    return centres


def _fit_page_detector(encoder: Dinov2Encoder, images: Tensor, is_page: Tensor) -> None:
    """Fisher's discriminant on the (n, channels) mean patches, with pages at 1 on average and photographs at -1."""
    pages, photographs = images[is_page], images[~is_page]
    within = (pages.T.cov(correction=0) + photographs.T.cov(correction=0)) / 2
    ridge = _SHRINKAGE * within.diagonal().mean() + 1e-6
    difference = pages.mean(0) - photographs.mean(0)
    direction = torch.linalg.solve(within + ridge * torch.eye(len(within)), difference)
    direction *= 2 / (direction @ difference).clamp_min(1e-12)
    encoder.page_direction.copy_(direction)
    encoder.page_threshold.copy_(direction @ (pages.mean(0) + photographs.mean(0)) / 2)
