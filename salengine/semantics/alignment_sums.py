"""Measuring bases against concepts, one image at a time, in memory that does not grow."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from ..models.factorized.prior import Prior
from ..progress import Progress
from .alignment import Concept, Floats
from .weights import concept_weights, with_categories

PRESENT = 0.2
"""The share of the probe set's cells in which each basis counts as present."""
_BLOCKS = 40
"""The bootstrap resamples this many interleaved groups of images, whose sums are all that it has to keep."""
_REPLICATES = 300
_CELLS_AT_ONCE = 256


def logit_thresholds(cells: NDArray, bases: Floats) -> Floats:
    """For (M, C) features, each basis's dot product that the top fifth exceed. The sigmoid keeps that order."""
    features = cells.astype(np.float32).T
    parts = np.array_split(bases, -(-len(bases) // 100))
    return np.concatenate([np.quantile(part @ features, 1 - PRESENT, axis=1) for part in parts]).astype(np.float32)


@torch.inference_mode()
def measure(features: NDArray, masks: Floats, bases: Floats, thresholds: Floats, prior: Prior) -> tuple[Floats, Floats]:
    """(P, N) IoU and response, from one image's (rows, columns, C) features and (P, rows, columns) coverage."""
    count, area = len(masks), masks.sum((1, 2))
    # Blurring the few masks the other way round equals blurring the many activations.
    contrast = prior.spread(masks / area[:, None, None] - np.float32(1 / masks[0].size))
    cells = torch.from_numpy(features).flatten(0, 1).float()
    covers = torch.cat([torch.from_numpy(masks).flatten(1), torch.ones(1, len(cells))])
    contrasts = torch.from_numpy(contrast).flatten(1)
    transposed, limits = torch.from_numpy(bases).T, torch.from_numpy(thresholds)
    shared, response = torch.zeros(count + 1, len(bases)), torch.zeros(count, len(bases))
    logits, scratch = torch.empty(2, _CELLS_AT_ONCE, len(bases))
    # A few rows at a time stay in the processor's cache.
    for start in range(0, len(cells), _CELLS_AT_ONCE):
        part = slice(start, start + _CELLS_AT_ONCE)
        rows = len(cells[part])
        torch.mm(cells[part], transposed, out=logits[:rows])
        shared.addmm_(covers[:, part], torch.gt(logits[:rows], limits, out=scratch[:rows]))
        response.addmm_(contrasts[:, part], logits[:rows].sigmoid_())
    both = shared[:-1].numpy()
    return both / (area[:, None] + shared[-1].numpy() - both), response.numpy()


@dataclass(eq=False)
class AlignmentSums:
    """Sums over the images so far, for P concepts and N bases."""

    thresholds: Floats
    overlap: Floats
    """(blocks, P, N)."""
    effect: NDArray[np.float64]
    """(blocks, P), in bits."""
    images: NDArray[np.int64]
    """(blocks, P)."""
    response: NDArray[np.float64]
    """(P, N)."""
    model_labelled: NDArray[np.int64]
    """(P,)."""

    @classmethod
    def start(cls, thresholds: Floats, concepts: int) -> AlignmentSums:
        table, blocks = (concepts, len(thresholds)), (_BLOCKS, concepts)
        overlap = np.zeros((_BLOCKS, *table), np.float32)
        return cls(
            thresholds, overlap, np.zeros(blocks), np.zeros(blocks, int), np.zeros(table), np.zeros(concepts, int)
        )

    def add(
        self, image: int, rows: Sequence[int], overlap: Floats, response: Floats, weights: Floats, gain: float
    ) -> None:
        block = image % _BLOCKS
        self.overlap[block, rows] += overlap
        self.effect[block, rows] += response @ weights * (gain / math.log(2))
        self.images[block, rows] += 1
        self.response[rows] += response

    def intervals(self, rows: NDArray, concepts: Sequence[Concept], weights: Floats, progress: Progress) -> Floats:
        """As in `Alignment`, for the concepts in `rows`."""
        used = np.flatnonzero(self.images.any(1))
        chosen = np.ix_(used, rows)
        overlap, effect, images = self.overlap[chosen].reshape(len(used), -1), self.effect[chosen], self.images[chosen]
        draws = np.random.default_rng(0).multinomial(len(used), np.full(len(used), 1 / len(used)), _REPLICATES)
        tables = []
        for batch in progress.track(np.array_split(draws.astype(np.float32), _REPLICATES // 10), "Resampling"):
            for draw, summed in zip(batch, batch @ overlap, strict=True):
                counts = (draw @ images).astype(np.float32)
                drawn = np.where(counts > 0, 1, np.nan)
                counts = counts.clip(1)
                scaled = concept_weights(summed.reshape(len(rows), -1) / counts[:, None], weights)
                tables.append(with_categories(concepts, scaled * drawn, draw @ effect / counts * drawn))
        with warnings.catch_warnings(action="ignore"):  # A category without concepts has only NaN.
            return np.moveaxis(np.nanpercentile(tables, (2.5, 97.5), axis=0), 0, -1).astype(np.float32)
