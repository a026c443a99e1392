"""From a value for each trial to group means, and to differences that are corrected for their number."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from ..evaluation.statistics import SIGNIFICANT
from .conditions import SLOPE, Contrast
from .random_effects import Estimate, Layout, Uncertainty, Values, estimate_contrast, estimate_slope, viewer_means
from .results import Difference, GroupMean, TTest, clearest_first
from .trials import BOTH, VIEWERS, Trials


@dataclass(frozen=True, eq=False)
class Outcome:
    """One measure of one area or concept."""

    name: str
    category: str
    measure: str
    values: Values
    """(trials,) with NaN where there is none."""
    other_values: Values | None = None
    """The same measure taken in another way. A difference must then hold for both."""
    weight: float = 1.0
    """Its part, beside the others', of the 5% chance of a false finding."""


def estimate(layout: Layout, values: Values, contrast: Contrast) -> Estimate | None:
    return (
        estimate_slope(layout, values)
        if contrast.kind == SLOPE
        else estimate_contrast(layout, values, contrast.weights)
    )


def compare_outcomes(trials: Trials, outcomes: Sequence[Outcome], contrasts: Sequence[Contrast]) -> list[Difference]:
    """Every contrast of every outcome, clearest first, with a weighted Bonferroni correction over them all.

    Unlike Holm's, that correction has intervals which always agree with its p values.
    """
    estimated = []
    for outcome in outcomes:
        versions = [values for values in (outcome.values, outcome.other_values) if values is not None]
        for contrast in contrasts:
            estimates = [one for values in versions if (one := estimate(trials.layout, values, contrast))]
            if len(estimates) == len(versions):
                estimated.append((outcome, contrast, estimates))
    total_weight, unit = sum(outcome.weight for outcome, _, _ in estimated), trials.unit
    return clearest_first([_difference(*one, unit, total_weight / one[0].weight) for one in estimated])


def group_means(
    trials: Trials, conditions: Sequence[str], name: str, measure: str, values: Values, chance: Values | None = None
) -> list[GroupMean]:
    layout = trials.layout
    if len(trials.viewers) < 2:
        layout = replace(layout, viewer=layout.image)
    means, predictors, chances = (
        viewer_means(layout, np.where(np.isnan(values), np.nan, column), len(conditions))
        for column in (values, layout.predictor, np.nan if chance is None else chance)
    )
    found = []
    for number, condition in enumerate(conditions):
        known = ~np.isnan(means[:, number])
        if not np.isnan(layout.predictor).all():
            known &= ~np.isnan(predictors[:, number])
        if not len(points := means[known, number]):
            continue
        mean, sd = float(points.mean()), float(points.std(ddof=1)) if len(points) > 1 else None
        interval = None if sd is None else [mean + side * float(margin_of_mean(sd, len(points))) for side in (-1, 1)]
        own_predictors, by_chance = predictors[known, number], float(chances[known, number].mean())
        found.append(
            GroupMean(
                name,
                measure,
                condition,
                len(points),
                mean,
                sd,
                interval,
                points.tolist(),
                predictors=own_predictors[~np.isnan(own_predictors)].tolist(),
                chance=None if np.isnan(by_chance) else by_chance,
            )
        )
    return found


def margin_of_mean(sd: NDArray | float, count: NDArray | int) -> NDArray:
    """Half the width of the 95% interval of a mean of this many values."""
    return stdtrit(count - 1, 1 - SIGNIFICANT / 2) * sd / np.sqrt(count)


def _difference(
    outcome: Outcome, contrast: Contrast, estimates: Sequence[Estimate], unit: str | None, correction: float
) -> Difference:
    first = estimates[0]
    difference = Difference(
        outcome.name,
        outcome.category,
        contrast.a,
        contrast.b,
        first.value,
        measure=outcome.measure,
        kind=contrast.kind,
        viewers=first.viewers if unit in (BOTH, VIEWERS) else None,
        images=first.images,
    )
    known = [(one.value, uncertainty) for one in estimates if (uncertainty := _uncertainty(one, unit))]
    if len(known) < len(estimates):
        return replace(difference, caution="There are too few values, or they do not vary, so nothing was tested.")
    alpha = SIGNIFICANT / correction if unit else SIGNIFICANT
    ends = [end for value, uncertainty in known for end in uncertainty.interval(value, alpha)]
    difference = replace(difference, interval=[min(ends), max(ends)])
    if unit is None:
        return difference

    weakest = max((_t_test(*one) for one in known), key=lambda test: test.p)
    agree = len({value > 0 for value, _ in known}) == 1
    difference = replace(difference, test=weakest, p_adjusted=min(weakest.p * correction, 1.0) if agree else 1.0)
    if first.over_viewers is None or not first.spread:
        return difference
    sizes = np.array([first.value, min(ends), max(ends)]) / first.spread
    size, *interval = (sizes.clip(-1, 1) if first.effect_size_name == "r" else sizes).tolist()
    return replace(
        difference,
        test_over_viewers=_t_test(first.value, first.over_viewers),
        effect_size=size,
        effect_size_name=first.effect_size_name,
        effect_size_interval=interval,
        caution="It rests on one image, so it says nothing of others." if unit == BOTH and not first.over_both else "",
    )


def _uncertainty(estimate: Estimate, unit: str | None) -> Uncertainty | None:
    return estimate.over_both or estimate.over_viewers if unit in (BOTH, VIEWERS) else estimate.over_images


def _t_test(value: float, uncertainty: Uncertainty) -> TTest:
    return TTest(uncertainty.t(value), uncertainty.df, uncertainty.p(value))
