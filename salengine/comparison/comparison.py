"""The result of a comparison, and its JSON."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from ..data.dataset import Dataset
from ..data.fingerprint import fingerprint
from ..errors import UserError
from ..evaluation.statistics import SIGNIFICANT
from ..files import refuse_newer
from ..models.catalogue import DEFAULT_MODEL
from ..results import Result
from ..words import counted, interval_text, some, text_table
from .conditions import MAX_CONDITIONS
from .question import Question
from .results import EFFECT, Condition, Difference, GroupMean, TimeCourse, TTest, measure_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

FORMAT = 2
AREAS, CONCEPTS, SCAN, MODELS = "areas", "concepts", "scan", "models"
_SHOWN = 15
_EARLIER_METHOD = (
    "This comparison was made by an earlier version{}. Its tests could take a tracker's offset for a preference, and "
    "it cannot tell whether the data have changed since. Compare again."
)


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """How groups, conditions or models differ in what draws their gaze."""

    by: str
    method: str
    """A few sentences fit for a paper."""
    unit: str | None
    """What the tests generalise over, such as "viewers and images", or None where the result is descriptive."""
    conditions: list[Condition]
    differences: list[Difference]
    """For every area or concept, measure and contrast, the clearest first."""
    category_differences: list[Difference] = field(default_factory=list)
    prediction: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """By the condition fitted to and then the one predicted: information gain on images that were held out."""
    notes: list[str] = field(default_factory=list)
    measured: str = SCAN
    """"areas", chosen "concepts", a "scan" of all concepts in the images, or "models"."""
    means: list[GroupMean] = field(default_factory=list)
    time_courses: list[TimeCourse] = field(default_factory=list)
    prediction_note: str = ""
    origin: list[str] = field(default_factory=list)
    """Sentences on the data and models behind it, since it can outlast the filter and the model."""
    question: Question | None = None
    """What was asked of the gaze, apart from the model. None for models, and for format 1."""
    command: str = ""
    """The whole command that repeats it, where one can."""
    fingerprint: str = ""
    """`data_fingerprint` of the data that it was made from."""

    def condition(self, name: str) -> Condition:
        return next(condition for condition in self.conditions if condition.name == name)

    def pairs(self) -> list[tuple[str, str]]:
        """`a` and `b` of each contrast, in the conditions' order."""
        place = {condition.name: number for number, condition in enumerate(self.conditions)}
        pairs = {(one.a, one.b): one.kind for one in self.differences}
        return sorted(pairs, key=lambda pair: (pairs[pair], *(place.get(name, 0) for name in pair), pair))

    def between(self, a: str, b: str, *, categories: bool = False) -> list[Difference]:
        differences = self.category_differences if categories else self.differences
        return [one for one in differences if (one.a, one.b) == (a, b)]

    def means_of(self, difference: Difference) -> list[GroupMean]:
        """The conditions' means of a difference's area or concept."""
        named = (one for one in self.means if one.concept == difference.concept)
        return [one for one in named if difference.measure in (EFFECT, one.measure)]

    def outdated(self, dataset: Dataset) -> bool:
        """Whether the images, the gaze, its groups or the compared areas have changed since."""
        return bool(self.fingerprint) and self.fingerprint != data_fingerprint(dataset, self.areas())

    def areas(self) -> list[str]:
        """The names of the areas of interest that were compared, if any."""
        return list(dict.fromkeys(one.concept for one in self.means)) if self.measured == AREAS else []

    def verdict(self) -> str:
        noun = "area" if self.measured == AREAS else "concept"
        tested = counted(len({one.concept for one in self.differences}), noun)
        if self.unit is None:
            return f"This comparison of {tested} is descriptive: nothing was tested."
        found = [one for one in self.differences if one.significant]
        names = list(dict.fromkeys(one.concept for one in found))
        verb = "change" if self.differences[0].is_slope else "differ"
        claim = f"{verb}s" if len(names) < 2 else verb
        if self.differences[0].is_slope:
            claim += f" with {self.by}"
        corrected = " and corrected for the number of tests" if len(self.differences) > 1 else ""
        listed = f": {some(names, 5)}" if names else ""
        count = f"{len(names) or 'None'} of {tested}"
        sentences = [f"{count} {claim} at p < {SIGNIFICANT}, tested over {self.unit}{corrected}{listed}."]
        for caution in dict.fromkeys(one.caution for one in found if one.caution):
            doubted = list(dict.fromkeys(one.concept for one in found if one.caution == caution))
            sentences.append(f"For {some(doubted, 3)}: {caution[0].lower()}{caution[1:]}")
        return " ".join(sentences)

    def summary(self) -> str:
        counts = ([one.name, one.viewers, one.images, one.fixations, one.gain] for one in self.conditions)
        tables = [text_table(["Condition", "Viewers", "Images", "Fixations", "Gain"], counts)]
        if self.measured in (AREAS, CONCEPTS):
            means = ([f"{m.concept}, {m.measure}", m.condition, m.n, m.mean, m.sd, m.chance] for m in self.means)
            tables.append(text_table(["Measure", "Condition", "n", "Mean", "SD", "Chance"], means))
        for a, b in self.pairs():
            for shown in (self.between(a, b, categories=True), self.between(a, b)):
                if shown := shown if self.measured == AREAS else shown[:_SHOWN]:
                    tables.append(_differences_text(shown))
        if self.prediction:
            rows = ([name, *row.values()] for name, row in self.prediction.items())
            tables.append(text_table(["Held-out IG: fitted to / on", *self.prediction], rows))
        cautions = dict.fromkeys(
            f"{one.concept}: {one.caution}" for one in self.differences if one.caution and not one.significant
        )
        closing = [self.prediction_note, *list(cautions)[:_SHOWN], *self.notes, self.verdict()]
        return "\n\n".join([*tables, "\n".join(filter(None, closing))])

    def to_frame(self) -> pd.DataFrame:
        """A row for each area or concept, measure and contrast, with the two conditions' n, mean and SD."""
        import pandas as pd

        return pd.DataFrame([self._row(one) for one in self.differences])

    def draw(self, width_mm: float) -> Figure:
        """The group means of areas or chosen concepts, and otherwise the clearest differences."""
        from .plots import differences_figure, means_figure

        if self.measured in (AREAS, CONCEPTS):
            return means_figure(self.conditions, self.means, width_mm)
        return differences_figure(self.conditions, self.differences, width_mm)

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Comparison:
        """Of any format, as the command prints it or as a study keeps it."""
        try:
            fields = dict(saved)
            if "comparison" in fields:
                # A study of format 1 kept the comparison's history beside it.
                fields = {
                    **fields["comparison"],
                    "origin": saved.get("origin", []),
                    "command": saved.get("command", ""),
                }
            refuse_newer("The comparison", version := fields.pop("format"), FORMAT)
            for name, kind in {"conditions": Condition, "means": GroupMean, "time_courses": TimeCourse}.items():
                fields[name] = [kind(**one) for one in fields.get(name, ())]
            for name in ("differences", "category_differences"):
                fields[name] = [_difference(one) for one in fields[name]]
            if fields.get("question"):
                fields["question"] = Question(**fields["question"])
            comparison = cls(**(_from_format_1(fields) if version == 1 else fields))
            comparison._check()
        except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError) as error:
            raise UserError("The comparison is incomplete. Make it again with `salengine compare --json`.") from error
        return comparison

    def _check(self) -> None:
        """A file that was edited or cut short should fail at once, and not halfway through a report."""
        if not (0 < len(self.conditions) <= MAX_CONDITIONS and self.differences):
            raise ValueError
        self.summary()
        " ".join([self.by, self.method, self.command, *self.origin, *(one.name for one in self.conditions)])
        numbers = [one.difference for one in (*self.differences, *self.category_differences)]
        for one in self.conditions:
            tables = one.effects, one.weights, one.category_effects, one.category_weights
            numbers += [one.gain or 0, *(one.gain_interval or ()), *(n for table in tables for n in table.values())]
        sum(numbers + [n for one in self.means for n in one.points])

    def _row(self, one: Difference) -> dict[str, object]:
        row: dict[str, object] = {
            name: getattr(one, name) for name in ("concept", "category", "measure", "kind", "a", "b", "difference")
        }
        row["low"], row["high"] = one.interval or (None, None)
        row |= {"p_adjusted": one.p_adjusted, **(asdict(one.test) if one.test else dict.fromkeys(["t", "df", "p"]))}
        row |= {"effect_size": one.effect_size, "effect_size_name": one.effect_size_name}
        row["effect_size_low"], row["effect_size_high"] = one.effect_size_interval or (None, None)
        for key in ("t", "df", "p"):
            row[f"{key}_over_viewers"] = getattr(one.test_over_viewers, key, None)
        means = {mean.condition: mean for mean in self.means_of(one)}
        for side, name in {"a": one.a, "b": one.b}.items():
            row |= {f"{key}_{side}": getattr(means.get(name), key, None) for key in ("n", "mean", "sd")}
        return row | {"viewers": one.viewers, "images": one.images, "caution": one.caution}


