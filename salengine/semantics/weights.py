"""How much each concept, category or typed phrase draws or repels gaze."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..data.regions import CATEGORIES, Skipped, Vocabulary
from ..errors import UserError
from ..models.base import Model
from ..progress import SILENT, Progress
from ..results import Result
from ..words import interval_text, text_table
from .alignment import MIN_IMAGES, Alignment, Concept, required_alignment, with_bases
from .lexicon import checked_phrase, shipped_lexicon
from .probe_places import Matches, ProbePlaces
from .weight_formulas import effect_column, paper_weight_column, scaled, shrunk, weight_column

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MEASURES = {
    "weight": "The sum of the bases' weights, each times how much more active that basis is inside the concept's "
    "regions than in the whole image, scaled to -1..1. A region's size does not enter it.",
    "effect": "The model's mean log density inside a concept's regions minus the image's mean, in bits and without the "
    "centre bias. One bit more means twice as many fixations for the same area.",
    "paper_weight": "Equation 5 of Chen et al., exactly: the weights of the bases that overlap a concept most, "
    "scaled to -1..1. It favours large regions, and is 0 for a concept that is among no basis's top five.",
}
_RESEMBLES = 0.005
"""A shipped concept that was not found is estimated from places where its presence is at least this."""
_SUMMARY_ROWS = 20
_DRAWN_ROWS = 30

Interval = tuple[float, float]


@dataclass(frozen=True)
class Importance:
    weight: float
    effect: float
    category: str
    images: int
    """Those that show it. For a category, those of its most frequent concept."""
    model_labelled: int
    weight_interval: Interval | None = None
    effect_interval: Interval | None = None
    """None after the read-out has changed, until the model is aligned again."""
    paper_weight: float = 0.0
    paper_weight_interval: Interval | None = None
    """Only an alignment of format 1 has it."""
    estimated: bool = False
    """Whether too few images show it, so that the figures are those of the places that look most like it."""

    def value(self, measure: str) -> float:
        return getattr(self, measure)

    def interval(self, measure: str) -> Interval | None:
        return getattr(self, f"{measure}_interval")


@dataclass(frozen=True, eq=False, repr=False)
class SemanticWeights(Result):
    """Concepts and categories, each from the highest effect down."""

    concepts: Mapping[str, Importance]
    categories: Mapping[str, Importance]
    alignment: Alignment
    basis_weights: NDArray[np.float32]
    up_to_date: bool
    """False if the model's weights have changed since it was aligned."""
    phrases: Mapping[str, Importance] = field(default_factory=dict)
    """Those that were asked for by name."""
    skipped: Skipped = field(default_factory=Skipped)
    """The images that were left out, if the model has just been aligned."""

    def of(self, phrase: str, progress: Progress = SILENT) -> Importance:
        """A concept's figures, else a category's, else those of any phrase."""
        name = Vocabulary.load().concept(checked_phrase(phrase))
        for table in (self.concepts, self.categories):
            if known := table.get(phrase) or table.get(name):
                return known
        if not (self.alignment.places and self.up_to_date):
            raise UserError(
                f"{phrase!r} is none of this model's concepts. To weigh any phrase, align the model again with the "
                "shipped concepts (salengine align --label concepts)."
            )
        [matches] = self.alignment.places.matches(shipped_lexicon().vector(phrase, progress)[None])
        return _from_matches(matches, "other", _shrunk_contrasts(self.alignment, self.basis_weights))

    def with_phrases(self, phrases: Sequence[str], progress: Progress = SILENT) -> SemanticWeights:
        return replace(self, phrases={phrase: self.of(phrase, progress) for phrase in phrases})

    def strongest(self, measure: str, count: int) -> dict[str, Importance]:
        """The measured concepts at both ends, as many at each as there are, from the highest value down."""
        measured = [name for name, one in self.concepts.items() if one.value(measure) and not one.estimated]
        ranked = sorted(measured, key=lambda name: -self.concepts[name].value(measure))
        half = count // 2
        chosen = ranked if len(ranked) <= count else ranked[: count - half] + ranked[len(ranked) - half :]
        return {name: self.concepts[name] for name in chosen}

    def notes(self) -> list[str]:
        notes = [f"Aligned on {self.alignment.images:,} images."]
        if self.skipped.total:
            notes.append(str(self.skipped))
        measured = self.alignment.concepts
        if labelled := sum(concept.model_labelled > 0 for concept in measured):
            notes.append(f"Regions of {labelled:,} of {len(measured):,} concepts are wholly or partly model-labelled.")
        if estimated := len(self.concepts) - len(measured):
            notes.append(f"{estimated:,} more are in too few images, and are estimated from places that resemble them.")
        if held := self.held_back:
            notes.append(
                f"{len(held):,} concepts are held back, being in too few images (at least {MIN_IMAGES} are needed)."
            )
        if not self.up_to_date:
            notes.append(
                "The weights have changed since the alignment, so there are no intervals until it is repeated."
            )
        return notes

    @property
    def held_back(self) -> dict[str, int]:
        """The concepts that have no figures, with the number of images that show each."""
        return {name: count for name, count in self.alignment.held_back.items() if name not in self.concepts}

    def as_json(self) -> dict[str, Any]:
        """Phrases that were asked for stand among the concepts."""
        return {
            "concepts": {name: asdict(value) for name, value in {**self.phrases, **self.concepts}.items()},
            "categories": {name: asdict(value) for name, value in self.categories.items()},
            "held_back": self.held_back,
            "images": self.alignment.images,
        }

    def summary(self, *, every_concept: bool = False) -> str:
        if self.phrases:
            return _importance_table("Phrase", self.phrases)
        few = len(self.concepts) <= _SUMMARY_ROWS
        shown = self.concepts if every_concept or few else self.strongest("weight", _SUMMARY_ROWS)
        title = "Concept" if shown is self.concepts else f"Concept ({len(shown)} of {len(self.concepts):,})"
        return f"{_importance_table(title, shown)}\n\n{_importance_table('Category', self.categories)}"

    def to_frame(self) -> pd.DataFrame:
        """A row for each phrase that was asked for, or else for each concept and category."""
        import pandas as pd

        tables = {"phrase": self.phrases} if self.phrases else {"concept": self.concepts, "category": self.categories}
        return pd.DataFrame(
            {"name": name, "kind": kind, **asdict(one)} for kind, rows in tables.items() for name, one in rows.items()
        )

    def draw(self, width_mm: float) -> Figure:
        from ..figures.bars import Bar, Row
        from ..figures.charts import Panel, bars
        from ..figures.colours import CATEGORY_COLOURS
        from ..figures.numbers import number

        def panel(axis: str, table: Mapping[str, Importance]) -> Panel:
            rows = [
                Row(name, [Bar(one.weight, CATEGORY_COLOURS[one.category], one.weight_interval)], number(one.weight, 2))
                for name, one in sorted(table.items(), key=lambda item: -item[1].weight)
            ]
            return Panel(axis, rows)

        concepts = panel("Weight of the concept", self.phrases or self.strongest("weight", _DRAWN_ROWS))
        return bars([concepts, panel("Weight of the category", self.categories)], (), width_mm)


