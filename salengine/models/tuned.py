"""A model with the scales and calibration of a user's tuning file."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ..data.images import Stimulus
from ..errors import UserError
from ..files import protect_inputs
from ..progress import Progress
from .base import Prediction
from .blend import Blend
from .catalogue import load_model
from .maps import Map, Shape
from .running import predict
from .training_images import TrainingImages
from .tuning import PlainModel, Tuning


class Tuned(PlainModel):
    def __init__(self, path: Path):
        tuning = Tuning.load(path)
        if tuning.model.lower().endswith(".json"):
            raise UserError(f"{path} names another tuning file as its model.")
        self.name, self.calibration, self.base = path.stem, tuning.calibration, tuning.model
        self.trained_on = TrainingImages(tuning.training_images)
        self.parts = (Blend(self.name, tuning.scales) if tuning.scales else load_model(tuning.model),)
        self.by_name, self.paths = self.parts[0].by_name, [path, *self.parts[0].paths]
        protect_inputs(self)
        self.version = self.parts[0].version and f"{self.parts[0].version}/{self.calibration.as_json()}"

    def prepare(self, stimulus: Stimulus) -> list[Prediction]:
        return [predict(self.parts[0], stimulus)]

    def compute(self, prepared: Sequence[Sequence[Prediction]], progress: Progress) -> list[Prediction]:
        return [prediction for (prediction,) in prepared]

    def raw_map(self, values: Map, shape: Shape) -> Map:
        return self.parts[0].raw_map(values, shape)
