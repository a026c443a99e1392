"""Differences in how much concepts are looked at, for their size."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .conditions import Conditions
from .noise import Shares
from .random_effects import Layout, Values, viewer_means
from .results import EFFECT, Difference, GroupMean
from .testing import Outcome, compare_outcomes, group_means
from .trials import Trials

FAVOURED = {"face": 0.2, "text": 0.2, "eye": 0.1, "mouth": 0.1}
"""These are asked about most. In a scan, each gets this part of the 5% chance of a false finding."""
MIN_IMAGES = 3
MIN_LOOKS = 2
"""Fixations on a concept for each viewer, on average. A test on fewer would not keep its promised error rate."""
_FLOOR = 0.1
"""This part of the pooled share, or of the surface if that is larger, is added to each condition's share. One that
never looks then has a finite effect."""


@dataclass(frozen=True)
class ConceptTests:
    differences: list[Difference]
    means: list[GroupMean]
    effects: list[dict[str, float]]
    """For each condition, by concept."""


def is_testable(trials: Trials, shares: Shares, name: str) -> bool:
    """Whether it is in enough images, and gets enough looks."""
    values = shares.recorded[:, shares.names.index(name)]
    images = len(np.unique(trials.layout.image[~np.isnan(values)]))
    looks = float(np.nansum(values * trials.fixations))
    return images >= min(MIN_IMAGES, len(trials.images)) and looks >= MIN_LOOKS * max(len(trials.viewers), 5)


def compare_concepts(
    conditions: Conditions, trials: Trials, shares: Shares, categories: Mapping[str, str], *, scan: bool
) -> ConceptTests:
    """For the concepts in `categories`. A difference must hold both as recorded and with noise made equal."""
    names, outcomes, means = list(conditions.parts), [], []
    effects: list[dict[str, float]] = [{} for _ in names]
    weights = _weights(list(categories)) if scan else {}
    for concept, category in categories.items():
        column = shares.names.index(concept)
        adjusted, recorded, surface = (
            part[:, column].astype(float) for part in (shares.adjusted, shares.recorded, shares.surface)
        )
        in_bits, by_condition = _effects(trials.layout, adjusted, surface, len(names))
        as_recorded, _ = _effects(trials.layout, recorded, surface, len(names))
        outcomes.append(Outcome(concept, category, EFFECT, in_bits, as_recorded, weights.get(concept, 1)))
        means += group_means(trials, names, concept, "fixation_share", adjusted, surface)
        for own, effect in zip(effects, by_condition.tolist(), strict=True):
            if not math.isnan(effect):
                own[concept] = effect
    return ConceptTests(compare_outcomes(trials, outcomes, conditions.contrasts()), means, effects)


def _weights(concepts: Sequence[str]) -> dict[str, float]:
    """Of the favoured concepts, where each of the others weighs 1."""
    favoured = {name: part for name, part in FAVOURED.items() if name in concepts}
    total = (len(concepts) - len(favoured)) / (1 - sum(favoured.values()))
    return {name: max(1, part * total) for name, part in favoured.items()}


def _condition_means(layout: Layout, values: Values, conditions: int) -> Values:
    """Over viewers, and NaN for a condition without values."""
    means = viewer_means(layout, values, conditions)
    counts = (~np.isnan(means)).sum(0)
    return np.nansum(means, 0) / np.where(counts > 0, counts, np.nan)


def _effects(layout: Layout, share: Values, surface: Values, conditions: int) -> tuple[Values, Values]:
    """Each trial's part in its condition's effect, by the delta method, and the conditions' effects. All in bits.

    On this scale, a preference that changes every image's share by one factor is the same on every image.
    """
    surface = np.where(np.isnan(share), np.nan, surface.clip(1e-5))
    mean_share, mean_surface = (_condition_means(layout, values, conditions) for values in (share, surface))
    pooled = max(float(np.nanmean(mean_share / mean_surface)), 1e-2)
    floor = _FLOOR * max(pooled, 1)
    floored = mean_share.clip(0) + floor * mean_surface
    effects = np.log2(floored / mean_surface * pooled / (pooled + floor))
    own = layout.condition
    relative = (share - mean_share[own]) / floored[own] - (surface / mean_surface[own] - 1)
    return effects[own] + relative / math.log(2), effects
