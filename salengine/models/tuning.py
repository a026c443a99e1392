"""The few numbers that a model with a plain map takes from gaze: the scales of its cues, and its calibration."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..data.dataset import Dataset
from ..errors import UserError
from ..files import read_json, refuse_newer, write_json
from ..settings import resource
from .base import Model, Readout
from .calibration import Calibration

_FORMAT, _VERSION = "saliency-studio tuning", 1


@dataclass(frozen=True)
class Tuning:
    model: str
    scales: Mapping[str, float]
    """By cue; empty for a model that is no blend."""
    calibration: Calibration
    training_images: tuple[str, ...] = ()
    """The fingerprints of the images whose fixations it was fitted to."""

    @classmethod
    def load(cls, path: Path, origin: str = "") -> Tuning:
        fields = read_json(path)
        if not isinstance(fields, dict) or fields.get("format") != _FORMAT:
            raise UserError(f"{path} is not a tuning file. `salengine tune` writes those.")
        try:
            refuse_newer(path, fields["version"], _VERSION)
            scales = {cue: float(scale) for cue, scale in fields["scales"].items()}
            if not all(0 <= scale < math.inf for scale in scales.values()):
                raise ValueError("a scale must be 0 or more")
            calibration = Calibration.from_json(fields["calibration"], origin or f"the one in {path.name}")
            images = tuple(map(str, fields.get("training_images", ())))
            return cls(str(fields["model"]), scales, calibration, images)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise UserError(f"{path} is damaged ({type(error).__name__}: {error}).") from error

    @classmethod
    def shipped(cls, model: str) -> Tuning:
        return cls.load(shipped_path(model), "the shipped one")

    def save(self, path: Path) -> None:
        fields = {"model": self.model, "scales": dict(self.scales), "calibration": self.calibration.as_json()}
        images = {"training_images": self.training_images} if self.training_images else {}
        write_json(path, {"format": _FORMAT, "version": _VERSION, **fields, **images})


def shipped_path(model: str) -> Path:
    return resource("calibrations") / f"{model}.json"


class PlainModel(Model):
    """A model whose map only ranks places, so that it takes a calibration to become a density."""

    needs_calibration = True
    calibration: Calibration | None = None
    """None until one has been fitted for it."""

    def readout(self, dataset: Dataset | None = None, centre_bias: str | None = None) -> Readout:
        return self.calibration or replace(Tuning.shipped("deeprare").calibration, origin="DeepRARE's shipped one")