def data_fingerprint(dataset: Dataset, areas: Collection[str] = ()) -> str:
    """Of the images, the gaze and its labels, and of the areas that have these names."""
    shapes = sorted(
        json.dumps(a.to_json()) for s in dataset.stimuli for a in dataset.areas.get(s.name, ()) if a.name in areas
    )
    rule = asdict(dataset.area_rule) if areas else None
    return hashlib.sha256(json.dumps([fingerprint(dataset), shapes, rule]).encode()).hexdigest()


def _difference(saved: Mapping[str, Any]) -> Difference:
    tests = {name: TTest(**saved[name]) for name in ("test", "test_over_viewers") if saved.get(name)}
    return Difference(**{**saved, **tests})


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    models = [condition.model for condition in fields["conditions"]]
    which = ", with the default model that it had then" if DEFAULT_MODEL in models else ""
    if fields["conditions"][0].fixations is None:
        notes = [f"This comparison was made by an earlier version{which}."]
        return fields | {"measured": MODELS, "notes": [*fields.get("notes", ()), *notes]}
    warning = "That version counted images that the model had learned from as held out."
    return fields | {"notes": [*fields.get("notes", ()), _EARLIER_METHOD.format(which)], "prediction_note": warning}


def _differences_text(differences: list[Difference]) -> str:
    rows = []
    for one in differences:
        name = one.concept if one.measure == EFFECT else f"{one.concept}, {one.measure}"
        test = f"t({one.test.df:.1f}) = {one.test.t:.2f}" if one.test else None
        size = None if one.effect_size is None else f"{one.effect_size_name} = {one.effect_size:.2f}"
        decimals = 1 if measure_of(one.measure).unit == "ms" else 3
        rows.append([name, one.difference, interval_text(one.interval, decimals), test, size, one.p_adjusted])
    value = "Bits" if differences[0].measure == EFFECT else "Slope" if differences[0].is_slope else "Difference"
    return text_table([differences[0].contrast, value, "95% interval", "Test", "Effect size", "Adjusted p"], rows)
