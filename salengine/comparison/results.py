"""What a comparison gives, as plain data that JSON holds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from ..errors import UserError
from ..evaluation.statistics import SIGNIFICANT
from ..files import refuse_newer

FORMAT = 1


@dataclass(frozen=True)
class Condition:
    name: str
    model: str
    """What `load_model` takes for the model whose bases `basis_weights` are for."""
    model_digest: str
    """The SHA-256 of that model's weights."""
    gain: float
    """How strongly gaze follows the map that all conditions share, where 1 is their mean."""
    effects: Mapping[str, float]
    """By concept, in bits, on the common scale: with the gain taken out."""
    weights: Mapping[str, float]
    category_effects: Mapping[str, float]
    category_weights: Mapping[str, float]
    basis_weights: list[float] = field(repr=False)
    """On the common scale."""
    gain_interval: list[float] | None = None
    fixations: int | None = None
    images: int | None = None
    viewers: int | None = None


@dataclass(frozen=True)
class Difference:
    concept: str
    category: str
    a: str
    b: str
    difference: float
    """In effect, `a` minus `b`."""
    interval: list[float] | None = None
    p_adjusted: float | None = None

    @property
    def significant(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted < SIGNIFICANT

    @property
    def clarity(self) -> float:
        """The difference over its margin, where it has one."""
        return abs(self.difference) / (max(self.interval[1] - self.difference, 1e-12) if self.interval else 1)


@dataclass(frozen=True)
class Comparison:
    by: str
    method: str
    """A few sentences fit for a paper."""
    unit: str | None
    """What the tests shuffled, or None where the result is descriptive."""
    conditions: list[Condition]
    differences: list[Difference]
    """For every concept and pair of conditions, the clearest first."""
    category_differences: list[Difference]
    prediction: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """By the condition fitted to and then the one predicted: information gain on held-out images."""
    notes: list[str] = field(default_factory=list)
    origin: list[str] = field(default_factory=list)
    """Sentences on the data and models behind it, since it can outlast the filter and the model."""
    command: str = ""
    """The `salengine compare` that repeats it, where one can."""

    def condition(self, name: str) -> Condition:
        return next(condition for condition in self.conditions if condition.name == name)

    def pairs(self) -> list[tuple[str, str]]:
        names = [condition.name for condition in self.conditions]
        return [(a, b) for place, a in enumerate(names) for b in names[place + 1 :]]

    def between(self, a: str, b: str, *, categories: bool = False) -> list[Difference]:
        differences = self.category_differences if categories else self.differences
        return [one for one in differences if (one.a, one.b) == (a, b)]

    def verdict(self) -> str:
        tested = len({one.concept for one in self.differences})
        if self.unit is None:
            return f"This comparison of {tested} concepts is descriptive: nothing was tested."
        found = len({one.concept for one in self.differences if one.significant})
        return (
            f"{found or 'None'} of {tested} concepts differ{'s' * (found < 2)} at p < {SIGNIFICANT}, "
            f"tested over {self.unit} and corrected for their number."
        )

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Comparison:
        try:
            fields = dict(saved)
            refuse_newer("The comparison", fields.pop("format"), FORMAT)
            kinds = {"conditions": Condition, "differences": Difference, "category_differences": Difference}
            fields.update({name: [kind(**one) for one in fields[name]] for name, kind in kinds.items()})
            return cls(**fields)
        except (KeyError, TypeError, ValueError) as error:
            raise UserError("This is not a comparison as `salengine compare --json` writes it.") from error


def clearest_first(differences: list[Difference]) -> list[Difference]:
    return sorted(differences, key=lambda one: (one.p_adjusted or 1, -one.clarity))
