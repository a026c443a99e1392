"""Tests of differences and slopes with both viewers and images as random.

Each estimate is a weighted sum of trials. Its variance is that over viewers, as in a t-test of their means, plus that
over images, less the trials' own noise, which both contain. The degrees of freedom are Satterthwaite's. This is Clark's
quasi-F test, which in a balanced design is the test of the mixed model with all random slopes.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

Codes = NDArray[np.intp]
Values = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Layout:
    """Who saw what in which condition. The arrays have one entry a trial, and count from 0."""

    viewer: Codes
    image: Codes
    condition: Codes
    predictor: Values
    """The value of the continuous column, or NaN where conditions are compared."""

    def __getitem__(self, trials: NDArray) -> Layout:
        return Layout(self.viewer[trials], self.image[trials], self.condition[trials], self.predictor[trials])


@dataclass(frozen=True)
class Uncertainty:
    """The variance of an estimate, and its degrees of freedom."""

    variance: float
    df: float

    def t(self, estimate: float) -> float:
        return estimate / math.sqrt(self.variance)

    def p(self, estimate: float) -> float:
        """Two-sided."""
        return float(2 * stdtr(self.df, -abs(self.t(estimate))))

    def interval(self, estimate: float, alpha: float) -> list[float]:
        """It leaves out 0 exactly when `p` is below `alpha`."""
        margin = -float(stdtrit(self.df, alpha / 2)) * math.sqrt(self.variance)
        return [estimate - margin, estimate + margin]


@dataclass(frozen=True)
class Estimate:
    value: float
    over_viewers: Uncertainty | None
    """As in Welch's test, a paired t-test or a regression. None with too few viewers, or if they do not vary."""
    over_images: Uncertainty | None
    over_both: Uncertainty | None
    viewers: int
    images: int
    spread: float
    """The estimate over this is the standardised effect size."""
    effect_size_name: str
    """Cohen's "d", "dz" for differences within viewers, or Pearson's "r"."""


def viewer_means(layout: Layout, values: Values, conditions: int) -> Values:
    """(viewers, conditions) means over trials, and NaN where a viewer has none."""
    known = ~np.isnan(values)
    cells = layout.viewer[known] * conditions + layout.condition[known]
    return _means(cells, values[known], (layout.viewer.max() + 1) * conditions).reshape(-1, conditions)


def estimate_contrast(layout: Layout, values: Values, weights: Values) -> Estimate | None:
    """The weighted sum of the conditions' means over viewers, or None if one of those conditions has no value."""
    kept = ~np.isnan(values) & (weights[layout.condition] != 0)
    if not kept.any():
        return None
    layout, values = layout[kept], values[kept]
    means = viewer_means(layout, values, len(weights))
    # As in a paired test, a viewer who lacks one of the conditions that most others have is left out.
    conditions_seen = (~np.isnan(means)).sum(1)
    complete = conditions_seen >= np.median(conditions_seen[conditions_seen > 0])
    kept = complete[layout.viewer]
    layout, values = layout[kept], values[kept]
    present = ~np.isnan(means) & complete[:, None]
    sizes = present.sum(0)
    if (sizes[weights != 0] == 0).any():
        return None

    viewer_weights = present * weights / sizes.clip(1)
    means = np.where(present, means, 0)
    deviations = (means - means.sum(0) / sizes.clip(1)) * present
    value = float((viewer_weights * means).sum())
    groups = _patterns(present[complete])
    over_viewers = _uncertainty((viewer_weights * deviations).sum(1)[complete], groups)
    if sizes[weights != 0].min() < 2:
        over_viewers = None

    cell = layout.viewer, layout.condition
    cells = np.ravel_multi_index(cell, means.shape)
    trial_weights = viewer_weights[cell] / np.bincount(cells)[cells]
    over_images, over_both = _with_images(layout, trial_weights, values - means[cell], over_viewers)

    # Each viewer's score is their mean, or their difference between conditions.
    own_weights = (present * weights)[complete]
    scale = np.maximum(own_weights.clip(min=0).sum(1), -own_weights.clip(max=0).sum(1))
    scores = (own_weights * deviations[complete]).sum(1) / scale
    spread = math.sqrt((scores**2).sum() / max(len(scores) - len(set(groups)), 1))
    # In an interaction, two groups' differences are compared as any two groups' scores are.
    is_within = (own_weights.sum(1) == 0).all() and (len(set(groups)) == 1 or np.abs(weights).sum() == 2)
    images = len(np.unique(layout.image))
    return Estimate(
        value, over_viewers, over_images, over_both, len(scores), images, spread, "dz" if is_within else "d"
    )


def estimate_slope(layout: Layout, values: Values) -> Estimate | None:
    """The change of the values for one unit of the predictor, or None if that does not vary.

    A predictor that varies within viewers gives the mean of their own slopes. Otherwise this regresses their means.
    """
    kept = ~np.isnan(values + layout.predictor)
    layout, values = layout[kept], values[kept]
    if len(np.unique(layout.predictor)) < 2:
        return None
    varies = _group_sums(layout.viewer, _centred(layout.predictor, layout.viewer) ** 2) > 1e-12
    if varies.mean() > 0.5:
        return _slope_within_viewers(layout[varies], values[varies])
    return _slope_between_viewers(layout, values)


