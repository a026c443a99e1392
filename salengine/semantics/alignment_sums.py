"""Measuring bases against concepts, one image at a time, in memory that does not grow."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional as F

from ..models.factorized.parts import Parts
from ..models.factorized.prior import Prior
from .alignment import Concept, Floats
from .weight_formulas import effect_column, weight_column

ACTIVE_SHARE = 0.2
"""The share of the probe set's cells in which each basis counts as present (Eq. 4)."""
_BLOCKS = 40
"""The bootstrap resamples this many interleaved groups of images, whose sums are all that it has to keep."""
_REPLICATES = 300


@dataclass(frozen=True, eq=False)
class Measurement:
    """Of one image's P concepts, under a model of N bases."""

    overlap: Floats
    """(P, N) IoU."""
    response: Floats
    """(P, N) mean blurred activation inside the concept, less the image's mean."""
    effect: Floats
    """(P,) in bits."""


@torch.inference_mode()
def measure(parts: Parts, saliency: Floats, masks: Floats, thresholds: Floats, prior: Prior) -> Measurement:
    """`masks` is (P, rows, columns): how much of each cell of the (rows, columns) `saliency` each concept covers."""
    count = len(masks)
    contrasts = masks / masks.sum((1, 2), keepdims=True) - np.float32(1 / saliency.size)
    # Blurring and enlarging the few masks the other way round equals doing so to the many activations.
    contrasts = prior.spread(contrasts)
    effect = contrasts.reshape(count, -1) @ saliency.ravel() * (prior.gain / math.log(2))
    # A last mask of the whole image gives each basis's active area.
    covers = torch.from_numpy(np.concatenate([masks, np.ones_like(masks[:1])]))
    covers = F.avg_pool2d(covers, parts.zoom).flatten(1)
    activations = torch.from_numpy(parts.activations).flatten(0, 1)
    response = torch.from_numpy(parts.pooled(contrasts)).flatten(1) @ activations
    active = torch.gt(activations, torch.from_numpy(thresholds), out=torch.empty_like(activations))
    both, active_area = (covers @ active).split(count)
    either = covers[:count].sum(1, keepdim=True) + active_area - both
    return Measurement((both / either).numpy(), response.numpy(), effect)


@dataclass(eq=False)
class AlignmentSums:
    """Sums over the images so far, for P concepts and N bases."""

    thresholds: Floats
    """(N,)."""
    overlap: NDArray[np.float64]
    """(P, N)."""
    response: NDArray[np.float64]
    """(P, N)."""
    contrast: NDArray[np.float64]
    """(blocks, P) responses times the bases' weights."""
    effect: NDArray[np.float64]
    """(blocks, P), in bits."""
    images: NDArray[np.int64]
    """(blocks, P)."""
    model_labelled: NDArray[np.int64]
    """(P,)."""

    @classmethod
    def start(cls, thresholds: Floats, concepts: int) -> AlignmentSums:
        overlap, response = np.zeros((2, concepts, len(thresholds)))
        contrast, effect = np.zeros((2, _BLOCKS, concepts))
        return cls(
            thresholds, overlap, response, contrast, effect, np.zeros(effect.shape, int), np.zeros(concepts, int)
        )

    def add(self, image: int, rows: Sequence[int], measured: Measurement, weights: Floats) -> None:
        block = image % _BLOCKS
        self.overlap[rows] += measured.overlap
        self.response[rows] += measured.response
        self.contrast[block, rows] += measured.response @ weights
        self.effect[block, rows] += measured.effect
        self.images[block, rows] += 1

    def intervals(self, rows: NDArray, concepts: Sequence[Concept]) -> dict[str, Floats]:
        """As in `Alignment`, for the concepts in `rows`."""
        used = np.flatnonzero(self.images.any(1))
        chosen = np.ix_(used, rows)
        draws = np.random.default_rng(0).multinomial(len(used), np.full(len(used), 1 / len(used)), _REPLICATES)
        intervals = {}
        # A concept that a replicate lacks, and a category without concepts, are NaN.
        with warnings.catch_warnings(action="ignore"):
            for name, sums, column in ("weight", self.contrast, weight_column), ("effect", self.effect, effect_column):
                means = draws @ sums[chosen] / (draws @ self.images[chosen])
                ends = np.nanpercentile(column(concepts, means), (2.5, 97.5), axis=0)
                intervals[name] = ends.T.astype(np.float32)
        return intervals
