"""Models side by side, on the images that all of them can fairly be scored on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ..models.catalogue import FLOOR
from ..words import counted
from .metrics import METRICS
from .results import Evaluation, Scores
from .statistics import Estimate, estimates, holm, sign_flip_p

GOLD = "gold standard"
_KEYS = tuple(metric.key for metric in METRICS)

Estimates = Mapping[str, Estimate | None]
"""By the keys of `METRICS`."""


@dataclass(frozen=True)
class Standing:
    model: str
    images: int
    scores: Estimates
    raw: Estimates | None = None
    """Of the uncalibrated map, for a model that needed calibrating."""
    explained: float | None = None


@dataclass(frozen=True)
class Leaderboard:
    rows: tuple[Standing, ...]
    """The evaluation's models, from the highest information gain down."""
    floor: Standing | None
    ceiling: Standing | None
    images: tuple[str, ...]
    """Behind every row. Empty if the models share none; each row is then over that model's own."""
    note: str
    """A sentence on which images those are, if they are not all."""

    def listed(self) -> list[Standing]:
        """The ceiling, the models and the floor."""
        return [row for row in (self.ceiling, *self.rows, None if self.floor in self.rows else self.floor) if row]


@dataclass(frozen=True)
class Difference:
    """Model a minus model b."""

    estimate: Estimate
    p: float
    p_adjusted: float
    """By Holm's method, over the pairs that were compared together."""


@dataclass(frozen=True)
class PairedTest:
    a: str
    b: str
    images: int
    """Those that are held out for both."""
    wins: int
    losses: int
    """On how many of them a has the higher information gain, and the lower."""
    differences: Mapping[str, Difference | None]
    """By the keys of `METRICS`."""

    def reversed(self) -> PairedTest:
        differences = {key: one and replace(one, estimate=-one.estimate) for key, one in self.differences.items()}
        return PairedTest(self.b, self.a, self.images, self.losses, self.wins, differences)


def leaderboard(evaluation: Evaluation) -> Leaderboard:
    # A model that has learned from every image gets no figures, and must not take the others' away.
    scorable = [model for model, result in evaluation.models.items() if result.held_out]
    shared = evaluation.shared(scorable) if scorable else []

    def row(model: str) -> Standing:
        result = evaluation.result(model)
        images = shared if shared and result.held_out else result.held_out
        found = estimates(np.hstack([_table(result.per_image, images), _table(result.raw, images)]))
        scores, raw = (dict(zip(_KEYS, part, strict=True)) for part in (found[: len(_KEYS)], found[len(_KEYS) :]))
        return Standing(model, len(images), scores, raw if result.raw else None, evaluation.explained(model, images))

    rows = sorted(map(row, evaluation.models), key=lambda row: -gain.mean if (gain := row.scores["ig"]) else np.inf)
    floor = ceiling = None
    if evaluation.floor and shared:
        floor = next((one for one in rows if one.model == FLOOR), None) or row(FLOOR)
    if (gold := evaluation.gold) and (agreed := [name for name in shared if name in gold.per_image]):
        found = estimates(_table({name: gold.scores(name) for name in agreed}, agreed))
        ceiling = Standing(GOLD, len(agreed), dict(zip(_KEYS, found, strict=True)))
    note = ""
    if len(scorable) > 1 and not shared:
        note = "These models share no held-out image, so each mean is over its own and they cannot be compared."
    elif any(len(evaluation.models[model].held_out) > len(shared) for model in scorable):
        images = counted(len(shared), "image")
        note = f"Means are over the {images} that every model has a map for and none was trained on."
    return Leaderboard(tuple(rows), floor, ceiling, tuple(shared), note)


def paired_tests(evaluation: Evaluation, pairs: Sequence[tuple[str, str]] | None = None) -> list[PairedTest]:
    """Paired intervals and tests for some pairs of models, or for all. Each pair is taken on its own shared images."""
    pairs = list(combinations(evaluation.models, 2) if pairs is None else pairs)
    by_images: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for pair in pairs:
        by_images.setdefault(tuple(evaluation.shared(pair)), []).append(pair)
    counts: dict[tuple[str, str], tuple[int, int, int]] = {}
    tests: dict[str, dict[tuple[str, str], tuple[Estimate, float]]] = {key: {} for key in _KEYS}
    for images, group in by_images.items():
        tables = {model: _table(evaluation.result(model).per_image, images) for pair in group for model in pair}
        differences = np.hstack([tables[a] - tables[b] for a, b in group])
        columns = ((pair, key) for pair in group for key in _KEYS)
        for (pair, key), found, p in zip(columns, estimates(differences), sign_flip_p(differences), strict=True):
            if found:
                tests[key][pair] = found, p
        for pair, lead in zip(group, differences[:, :: len(_KEYS)].T, strict=True):
            counts[pair] = len(images), int((lead > 0).sum()), int((lead < 0).sum())
    results = {
        (pair, key): Difference(*test, adjusted)
        for key, family in tests.items()
        for (pair, test), adjusted in zip(family.items(), holm([p for _, p in family.values()]), strict=True)
    }
    return [PairedTest(*pair, *counts[pair], {key: results.get((pair, key)) for key in _KEYS}) for pair in pairs]


def _table(scores: Mapping[str, Scores], images: Sequence[str]) -> NDArray:
    """(images, metrics), with NaN for what is missing."""
    rows = (scores.get(name, {}) for name in images)
    return np.array([[row.get(key) for key in _KEYS] for row in rows], float).reshape(-1, len(_KEYS))
