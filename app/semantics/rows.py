"""Semantic weights as rows of bars. A row's key is its kind and its name or number."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from salengine.figures.colours import CATEGORY_COLOURS
from salengine.figures.numbers import number

from ..widgets.bars import Bar, BarRow

if TYPE_CHECKING:
    from salengine.semantics.weights import Importance, SemanticWeights

CONCEPT, CATEGORY, BASIS, PHRASE = "concept", "category", "basis", "phrase"
Key = tuple[str, str]


def colour(category: str) -> str:
    return CATEGORY_COLOURS.get(category, CATEGORY_COLOURS["other"])


def basis_weight(value: float) -> str:
    """Their size depends on the architecture."""
    return number(value, 1 if abs(value) >= 1 else 3)


def in_words(importance: Importance) -> str:
    def told(measure: str, unit: str) -> str:
        interval = importance.interval(measure)
        bounds = f" (95% interval {number(interval[0], 2)} to {number(interval[1], 2)})" if interval else ""
        return f"{measure.capitalize()} {number(importance.value(measure), 2)}{unit}{bounds}."

    estimated = " Too few images show it, so these come from places that look like it." * importance.estimated
    return f"{told('weight', '')} {told('effect', ' bits')}{estimated}"


def importance_rows(kind: str, named: Mapping[str, Importance], measure: str) -> list[BarRow]:
    return [
        BarRow(
            f"{name} (estimated)" if one.estimated else name,
            (Bar(one.value(measure), colour(one.category), one.interval(measure)),),
            f"{name} ({one.category}). {in_words(one)}" + f" In {one.images:,} images." * (kind != CATEGORY),
            key=(kind, name),
        )
        for name, one in sorted(named.items(), key=lambda item: -item[1].value(measure))
    ]


def basis_rows(weights: SemanticWeights, bases: Iterable[int]) -> list[BarRow]:
    alignment, values = weights.alignment, weights.basis_weights
    return [
        BarRow(
            f"{basis}: {alignment.basis_name(basis)}",
            (Bar(float(values[basis]), colour(alignment.concepts[alignment.favourites[basis, 0]].category)),),
            text=basis_weight(values[basis]),
            key=(BASIS, str(basis)),
        )
        for basis in bases
    ]


def overlap_rows(weights: SemanticWeights, basis: int) -> list[BarRow]:
    """A basis's top five concepts, by IoU."""
    overlap, concepts = weights.alignment.overlap[:, basis], weights.alignment.concepts
    return [
        BarRow(
            concepts[p].name, (Bar(float(overlap[p]), colour(concepts[p].category)),), key=(CONCEPT, concepts[p].name)
        )
        for p in np.argsort(-overlap)[:5]
    ]
