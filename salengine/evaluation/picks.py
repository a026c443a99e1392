"""Choosing the images that are worth a look. All are held out for the models in question."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .results import Evaluation

_THIRD = 1 / 3


def scores_of(evaluation: Evaluation, model: str, images: Sequence[str], metric: str = "ig") -> NDArray:
    per_image = evaluation.result(model).per_image
    return np.array([per_image[name][metric] for name in images], float)


def best(evaluation: Evaluation, model: str, count: int, beside: Sequence[str] = ()) -> list[str]:
    """From the highest information gain down, among the images that are held out for the models `beside` too."""
    images = evaluation.shared([model, *beside])
    return _highest(images, scores_of(evaluation, model, images), count)


def worst(evaluation: Evaluation, model: str, count: int, beside: Sequence[str] = ()) -> list[str]:
    images = evaluation.shared([model, *beside])
    return _highest(images, -scores_of(evaluation, model, images), count)


def most_different(evaluation: Evaluation, a: str, b: str, count: int) -> list[str]:
    """Where a leads b by the most bits. Only images where it does lead."""
    images = evaluation.shared([a, b])
    lead = scores_of(evaluation, a, images) - scores_of(evaluation, b, images)
    return _highest(images, lead, min(count, int((lead > 0).sum())))


def at_random(evaluation: Evaluation, models: Sequence[str], count: int, seed: int = 0) -> list[str]:
    images = evaluation.shared(models)
    return random.Random(seed).sample(images, min(count, len(images)))


@dataclass(frozen=True)
class Outcome:
    image: str
    nss: float
    """The mean over the models."""
    agreement: float | None
    """The gold standard's NSS: how well the other viewers predict each one. None for a lone viewer."""
    viewers_agree: bool | None
    """Whether that is above the lowest third of the images'."""

    @property
    def cause(self) -> str:
        """What a failure on this image points to."""
        if self.viewers_agree is None:
            return "agreement unknown"
        return "the models miss what viewers agree on" if self.viewers_agree else "viewers disagree"


@dataclass(frozen=True)
class Outcomes:
    successes: tuple[Outcome, ...]
    failures: tuple[Outcome, ...]
    """Each with the clearest case first."""
    images: int

    def conclusion(self) -> str:
        text = f"Images: {self.images:,}. Common successes: {len(self.successes):,}; failures: {len(self.failures):,}."
        if known := [one.viewers_agree for one in self.failures if one.viewers_agree is not None]:
            text += f" Viewers disagree on {known.count(False):,} of the failures, and agree on {sum(known):,}."
        return text


def outcomes(evaluation: Evaluation, models: Sequence[str]) -> Outcomes:
    """Images in the top third by NSS for every model, and in the bottom third for every one (Chen et al., 4.6)."""
    images = evaluation.shared(models)
    nss = np.array([scores_of(evaluation, model, images, "nss") for model in models])
    places = (nss.argsort(1).argsort(1) + 0.5) / max(len(images), 1)
    agreement = evaluation.gold.nss if evaluation.gold else {}
    known = [agreement[name] for name in images if name in agreement]
    low = np.quantile(known, _THIRD) if known else 0

    def listed(margin: NDArray) -> tuple[Outcome, ...]:
        chosen = [index for index in np.argsort(-margin, kind="stable") if margin[index] > 0]
        pairs = ((index, agreement.get(images[index])) for index in chosen)
        return tuple(
            Outcome(images[index], float(nss[:, index].mean()), agreed, None if agreed is None else bool(agreed > low))
            for index, agreed in pairs
        )

    return Outcomes(listed(places.min(0) - (1 - _THIRD)), listed(_THIRD - places.max(0)), len(images))


def _highest(images: Sequence[str], values: NDArray, count: int) -> list[str]:
    return [images[index] for index in np.argsort(-values, kind="stable")[:count]]
