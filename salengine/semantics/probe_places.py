"""A compact record of the probe set's places, from which any phrase gets a weight without the images."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..models import maps
from ..models.maps import Map
from .lexicon import LOGIT_SCALE, Floats, best_logits, phrase_presence, shipped_lexicon

GROUPS = 16
"""Each image's places are recorded as this many groups of like meaning."""
_AXES = 256
_FEWEST_IMAGES = 5
"""A phrase that is found in fewer images is measured on its best matches in this many."""


def group_places(meaning: Floats, basis_map: Map, bits: Map) -> Floats:
    """One image's (groups, 768 + 3) rows: the mean vector, the share of the area, and the mean of each map.

    Each group forms around the place that is least like those chosen before, so a small odd thing gets its own.
    """
    vectors = meaning.reshape(-1, meaning.shape[-1])
    likeness = [vectors @ vectors[np.argmax(vectors @ vectors.mean(0))]]
    for _ in range(GROUPS - 1):
        likeness.append(vectors @ vectors[np.max(likeness, 0).argmin()])
    groups = np.argmax(likeness, 0)
    members = (groups == np.unique(groups)[:, None]).astype(np.float32)
    averaging = members / members.sum(1, keepdims=True)
    means = averaging @ vectors
    values = [averaging @ maps.resize(one - one.mean(), meaning.shape[:2]).ravel() for one in (basis_map, bits)]
    return np.column_stack([means / np.linalg.norm(means, axis=1, keepdims=True), members.mean(1), *values])


@dataclass(frozen=True, eq=False)
class Matches:
    """A phrase's regions in the images where it fits best."""

    found: int
    """In how many of these images it is really present."""
    closeness: float
    """Its lowest presence among them."""
    contrasts: Floats
    """(images,) the bases' weighted sum inside the regions, less the image's mean."""
    effects: Floats
    """(images,) in bits."""


@dataclass(frozen=True, eq=False)
class ProbePlaces:
    """For R groups of places, in the order of their images."""

    codes: NDArray[np.int8]
    """(R, axes). A group's vector is `codes @ axes + mean`."""
    axes: Floats
    mean: Floats
    images: NDArray[np.int32]
    """(R,) the number of each group's image."""
    values: Floats
    """(R, 4): the best concept's logit, and the last three columns of `group_places`."""

    @classmethod
    def compress(cls, by_image: Sequence[Floats]) -> ProbePlaces:
        """From each image's rows of `group_places`."""
        rows = np.concatenate(by_image)
        images = np.repeat(np.arange(len(by_image)), [len(groups) for groups in by_image])
        vectors, mean = rows[:, :-3], rows[:, :-3].mean(0)
        centred = vectors - mean
        axes = np.linalg.eigh(centred.T @ centred)[1][:, -_AXES:].T
        projected = centred @ axes.T
        steps = (abs(projected).max(0) / 127).clip(1e-9)
        codes, axes = np.round(projected / steps).astype(np.int8), axes * steps[:, None]
        lexicon = shipped_lexicon()
        best = best_logits(lexicon.logits(codes @ axes + mean, lexicon.vectors))
        return cls(codes, axes, mean, images.astype(np.int32), np.column_stack([best, rows[:, -3:]]))

    def matches(self, phrases: Floats) -> list[Matches]:
        """For (n, 768) vectors of phrases."""
        logits = (LOGIT_SCALE * phrases @ self.axes.T) @ self._codes + shipped_lexicon().logits(self.mean, phrases)[
            :, None
        ]
        return [self._match(presence) for presence in phrase_presence(logits - self.values[:, 0])]

    def _match(self, presence: Floats) -> Matches:
        best = np.maximum.reduceat(presence, self._starts)
        found = int((best >= 0.5).sum())
        boundary = min(0.5, np.sort(best)[-min(_FEWEST_IMAGES, len(best))])
        chosen = np.flatnonzero(presence >= boundary)
        area, contrast, effect = self.values[chosen, 1:].T
        _, image = np.unique(self.images[chosen], return_inverse=True)
        contrasts, effects = (np.bincount(image, area * one) / np.bincount(image, area) for one in (contrast, effect))
        return Matches(found, float(boundary), contrasts.astype(np.float32), effects.astype(np.float32))

    @cached_property
    def _codes(self) -> Floats:
        return self.codes.T.astype(np.float32)

    @cached_property
    def _starts(self) -> NDArray[np.intp]:
        return np.unique(self.images, return_index=True)[1]