def _slope_between_viewers(layout: Layout, values: Values) -> Estimate | None:
    viewer = np.unique(layout.viewer, return_inverse=True)[1]
    predictors, means = _means(viewer, layout.predictor), _means(viewer, values)
    predictors -= predictors.mean()
    if not (squares := float((predictors**2).sum())):
        return None
    slope = float(predictors @ means) / squares
    residuals, df = means - means.mean() - slope * predictors, len(means) - 2
    variance = float((residuals**2).sum()) / squares / df if df > 0 else 0
    over_viewers = Uncertainty(variance, df) if variance > 1e-24 else None
    trial_weights = (predictors / squares / np.bincount(viewer))[viewer]
    over_images, over_both = _with_images(layout, trial_weights, values - means[viewer], over_viewers)
    spread, images = float(means.std() / predictors.std()), len(np.unique(layout.image))
    return Estimate(slope, over_viewers, over_images, over_both, len(means), images, spread, "r")


def _slope_within_viewers(layout: Layout, values: Values) -> Estimate:
    viewer = np.unique(layout.viewer, return_inverse=True)[1]
    predictors = _centred(layout.predictor, viewer)
    trial_weights = predictors / _group_sums(viewer, predictors**2)
    slopes = _sums(viewer, trial_weights * values)
    count = len(slopes)
    over_viewers = _uncertainty((slopes - slopes.mean()) / count, np.zeros(count, np.intp))
    residuals = _centred(values, viewer) - slopes[viewer] * predictors
    over_images, over_both = _with_images(layout, trial_weights / count, residuals, over_viewers)
    spread, images = float(slopes.std(ddof=1)) if count > 1 else 0, len(np.unique(layout.image))
    return Estimate(float(slopes.mean()), over_viewers, over_images, over_both, count, images, spread, "dz")


def _with_images(
    layout: Layout, weights: Values, residuals: Values, over_viewers: Uncertainty | None
) -> tuple[Uncertainty | None, Uncertainty | None]:
    """The uncertainty over images, and over both, from each trial's weight and what its viewer's fit leaves of it."""
    image = np.unique(layout.image, return_inverse=True)[1]
    shown = np.zeros((image.max() + 1, layout.condition.max() + 1), bool)
    shown[image, layout.condition] = True
    if (shown.sum(0) == 1).any():
        return None, None
    sets = _patterns(shown)
    if (np.abs(_centred(layout.predictor, image)) < 1e-9).all():
        over_images = _regression_over_images(_sums(image, weights), _means(image, residuals))
    else:
        over_images = _uncertainty(_sums(image, weights * residuals), sets)
    if over_viewers is None or over_images is None:
        return over_images, over_viewers

    noise = _without_image_effects(residuals, image * shown.shape[1] + layout.condition, layout.predictor)
    pairs, pair = np.unique(image * (layout.viewer.max() + 1) + layout.viewer, return_inverse=True)
    set_sizes = np.bincount(sets)[sets[pairs // (layout.viewer.max() + 1)]]
    shared = float((np.bincount(pair, weights * noise) ** 2 * set_sizes / (set_sizes - 1).clip(1)).sum())
    # Neither source of variance can be negative.
    if shared >= min(over_viewers.variance, over_images.variance):
        return over_images, max(over_viewers, over_images, key=lambda one: one.variance)
    parts = over_viewers, over_images, Uncertainty(-shared, over_viewers.df * over_images.df)
    return over_images, _satterthwaite(np.array([one.variance for one in parts]), np.array([one.df for one in parts]))


def _regression_over_images(weights: Values, residuals: Values) -> Uncertainty | None:
    """For a predictor that each image has one value of. The images at its ends would hide their own residuals."""
    df = len(weights) - 2
    variance = float((weights**2).sum() * (residuals**2).sum()) / df if df > 0 else 0
    return Uncertainty(variance, df) if variance > 1e-24 else None


def _without_image_effects(residuals: Values, block: Codes, predictor: Values) -> Values:
    """The trials' own noise: what each image's mean in each condition, and its slope, leave. It is unbiased in size."""
    counts = np.bincount(block)[block]
    predictor = _centred(np.nan_to_num(predictor), block)
    squares = _group_sums(block, predictor**2)
    has_slope = squares > 1e-12
    slopes = np.divide(_group_sums(block, predictor * residuals), squares, out=np.zeros(len(block)), where=has_slope)
    left = _centred(residuals, block) - slopes * predictor
    df = counts - 1 - has_slope
    return np.where(df > 0, left * np.sqrt(counts / df.clip(1)), residuals)


def _uncertainty(parts: Values, groups: Codes) -> Uncertainty | None:
    """From each unit's part in the estimate's error. Each group of units has a variance of its own, as for Welch."""
    sizes = np.bincount(groups)
    df = (sizes - 1).clip(1)
    variances = np.bincount(groups, parts**2) * sizes / df
    return _satterthwaite(variances, df) if len(parts) > 1 and variances.sum() > 1e-24 else None


def _satterthwaite(variances: Values, df: NDArray) -> Uncertainty:
    return Uncertainty(float(variances.sum()), float(variances.sum() ** 2 / (variances**2 / df).sum()))


def _patterns(present: NDArray[np.bool_]) -> Codes:
    """A number for each row of (units, conditions), the same for units that are in the same conditions."""
    return np.unique(present @ 2 ** np.arange(present.shape[1]), return_inverse=True)[1]


def _means(group: Codes, values: Values, length: int = 0) -> Values:
    counts = np.bincount(group, minlength=length)
    return np.divide(np.bincount(group, values, length), counts, out=np.full(len(counts), np.nan), where=counts > 0)


def _sums(group: Codes, values: Values) -> Values:
    return np.bincount(group, values).astype(float)


def _group_sums(group: Codes, values: Values) -> Values:
    """For each value, the sum over its group."""
    return _sums(group, values)[group]


def _centred(values: Values, group: Codes) -> Values:
    return values - _means(group, values)[group]
