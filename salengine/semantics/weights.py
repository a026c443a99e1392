"""How much each concept and category draws or repels gaze."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.regions.vocabulary import CATEGORIES
from ..models.base import Model
from .alignment import MIN_IMAGES, TOP, Alignment, Concept, required_alignment, with_bases

MEASURES = {
    "effect": "The model's mean log density inside a concept's regions minus the image's mean, in bits and without the "
    "centre bias. One bit more means twice as many fixations for the same area.",
    "weight": "The semantic weight of Chen et al.: the weights of the bases that overlap a concept most, scaled to "
    "-1..1. It favours large regions, and is 0 for a concept that is among no basis's top five.",
}

Interval = tuple[float, float]


@dataclass(frozen=True)
class Importance:
    weight: float
    effect: float
    category: str
    images: int
    """For a category, those of its most frequent concept."""
    model_labelled: int
    weight_interval: Interval | None
    effect_interval: Interval | None
    """None after the read-out has changed, until the model is aligned again."""

    def value(self, measure: str) -> float:
        return getattr(self, measure)

    def interval(self, measure: str) -> Interval | None:
        return getattr(self, f"{measure}_interval")


@dataclass(frozen=True, eq=False)
class SemanticWeights:
    """Concepts and categories, each from the highest effect down."""

    concepts: Mapping[str, Importance]
    categories: Mapping[str, Importance]
    alignment: Alignment
    basis_weights: NDArray[np.float32]

    def strongest(self, measure: str, count: int) -> dict[str, Importance]:
        """The concepts at both ends, as many at each as there are, from the highest value down."""
        ranked = sorted((n for n, c in self.concepts.items() if c.value(measure)), key=self._falling(measure))
        half = count // 2
        chosen = ranked if len(ranked) <= count else ranked[: count - half] + ranked[len(ranked) - half :]
        return {name: self.concepts[name] for name in chosen}

    def notes(self) -> list[str]:
        notes = [f"Aligned on {self.alignment.images:,} images."]
        if labelled := sum(concept.model_labelled > 0 for concept in self.concepts.values()):
            notes.append(
                f"Regions of {labelled} of the {len(self.concepts)} concepts are wholly or partly model-labelled."
            )
        if held := self.alignment.held_back:
            notes.append(
                f"{len(held):,} concepts are held back, being in too few images (at least {MIN_IMAGES} are needed)."
            )
        if next(iter(self.concepts.values())).effect_interval is None:
            notes.append(
                "The read-out has changed since the alignment, so there are no intervals until it is repeated."
            )
        return notes

    def as_json(self) -> dict[str, Any]:
        return {
            "concepts": {name: asdict(value) for name, value in self.concepts.items()},
            "categories": {name: asdict(value) for name, value in self.categories.items()},
            "held_back": dict(self.alignment.held_back),
            "images": self.alignment.images,
        }

    def _falling(self, measure: str) -> Any:
        return lambda name: -self.concepts[name].value(measure)


def semantic_weights(model: Model) -> SemanticWeights:
    alignment, (model, _) = required_alignment(model), with_bases(model)
    concepts, weights = alignment.concepts, model.trained.weights
    effects = alignment.response @ weights * (model.trained.priors[0].gain / math.log(2))
    table = with_categories(concepts, concept_weights(alignment.overlap, weights), effects)

    def importance(row: int, concept: Concept) -> Importance:
        current = alignment.weights_digest == model.digest
        low_high = [(low, high) if current else None for low, high in alignment.intervals[:, row].tolist()]
        weight, effect = table[:, row].tolist()
        return Importance(weight, effect, concept.category, concept.images, concept.model_labelled, *low_high)

    categories = {
        name: importance(row, max(members, key=lambda concept: concept.images))
        for row, name in enumerate(CATEGORIES, len(concepts))
        if (members := [concept for concept in concepts if concept.category == name])
    }
    named = {concept.name: importance(row, concept) for row, concept in enumerate(concepts)}
    by_effect = (dict(sorted(rows.items(), key=lambda item: -item[1].effect)) for rows in (named, categories))
    return SemanticWeights(next(by_effect), next(by_effect), alignment, weights)


def best_overlaps(overlap: NDArray) -> NDArray[np.intp]:
    """(up to 5, N) concepts that each basis overlaps most, in no order."""
    kept = min(TOP, len(overlap))
    return np.argpartition(overlap, -kept, axis=0)[-kept:]


def concept_weights(overlap: NDArray, weights: NDArray) -> NDArray:
    """Eq. 5, from (P, N) mean IoU and the bases' (N,) weights."""
    best = best_overlaps(overlap)
    return _scaled(np.bincount(best.ravel(), (np.take_along_axis(overlap, best, 0) * weights).ravel(), len(overlap)))


def category_means(concepts: Sequence[Concept], values: NDArray) -> NDArray:
    """From (..., P) to (..., categories), leaving out NaN. A category with no value gets NaN."""
    member = np.array([[concept.category == name for name in CATEGORIES] for concept in concepts], float)
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(values) @ member / (np.isfinite(values) @ member)


def with_categories(concepts: Sequence[Concept], weights: NDArray, effects: NDArray) -> NDArray:
    """(2, P + categories). A category's weight is the mean of its concepts that have one, scaled as they are."""
    matched = np.nan_to_num(category_means(concepts, np.where(weights == 0, np.nan, weights)))
    return np.array([np.r_[weights, _scaled(matched)], np.r_[effects, category_means(concepts, effects)]])


def _scaled(values: NDArray) -> NDArray:
    """Positive values over the highest, and negative ones over the size of the lowest."""
    return values / np.where(values > 0, values.max(), -values.min()).clip(1e-30)
