"""What a comparison gives, as plain data that JSON holds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..data.trial_measures import MEASURES, Measure
from ..evaluation.statistics import SIGNIFICANT
from .conditions import DIFFERENCE, SLOPE

EFFECT = "effect"
"""The measure of concepts: log2 of their share of fixations over their share of the image, in bits."""


@dataclass(frozen=True)
class Condition:
    """A group, a condition, a time window, a data set or a model."""

    name: str
    model: str = ""
    """What `load_model` takes for the model that was used."""
    model_digest: str = ""
    """The SHA-256 of that model's weights."""
    gain: float | None = None
    """How closely gaze follows the model's map, where 1 is the conditions' mean. Noisy gaze has a low gain."""
    effects: Mapping[str, float] = field(default_factory=dict)
    """By concept, in bits, with the conditions' noise or gain made equal."""
    weights: Mapping[str, float] = field(default_factory=dict)
    """Semantic weights by concept, where the condition is a model."""
    category_effects: Mapping[str, float] = field(default_factory=dict)
    category_weights: Mapping[str, float] = field(default_factory=dict)
    basis_weights: list[float] = field(default_factory=list, repr=False)
    """Of a model's bases, with its gain taken out."""
    gain_interval: list[float] | None = None
    fixations: int | None = None
    images: int | None = None
    viewers: int | None = None


@dataclass(frozen=True)
class TTest:
    t: float
    df: float
    p: float
    """Two-sided, and not corrected for the number of tests."""


@dataclass(frozen=True)
class Difference:
    """One contrast, for one measure of one area or concept."""

    concept: str
    """The name of the area, the concept or the category."""
    category: str
    a: str
    b: str
    difference: float
    """`a` minus `b`. For a slope, the change for one unit of the column `a`, and `b` is empty."""
    interval: list[float] | None = None
    """95%, corrected as `p_adjusted` is, so it leaves out 0 exactly when that is below 0.05."""
    p_adjusted: float | None = None
    measure: str = EFFECT
    """`EFFECT`, or a key of `data.trial_measures.MEASURES`."""
    kind: str = DIFFERENCE
    """"difference", "interaction" or "slope"."""
    test: TTest | None = None
    """The test behind `p_adjusted`."""
    test_over_viewers: TTest | None = None
    """Welch's test, the paired t-test or the regression on the viewers' means. It says nothing of other images."""
    effect_size: float | None = None
    effect_size_name: str = ""
    """Cohen's "d", "dz" for differences within viewers, or Pearson's "r"."""
    effect_size_interval: list[float] | None = None
    """`interval` on the scale of the effect size."""
    viewers: int | None = None
    images: int | None = None
    caution: str = ""
    """A sentence that must go with the result, if it needs one."""

    @property
    def significant(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted < SIGNIFICANT

    @property
    def contrast(self) -> str:
        return contrast_name(self.a, self.b)

    @property
    def is_slope(self) -> bool:
        return self.kind == SLOPE

    @property
    def clarity(self) -> float:
        """The difference over its margin, where it has one."""
        return abs(self.difference) / (max((self.interval[1] - self.interval[0]) / 2, 1e-12) if self.interval else 1)


@dataclass(frozen=True)
class GroupMean:
    """One measure of one area or concept in one condition, over the viewers' own means."""

    concept: str
    measure: str
    """A key of `MEASURES`. For a concept it is the share of fixations, with noise made equal."""
    condition: str
    n: int
    mean: float
    sd: float | None
    interval: list[float] | None
    """95%, over viewers."""
    points: list[float]
    """Each viewer's mean; or each image's, where viewers cannot be identified."""
    predictors: list[float] = field(default_factory=list)
    """For a continuous column, its value at each point."""
    chance: float | None = None
    """What fixations at random would give an area of this size."""


@dataclass(frozen=True)
class TimeCourse:
    """The share of the time in which one condition's gaze rests on an area, as a mean over viewers."""

    area: str
    condition: str
    times_ms: list[float]
    """The middles of the bins, from the image's onset."""
    shares: list[float]
    margins: list[float]
    """Half the width of each bin's 95% interval over viewers. They describe, and test nothing."""


def contrast_name(a: str, b: str) -> str:
    return f"{a} minus {b}" if b else f"slope on {a}"


def clearest_first(differences: Sequence[Difference]) -> list[Difference]:
    return sorted(differences, key=lambda one: (1 if one.p_adjusted is None else one.p_adjusted, -one.clarity))


def measure_of(key: str) -> Measure:
    return Measure("Effect", "bits", "") if key == EFFECT else MEASURES[key]


def display_scale(key: str) -> tuple[float, str, int]:
    """How a measure is shown: the factor on its values, its unit, and its number of decimals."""
    unit = measure_of(key).unit
    return {"share": (100.0, "%", 1), "ms": (1.0, "ms", 0)}.get(unit, (1.0, unit, 2))


def axis_title(key: str) -> str:
    unit = display_scale(key)[1]
    return f"{measure_of(key).title} ({unit})" if unit else measure_of(key).title
