"""Comparing conditions by refitting one model's read-out and centre bias to each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ..data.regions.vocabulary import CATEGORIES
from ..errors import UserError
from ..models.factorized.model import FactorizedModel
from ..progress import Progress
from ..semantics.alignment import Alignment
from ..semantics.weights import category_means, concept_weights, with_categories
from .conditions import VIEWERS
from .design import PLACE, Design, Gaze
from .refit import LAPSES, Fit, Refitter
from .results import Comparison, Condition, Difference, clearest_first
from .statistics import PERMUTATIONS, Totals, adjusted_p, margins

MIN_FIXATIONS = 30
_FOLDS = 3


class Analysis:
    """Estimates come from each condition's own fit. Tests ask whether the shared read-out leaves anything over."""

    def __init__(
        self, design: Design, names: Sequence[str], alignment: Alignment, unit: str | None, progress: Progress
    ):
        self._design, self._names, self._alignment, self._progress = design, names, alignment, progress
        self._parts = [design.gaze[design.gaze.condition == number] for number in range(len(names))]
        for name, part in zip(names, self._parts, strict=True):
            if len(part) < MIN_FIXATIONS:
                raise UserError(f"{name} has {len(part)} fixations; a comparison needs at least {MIN_FIXATIONS}.")
        self._viewers = np.unique(design.gaze.viewer) if unit == VIEWERS else None
        self._few = min(len(np.unique(self._units(part))) for part in self._parts) < 2
        self._unit = None if self._few else unit
        self._ridge = 0.02 + 2 / min(len(np.unique(part.image)) for part in self._parts)

    def comparison(self, by: str, model: str, loaded: FactorizedModel) -> Comparison:
        shared = self.shared()
        conditions = self._conditions(shared, model, loaded.digest)
        differences: list[list[Difference]] = [[], []]
        residuals = None if self._few else self.residuals(shared)
        pairs = list(combinations(range(len(conditions)), 2))
        for first, second in pairs:
            a, b = conditions[first], conditions[second]
            for family, (names, categories) in enumerate(self._families()):
                ours, theirs = ((one.effects, one.category_effects)[family] for one in (a, b))
                widths = chances = [None] * len(names)
                if residuals:
                    both = residuals[first][family], residuals[second][family]
                    widths = margins(*both).tolist()
                    if self._unit:
                        chances = (adjusted_p(*both, self._progress) * len(pairs)).clip(max=1).tolist()
                for name, category, width, chance in zip(names, categories, widths, chances, strict=True):
                    gap = ours[name] - theirs[name]
                    differences[family].append(
                        Difference(name, category, a.name, b.name, gap, _around(gap, width), chance)
                    )
        by_concept, by_category = map(clearest_first, differences)
        return Comparison(
            by,
            self._method(loaded.trained.card.title),
            self._unit,
            conditions,
            by_concept,
            by_category,
            self._prediction(),
            self._notes(),
        )

    def shared(self) -> Refitter:
        """Fits around the read-out that suits all conditions together."""
        self._progress.update("Fitting the shared read-out")
        pooled = Refitter(self._design, self._design.anchor, self._ridge, self._progress).fit(self._design.gaze)
        return Refitter(self._design, pooled.weights, self._ridge, self._progress)

    def residuals(self, shared: Refitter) -> list[tuple[Totals, Totals]]:
        """For each condition, how far each unit pulls the concepts' and the categories' effects from the shared ones.

        Every fixation is scored by the same fit, so the units are exchangeable however few they are. What another
        strength, centre bias or share of lapses would do to a condition's scores is taken out.
        """
        gaze, pooled = self._design.gaze, shared.fit(self._design.gaze, departing=False)
        pulls = [
            pooled.scores[gaze.condition == number]
            - shared.expected_scores(pooled, part, shared.fit(part, departing=False))
            for number, part in enumerate(self._progress.track(self._parts, "Testing"))
        ]
        # Stray fixations move the mean scores along these very lines, however well or badly the model fits.
        strays = shared.stray_scores(pooled, gaze) - pooled.scores.mean(0)[:, None]
        steps = _to_departures(pooled.scores, strays, shared.departures, self._ridge)
        response = self._alignment.response @ self._design.directions @ shared.rotation[:, 1:] / math.log(2)
        concepts = steps @ response.T
        categories = category_means(self._alignment.concepts, concepts)[:, self._categories()]
        totals = (self._totals(pull, part) for pull, part in zip(pulls, self._parts, strict=True))
        return [(Totals(t.sums @ concepts, t.counts), Totals(t.sums @ categories, t.counts)) for t in totals]

    def _conditions(self, shared: Refitter, model: str, digest: str) -> list[Condition]:
        alignment, count, conditions = self._alignment, len(self._alignment.concepts), []
        plain = [shared.fit(part, departing=False, lapsing=False) for part in self._parts]
        mean = float(np.mean([fit.strength for fit in plain]))
        (concepts, _), (categories, _) = self._families()
        for name, part, simple in zip(self._progress.track(self._names, "Refitting"), self._parts, plain, strict=True):
            fit = shared.fit(part)
            weights = self._design.directions @ fit.weights * (shared.length / fit.strength)
            effects = alignment.response @ weights / math.log(2)
            table = with_categories(alignment.concepts, concept_weights(alignment.overlap, weights), effects)
            by_weight, by_effect = (dict(zip(concepts, row, strict=True)) for row in table[:, :count].tolist())
            by_category = [
                dict(zip(categories, row, strict=True)) for row in table[::-1, count + self._categories()].tolist()
            ]
            gain = simple.strength / mean
            conditions.append(
                Condition(
                    name,
                    model,
                    digest,
                    gain,
                    by_effect,
                    by_weight,
                    by_category[0],
                    by_category[1],
                    weights.round(6).tolist(),
                    None if self._few else _around(gain, self._strength_margin(simple, part) / mean),
                    len(part),
                    len(np.unique(part.image)),
                    None if self._viewers is None else len(np.unique(part.viewer)),
                )
            )
        return conditions

    def _strength_margin(self, fit: Fit, part: Gaze) -> float:
        pull = _apart(fit.scores[:, :1], fit.scores[:, -LAPSES - PLACE : -LAPSES])
        return float(margins(self._totals(pull / np.mean(pull**2), part))[0])

    def _prediction(self) -> dict[str, dict[str, float]]:
        refitter = Refitter(self._design, self._design.anchor, self._ridge, self._progress)
        # Each condition's images take turns, so that an image group is in every fold.
        fold_of = np.zeros(len(self._design.grid), int)
        for part in self._parts:
            images = np.unique(part.image)
            fold_of[images] = np.arange(len(images)) % _FOLDS
        if any(len(set(fold_of[part.image])) < _FOLDS for part in self._parts):
            return {}
        sums = np.zeros((len(self._parts),) * 2)
        for fold in self._progress.track(range(_FOLDS), "Predicting across conditions"):
            for row, part in zip(sums, self._parts, strict=True):
                fit = refitter.fit(part[fold_of[part.image] != fold])
                row += [refitter.information_gain(fit, one[fold_of[one.image] == fold]).sum() for one in self._parts]
        means = (sums / list(map(len, self._parts))).tolist()
        return {name: dict(zip(self._names, row, strict=True)) for name, row in zip(self._names, means, strict=True)}

    def _units(self, part: Gaze) -> NDArray[np.intp]:
        return part.image if self._viewers is None else self._viewers.searchsorted(part.viewer)

    def _totals(self, values: NDArray, part: Gaze) -> Totals:
        return Totals.of(values, self._units(part), len(self._design.grid if self._viewers is None else self._viewers))

    def _categories(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(CATEGORIES, [concept.category for concept in self._alignment.concepts]))

    def _families(self) -> list[tuple[list[str], list[str]]]:
        """The names of the concepts and of the categories, each with their categories."""
        concepts, categories = self._alignment.concepts, [CATEGORIES[place] for place in self._categories()]
        return [([one.name for one in concepts], [one.category for one in concepts]), (categories, categories)]

    def _method(self, model: str) -> str:
        tests = (
            f"Differences were tested by {PERMUTATIONS:,} permutations of {self._unit}, with the largest studentised "
            "score over all concepts as the reference, and a Bonferroni correction over pairs of conditions."
        )
        return (
            f"The bases of the model “{model}” were kept, and its read-out, its centre bias and a share of lapses were "
            f"refitted to each condition by penalised likelihood (ridge {self._ridge:.3f}). Each condition's overall "
            f"gain was taken out before its concepts' effects were compared. {tests if self._unit else ''}"
        ).strip()

    def _notes(self) -> list[str]:
        notes = list(self._design.notes)
        if self._few:
            notes.append(
                f"A condition has only one {'image' if self._viewers is None else 'viewer'}, so nothing is tested."
            )
        elif self._unit is None:
            notes.append(
                "The viewers cannot be identified, so no test over viewers is possible and the result is descriptive. "
                "Its intervals are over images, and say nothing about other people."
            )
        return notes


def _to_departures(scores: NDArray, strays: NDArray, departures: slice, ridge: float) -> NDArray:
    """(parameters, departures): generalised least squares from mean scores to departures, with the rest left free."""
    information = np.cov(scores.T)
    variances, axes = np.linalg.eigh(information)
    whiten = axes / np.sqrt(variances.clip(1e-6))
    wanted = whiten.T @ information[:, departures]
    others = whiten.T @ np.c_[np.delete(information[:, :-LAPSES], departures, 1), strays]
    wanted -= others @ np.linalg.lstsq(others, wanted)[0]
    return whiten @ wanted @ np.linalg.inv(wanted.T @ wanted + ridge * np.eye(wanted.shape[1]))


def _apart(values: NDArray, others: NDArray) -> NDArray:
    """What is left of each fixation's scores once the other parameters have taken up what they can."""
    centred = others - others.mean(0)
    return values - centred @ np.linalg.lstsq(centred, values)[0]


def _around(value: float, margin: float | None) -> list[float] | None:
    return None if margin is None else [value - margin, value + margin]
