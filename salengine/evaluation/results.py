"""What scoring gives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..models.base import Readout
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

    @property
    def held_out(self) -> list[str]:
        """The images behind the headline figures."""
        return [name for name in self.per_image if name not in self.trained_on]

    def means(self, images: Iterable[str] | None = None) -> Scores:
        """Means over `images`, or over the held-out ones."""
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

    def explained(self, model: str) -> float | None:
        """The model's information gain as a share of the gold standard's, on the same images. It can pass 1."""
        if self.gold is None:
            return None
        names = [name for name in self.models[model].held_out if name in self.gold.per_image]
        gain, ceiling = self.models[model].means(names)["ig"], _mean(self.gold.per_image[name] for name in names)
        return gain / ceiling if gain is not None and ceiling is not None and ceiling > 1e-3 else None

    def notes(self) -> list[str]:
        """Sentences on how the figures came about, and on what they leave out."""
        notes = [f"Information gain is measured against {self.baseline}."]
        if self.dataset.px_per_degree is None:
            notes.append(f"CC, KLD and SIM assume {self.dataset.blur_px:g} pixels per degree.")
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

    def as_json(self) -> dict[str, Any]:
        fixations = self.dataset.fixations
        return {
            "dataset": self.dataset.name,
            "split": self.split,
            "baseline": self.baseline,
            "blur_px": self.dataset.blur_px,
            "dropped": dict(self.dataset.dropped),
            "without_fixations": [stimulus.name for stimulus in self.stimuli if stimulus.name not in fixations],
            "gold": self.gold
            and {
                "ig": _mean(self.gold.per_image.values()),
                "bandwidth_px": self.gold.bandwidth_px,
                "centre_bias_share": self.gold.centre_bias_share,
                "per_image": {name: {"ig": gain} for name, gain in self.gold.per_image.items()},
            },
            "models": {
                model: {
                    **result.means(),
                    "images": len(result.held_out),
                    "explained": self.explained(model),
                    "calibration": result.calibration,
                    "trained_on": len(result.trained_on),
                    "failed": dict(result.failed),
                    "per_image": {
                        name: {
                            **result.per_image[name],
                            "fixations": len(fixations[name]),
                            "trained_on": name in result.trained_on,
                        }
                        for name in result.ranking()
                    },
                }
                for model, result in self.models.items()
            },
        }


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
