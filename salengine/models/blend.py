"""Models that add up cues, each times a scale: rarity in a network's layers, a face feature, detected boxes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter

import cv2
import numpy as np

from ..data.images import Stimulus
from ..errors import UserError
from ..progress import Progress
from ..settings import Settings
from .base import Model, Prediction
from .calibration import Calibration
from .catalogue import RARITY
from .detectors.box_maps import BoxMaps, landmark_map
from .maps import Map, Shape, unit_range
from .rarity.backbones import DINOV2, TimmRarity
from .rarity.deeprare import OUTPUT, VggRarity, face_map
from .running import predict
from .tuning import PlainModel, Tuning


@dataclass(frozen=True)
class Cue:
    title: str
    part: str
    read: Callable[[Prediction], Map] = attrgetter("map")


CUES = {
    "vgg16": Cue("VGG16 rarity", "vgg16"),
    "face-feature": Cue("Face feature", "vgg16", face_map),
    "vgg16-root": Cue("VGG16 rarity, square root", "vgg16", lambda prediction: np.sqrt(prediction.map)),
    "dinov2": Cue("DINOv2 rarity", DINOV2.backbone.removeprefix("timm/")),
    "landmarks": Cue("Eyes, noses and mouths", "faces", landmark_map),
    "faces": Cue("Detected faces", "faces"),
    "text": Cue("Detected text", "text"),
}
"""Any other name is that of a timm backbone."""
_PARTS: Mapping[str, Callable[[], Model]] = {
    "vgg16": VggRarity,
    "faces": lambda: BoxMaps("faces", OUTPUT),
    "text": lambda: BoxMaps("text", OUTPUT),
}


class Blend(PlainModel):
    """Only its parts are cached, so that other scales cost no further pass through a network."""

    def __init__(self, name: str, scales: Mapping[str, float], calibration: Calibration | None = None):
        self.name, self.scales, self.calibration = name, dict(scales), calibration
        self._cues = [CUES.get(cue) or Cue(f"{cue} rarity", cue) for cue in scales]
        self._part_names = list(dict.fromkeys(cue.part for cue in self._cues))
        self.parts = tuple(_part(name, Settings.load()) for name in self._part_names)

    @property
    def version(self) -> str:  # type: ignore[override]
        return f"blend/1/{self.scales}/{[part.version for part in self.parts]}"

    @classmethod
    def shipped(cls, name: str) -> Blend:
        tuning = Tuning.shipped(name)
        return cls(name, tuning.scales, tuning.calibration)

    @classmethod
    def of_backbones(cls, name: str) -> Blend:
        """From "rarity:a+b", in equal parts."""
        cues = [cue.strip().removeprefix("timm/") for cue in name.removeprefix(RARITY).split("+")]
        if not all(cues):
            raise UserError(f"{name!r} lacks a backbone's name. An example is {RARITY}resnet50.a1_in1k.")
        return cls(name, dict.fromkeys(cues, 1.0))

    def prepare(self, stimulus: Stimulus) -> list[Prediction]:
        return [predict(part, stimulus) for part in self.parts]

    def compute(self, prepared: Sequence[Sequence[Prediction]], progress: Progress) -> list[Prediction]:
        return [self._blend(predictions) for predictions in prepared]

    def cue_maps(self, predictions: Sequence[Prediction]) -> list[Map]:
        """In the order of `scales` and before them, from the predictions of `parts`."""
        return [cue.read(predictions[self._part_names.index(cue.part)]) for cue in self._cues]

    def raw_map(self, values: Map, shape: Shape) -> Map:
        # Bicubic, as DeepRARE is published. Between boxes it would ring, and break the ties of an empty map.
        how = cv2.INTER_LINEAR if all(isinstance(part, BoxMaps) for part in self.parts) else cv2.INTER_CUBIC
        return unit_range(np.asarray(cv2.resize(values, shape[::-1], interpolation=how)))

    def _blend(self, predictions: Sequence[Prediction]) -> Prediction:
        scaled = [
            values * scale for values, scale in zip(self.cue_maps(predictions), self.scales.values(), strict=True)
        ]
        layers = {name: layer for prediction in predictions for name, layer in prediction.layers.items()}
        if len(scaled) > 1:
            # One scale for all, so that a cue with little say looks faint.
            peak = max(values.max() for values in scaled) or 1
            layers |= {cue.title: values / peak for cue, values in zip(self._cues, scaled, strict=True)}
        found = [prediction.boxes for prediction in predictions if prediction.boxes is not None]
        return Prediction(unit_range(sum(scaled[1:], scaled[0])), layers, boxes=sum(found, ()) if found else None)


@lru_cache(maxsize=8)
def _part(name: str, _settings: Settings) -> Model:
    """One instance holds the loaded network for all blends, for as long as the settings stay."""
    return _PARTS[name]() if name in _PARTS else TimmRarity(name)
