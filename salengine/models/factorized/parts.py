"""A prediction taken apart, without torch: meaning, the named cues, and what is left unexplained."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from ..maps import Map
from .architecture import CUES
from .folder import Trained

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Parts:
    """The map S is `meaning()` + the cues + `unexplained` + a constant, and the log density is linear in S.

    Activations lie on the grid of the image's patches. Maps lie on the grid of S, which is `zoom` times as fine.
    """

    activations: Floats
    """(rows, columns, N), each in 0..1."""
    weights: Floats
    """(N,), the same on every image. They are 0 where the bases do not cause the map."""
    cues: Mapping[str, Map]
    unexplained: Map
    zoom: int

    def meaning(self, weights: NDArray | None = None) -> Map:
        """The bases' part of S, under the model's own (N,) weights or under others."""
        chosen = self.weights if weights is None else weights.astype(np.float32)
        return self.enlarged(self.activations @ chosen)

    def enlarged(self, values: Floats) -> Floats:
        """From (..., rows, columns) on the patches' grid to the grid of S."""
        return enlarge(values, self.zoom)

    def pooled(self, weights: Floats) -> Floats:
        """The transpose of `enlarged`: from weights on S to the weights on the patches that give the same sum."""
        down, across = (_bicubic_matrix(length, self.zoom) for length in self.activations.shape[:2])
        return down.T @ weights @ across


def take_apart(values: Map, features: NDArray, trained: Trained) -> Parts:
    """The parts of the map `values`, from the (rows, columns, channels) features that came with it."""
    architecture, active = trained.card.architecture, activations(features, trained)
    if architecture.post_hoc:
        return Parts(active, np.zeros_like(trained.weights), {}, values, architecture.zoom)
    if not architecture.prototypes:
        return Parts(active, trained.weights, {}, np.zeros_like(values), architecture.zoom)
    weighted = np.moveaxis(terms(features, trained) * trained.term_weights, -1, 0)
    *cues, unexplained = enlarge(weighted, architecture.zoom)
    return Parts(active, trained.weights, dict(zip(CUES, cues, strict=True)), unexplained, architecture.zoom)


def activations(features: NDArray, trained: Trained, chosen: NDArray | slice = slice(None)) -> Floats:
    """(..., N) activations of the `chosen` bases, from (..., channels) features. Without bases, the features."""
    if trained.bases is None:
        return features.astype(np.float32)
    content = features[..., : trained.bases.shape[1]]
    flat = content.reshape(-1, content.shape[-1]).astype(np.float32)
    if trained.card.architecture.prototypes:
        # Prototypes have a fixed length and patches a length of 1, so the exponential cannot overflow.
        values = flat @ trained.bases.T
        np.exp(values, out=values)
        values /= values.sum(1, keepdims=True)
        values = values[:, chosen]
    else:
        # Eq. 1, with the sigmoid as a tanh, which cannot overflow.
        values = flat @ (0.5 * trained.bases[chosen].T)
        np.tanh(values, out=values)
        values += 1
        values *= 0.5
    return values.reshape(*features.shape[:-1], -1)


def terms(features: NDArray, trained: Trained) -> Floats:
    """The features' last channels, one for each of `trained.term_weights`: the cues, then the unexplained part."""
    first = features.shape[-1] - len(trained.term_weights)
    return features[..., first:].astype(np.float32)


def enlarge(values: Floats, zoom: int) -> Floats:
    """(..., rows, columns) maps at `zoom` times their size, as the network enlarges them."""
    down, across = (_bicubic_matrix(length, zoom) for length in values.shape[-2:])
    return down @ values @ across.T


@lru_cache(maxsize=64)
def _bicubic_matrix(length: int, zoom: int) -> Floats:
    """(zoom x length, length). OpenCV's cubic kernel is torch's."""
    identity = np.eye(length, dtype=np.float32)
    return np.asarray(cv2.resize(identity, (length, zoom * length), interpolation=cv2.INTER_CUBIC))
