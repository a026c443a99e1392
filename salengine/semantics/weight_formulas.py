"""From the tables of an alignment to the weights of concepts and categories."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..data.regions.vocabulary import CATEGORIES
from .alignment import TOP, Concept

_PRIOR_IMAGES = 2
"""A weight counts as if this many further images had shown none, so that luck puts no rare concept at an end."""


def shrunk(contrasts: NDArray, images: NDArray | int) -> NDArray:
    return contrasts * images / (images + _PRIOR_IMAGES)


def scaled(values: NDArray, reference: NDArray | None = None) -> NDArray:
    """Positive values over the reference's highest, and negative ones over the size of its lowest, within -1..1."""
    reference = values if reference is None else reference
    ends = np.where(values > 0, np.nanmax(reference, -1, keepdims=True), -np.nanmin(reference, -1, keepdims=True))
    return (values / ends.clip(1e-30)).clip(-1, 1)


def paper_weights(overlap: NDArray, weights: NDArray) -> NDArray:
    """Eq. 5 of Chen et al., from (P, N) mean IoU and the bases' (N,) weights."""
    kept = min(TOP, len(overlap))
    best = np.argpartition(overlap, -kept, axis=0)[-kept:]
    terms = np.take_along_axis(overlap, best, 0) * weights
    return scaled(np.bincount(best.ravel(), terms.ravel(), len(overlap)))


def category_means(concepts: Sequence[Concept], values: NDArray, counts: NDArray | float = 1.0) -> NDArray:
    """From (..., P) to (..., categories), with each concept counted `counts` times and NaN left out.

    A category with no value gets NaN.
    """
    member = np.array([concept.category for concept in concepts])[:, None] == np.array(CATEGORIES)
    with np.errstate(invalid="ignore"):
        return (np.nan_to_num(values) * counts) @ member / ((np.isfinite(values) * counts) @ member)


def weight_column(concepts: Sequence[Concept], contrasts: NDArray) -> NDArray:
    """The (..., P + categories) weights. `contrasts` is (..., P): the responses times the bases' weights.

    In its category, a concept counts once for each image that it is in.
    """
    images = np.array([concept.images for concept in concepts], float)
    categories = category_means(concepts, contrasts, images)
    return np.concatenate([scaled(shrunk(contrasts, images)), scaled(categories)], -1)


def effect_column(concepts: Sequence[Concept], effects: NDArray) -> NDArray:
    """The (..., P) effects, followed by the plain mean of each category's."""
    return np.concatenate([effects, category_means(concepts, effects)], -1)


def paper_weight_column(concepts: Sequence[Concept], overlap: NDArray, weights: NDArray) -> NDArray:
    """Eq. 5, followed by the mean of each category's concepts that have a weight, scaled as they are."""
    values = paper_weights(overlap, weights)
    categories = np.nan_to_num(category_means(concepts, np.where(values == 0, np.nan, values)))
    return np.concatenate([values, scaled(categories)])
