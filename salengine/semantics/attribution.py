"""Dividing the bits that the bases give at a place among named concepts."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..models.factorized.parts import Parts
from ..models.maps import Map
from .alignment import Alignment
from .reasons import Reason
from .recognition import UNNAMED

_CARRIED = 0.9
"""A concept's bases are the fewest that make up this share of the activation that is particular to it."""

Candidate = tuple[Reason, float]
"""A reason, and the share of the place that shows it."""


def bilinear_weights(box: Sequence[float], image_shape: tuple[int, int], grid: tuple[int, ...]) -> Map:
    """Each cell's share in the mean, over a box in image pixels, of a map on `grid` that is enlarged bilinearly."""

    def along(low: float, high: float, pixels: int, cells: int) -> NDArray:
        samples = np.linspace(low, high, 16 * cells + 1)[1::2]
        positions = (samples * cells / pixels - 0.5).clip(0, cells - 1)
        return (1 - abs(positions[:, None] - np.arange(cells))).clip(0).mean(0)

    x0, y0, x1, y1 = box
    down, across = along(y0, y1, image_shape[0], grid[0]), along(x0, x1, image_shape[1], grid[1])
    return np.outer(down, across).astype(np.float32)


def excess_activation(parts: Parts, place: Map) -> NDArray[np.float32]:
    """Each basis's mean activation under the weights `place`, less its mean over the image."""
    contrast = place / max(place.sum(), 1e-30) - np.float32(1 / place.size)
    return np.tensordot(parts.pooled(contrast), parts.activations, 2)


def bases_at(parts: Parts, place: Map) -> NDArray[np.intp]:
    """The bases that set a place apart from the rest of the image, the most active first."""
    excess = excess_activation(parts, place).clip(0)
    order = np.argsort(-excess)
    return order[: np.searchsorted(excess[order].cumsum(), _CARRIED * excess.sum()) + 1]


def by_recognition(
    names: Sequence[str], labels: NDArray[np.intp], place: Map, blurred_place: Map, bits: Map, parts: Parts, count: int
) -> list[Candidate]:
    """Each cell's `bits` go to the name that `labels` gives it. All maps are on the model's grid."""
    sums = np.bincount(labels.ravel(), (blurred_place * bits).ravel(), len(names))
    shares = np.bincount(labels.ravel(), place.ravel(), len(names))
    candidates = []
    for label in {*np.argsort(-abs(sums))[:count].tolist(), int(shares.argmax())}:
        bases = bases_at(parts, blurred_place * (labels == label))
        candidates.append((Reason(names[label], float(sums[label]), "concept", tuple(bases.tolist())), shares[label]))
    return candidates


def by_alignment(alignment: Alignment, bases: NDArray[np.intp], excess: NDArray, bits: NDArray) -> list[Candidate]:
    """Each of `bases` gives its bits to the concept that it responds to most. `excess` and `bits` are (N,)."""
    favourites = alignment.favourites[bases, 0]
    groups = np.where(alignment.affinity[favourites, bases] > 0, favourites, -1)
    present = max(float(excess.clip(0).sum()), 1e-30)
    candidates = []
    for group in np.unique(groups):
        own = bases[groups == group]
        own = own[np.argsort(-abs(bits[own]))]
        lacking, total = bits[own][excess[own] < 0].sum(), bits[own].sum()
        name = alignment.concepts[group].name if group >= 0 else UNNAMED
        absent = bool(group >= 0 and abs(lacking) > abs(total - lacking))
        reason = Reason(name, float(total), "concept", tuple(own.tolist()), absent)
        candidates.append((reason, excess[own].clip(0).sum() / present))
    return candidates