def _importance_table(title: str, rows: Mapping[str, Importance]) -> str:
    header = [title, "Weight", "95% interval", "Effect (bits)", "95% interval", "Eq. 5", "Images", "Category"]
    lines = [
        [
            f"{name} (estimated)" if one.estimated else name,
            *(one.weight, interval_text(one.weight_interval), one.effect, interval_text(one.effect_interval)),
            *(one.paper_weight, one.images, one.category),
        ]
        for name, one in sorted(rows.items(), key=lambda item: -item[1].weight)
    ]
    return text_table(header, lines)


def semantic_weights(model: Model) -> SemanticWeights:
    alignment, (model, _) = required_alignment(model), with_bases(model)
    concepts, weights = alignment.concepts, model.trained.weights
    up_to_date = alignment.weights_digest == model.digest
    contrasts = alignment.response @ weights
    effects = contrasts * (model.trained.priors[0].gain / math.log(2)) + alignment.other_effect
    columns = {
        "weight": weight_column(concepts, contrasts),
        "effect": effect_column(concepts, effects),
        "paper_weight": paper_weight_column(concepts, alignment.overlap, weights),
    }
    intervals = alignment.intervals if up_to_date else {}

    def importance(row: int, concept: Concept) -> Importance:
        figures: dict[str, Any] = {measure: float(column[row]) for measure, column in columns.items()}
        figures |= {f"{measure}_interval": tuple(ends[row].tolist()) for measure, ends in intervals.items()}
        return Importance(
            category=concept.category, images=concept.images, model_labelled=concept.model_labelled, **figures
        )

    named = {concept.name: importance(row, concept) for row, concept in enumerate(concepts)}
    if alignment.places and up_to_date:
        named = _estimates(alignment, alignment.places, _shrunk_contrasts(alignment, weights)) | named
    categories = {
        name: importance(row, max(members, key=lambda concept: concept.images))
        for row, name in enumerate(CATEGORIES, len(concepts))
        if (members := [concept for concept in concepts if concept.category == name])
    }
    return SemanticWeights(_by_effect(named), _by_effect(categories), alignment, weights, up_to_date)


def _by_effect(rows: Mapping[str, Importance]) -> dict[str, Importance]:
    return dict(sorted(rows.items(), key=lambda item: -item[1].effect))


def _shrunk_contrasts(alignment: Alignment, weights: NDArray) -> NDArray:
    """The concepts' weights before scaling, whose ends set the scale for phrases too."""
    return shrunk(alignment.response @ weights, np.array([concept.images for concept in alignment.concepts]))


def _estimates(alignment: Alignment, places: ProbePlaces, reference: NDArray) -> dict[str, Importance]:
    """For the shipped concepts that were found in too few images, but that some places resemble."""
    lexicon, estimates = shipped_lexicon(), {}
    for name, matches in _matches_of_missing(alignment, places).items():
        if matches.closeness >= _RESEMBLES:
            estimate = _from_matches(matches, lexicon.categories[lexicon.index[name]], reference)
            images = alignment.held_back.get(name, 0)
            estimates[name] = replace(estimate, images=images, model_labelled=images, estimated=True)
    return estimates


@lru_cache(maxsize=4)
def _matches_of_missing(alignment: Alignment, places: ProbePlaces) -> dict[str, Matches]:
    lexicon = shipped_lexicon()
    missing = {name: row for name, row in lexicon.index.items() if name not in alignment.index}
    return dict(zip(missing, places.matches(lexicon.vectors[list(missing.values())]), strict=True))


def _from_matches(matches: Matches, category: str, reference: NDArray) -> Importance:
    count = len(matches.effects)
    weight, *weight_ends = scaled(shrunk(_mean_and_interval(matches.contrasts), count), reference).tolist()
    effect, *effect_ends = _mean_and_interval(matches.effects).tolist()
    intervals = (weight_ends[0], weight_ends[1]), (effect_ends[0], effect_ends[1])
    found = matches.found
    return Importance(weight, effect, category, found, found, *intervals, estimated=found < MIN_IMAGES)


def _mean_and_interval(values: NDArray) -> NDArray:
    """The mean over images, and the ends of its 95% t interval."""
    from scipy.special import stdtrit

    half = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / math.sqrt(len(values))
    return values.mean() + np.array([0, -half, half])
