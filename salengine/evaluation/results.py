"""What scoring gives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..errors import UserError
from ..models.base import Model, Readout
from ..models.catalogue import FLOOR
from .centre_bias import Baseline
from .gold import GoldStandard
from .metrics import METRICS

Scores = Mapping[str, float | None]
"""By the keys of `METRICS`. None where a metric is undefined, such as sAUC for a lone image."""


@dataclass(frozen=True, eq=False)
class ModelResult:
    per_image: Mapping[str, Scores]
    """By image name. Images without fixations, and those in `failed`, have no entry."""
    readouts: Mapping[str, Readout]
    """What gave each image's density, for showing the very density that was scored."""
    calibration: str
    """How the readouts came about, as a phrase."""
    trained_on: frozenset[str]
    """Names of the scored images whose fixations the model has learned from."""
    failed: Mapping[str, str]
    """Why an image has no map."""
    raw: Mapping[str, Scores] = field(default_factory=dict)
    """Like `per_image`, for the uncalibrated map. Empty for a model that gives a density."""
    model: Model | None = None
    """None for scores that were read from a file."""
    key: str | None = None
    """Of all that these scores depend on, if a study can store them."""

    @property
    def held_out(self) -> list[str]:
        """The scored images that the model has not learned from."""
        return [name for name in self.per_image if name not in self.trained_on]

    def means(self, images: Iterable[str] | None = None) -> Scores:
        """Means over `images`, or over the held-out ones. To compare models, pass `Evaluation.shared()`."""
        rows = [self.per_image[name] for name in (self.held_out if images is None else images)]
        return {metric.key: _mean(row[metric.key] for row in rows) for metric in METRICS}

    def ranking(self) -> list[str]:
        """Image names from the highest information gain to the lowest."""
        return sorted(self.per_image, key=lambda name: -(self.per_image[name]["ig"] or 0))


@dataclass(frozen=True, eq=False)
class Evaluation:
    dataset: Dataset
    split: str | None
    stimuli: tuple[Stimulus, ...]
    """The images asked for, with or without fixations."""
    baseline: str
    """What information gain is measured against, as a phrase."""
    gold: GoldStandard | None
    models: Mapping[str, ModelResult]
    floor: ModelResult | None = None
    """The scores of the centre bias itself."""
    centre_bias: Baseline | None = None

    def result(self, model: str) -> ModelResult:
        """The centre bias has one whether it was asked for or not."""
        if model in self.models:
            return self.models[model]
        if model == FLOOR and self.floor:
            return self.floor
        raise UserError(f"{model!r} was not scored. These were: {', '.join(self.models)}.")

    def with_models(self, models: Mapping[str, ModelResult]) -> Evaluation:
        """The same data with these results, which must come from them."""
        return replace(self, models=dict(models))

    def shared(self, models: Iterable[str] | None = None) -> list[str]:
        """The images on which the models can be compared: each has a map for them, and none has learned from them."""
        first, *others = (self.result(model).held_out for model in (self.models if models is None else models))
        common = set(first).intersection(*others)
        return [name for name in first if name in common]

    def explained(self, model: str, images: Iterable[str] | None = None) -> float | None:
        """The model's information gain as a share of the gold standard's, on the same images. It can pass 1."""
        if self.gold is None:
            return None
        result = self.result(model)
        names = [name for name in (result.held_out if images is None else images) if name in self.gold.per_image]
        gain, ceiling = result.means(names)["ig"], _mean(self.gold.per_image[name] for name in names)
        return gain / ceiling if gain is not None and ceiling is not None and ceiling > 1e-3 else None

    def notes(self) -> list[str]:
        """Sentences on how the figures came about, and on what they leave out."""
        notes = [f"Information gain is measured against {self.baseline}."]
        if self.dataset.px_per_degree is None:
            notes.append(f"CC, KLD and SIM assume {self.dataset.blur_px:g} pixels per degree.")
        if self.gold is None:
            notes.append("There is no gold standard, which takes two named viewers of an image.")
        if empty := sum(stimulus.name not in self.dataset.fixations for stimulus in self.stimuli):
            notes.append(f"Images without fixations, left out of every mean: {empty}.")
        for model, result in self.models.items():
            notes.append(f"Calibration of {model}: {result.calibration}.")
            if result.trained_on:
                notes.append(
                    f"{model} was trained on {len(result.trained_on)} of these {len(result.per_image)} images; "
                    "they are left out of its means."
                )
            if result.failed:
                first = next(iter(result.failed.values()))
                notes.append(f"Images without a map from {model}: {len(result.failed)}. The first: {first}")
        return notes


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
