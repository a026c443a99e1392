"""DeepRARE (Mancas, Kong and Gosselin 2020): rarity in VGG16's layers, fused block by block."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ...data.images import Rgb, Stimulus, load_image
from ...files import read_json
from ...progress import Progress
from ...settings import resource
from ..base import Lazy, Prediction
from ..maps import Map, unit_range
from ..onnx_graphs import graph_precision
from ..tuning import PlainModel

if TYPE_CHECKING:
    from .vgg import FloatVgg, Rarity
    from .vgg_torch import TorchVgg

LEVELS = tuple(f"Level {number}" for number in range(1, 6))
_INPUT = (224, 224)
OUTPUT = (240, 240)


def _load_network(progress: Progress) -> FloatVgg | TorchVgg:
    from .vgg import FloatVgg, IntegerVgg, read_layers

    if precision := graph_precision():
        return (IntegerVgg if precision == "int8" else FloatVgg)(read_layers(progress))
    from ..device import choose_hardware
    from .vgg_torch import TorchVgg

    return TorchVgg(read_layers(progress), choose_hardware())


class VggRarity(PlainModel):
    """The one pass through VGG16 that all variants of DeepRARE share.

    Its map is the sum of the five levels, in 0..5, and its features are the channels of conv5_1 that respond to faces.
    """

    name = "vgg16"

    def __init__(self) -> None:
        self.face_channels = read_json(resource("calibrations") / "face-feature.json")["channels"]
        self.version = f"vgg16/2/{self.face_channels}"
        self.network = Lazy(_load_network)

    def prepare(self, stimulus: Stimulus) -> Rgb:
        return network_input(load_image(stimulus.path))

    def batch_size(self, progress: Progress) -> int:
        return self.network(progress).batch

    def compute(self, prepared: Sequence[Rgb], progress: Progress) -> list[Prediction]:
        return [self._combine(rarity) for rarity in self.network(progress).rarity(prepared)]

    def _combine(self, rarity: Rarity) -> Prediction:
        layers = dict(zip(LEVELS, level_maps(rarity.maps), strict=True))
        total = sum(layers.values(), np.zeros(OUTPUT, np.float32))
        return Prediction(total, layers, rarity.conv5_1[..., self.face_channels])


def network_input(image: Rgb) -> Rgb:
    """The method shrinks without antialiasing."""
    return np.asarray(cv2.resize(image, _INPUT, interpolation=cv2.INTER_LINEAR))


def level_maps(rarity: Sequence[Map]) -> list[Map]:
    """The five blocks' maps in 0..1, from the thirteen layers'."""
    m = [enlarged(layer) for layer in rarity]
    shallow = [fuse(m[i], m[i + 1]) for i in (0, 2)]
    deep = [fuse(fuse(m[i + 1], m[i + 2]), m[i]) for i in (4, 7, 10)]
    return [unit_range(block) for block in shallow + deep]


def face_map(prediction: Prediction) -> Map:
    """The mean activation of the face channels, without their outermost cells."""
    assert prediction.features is not None
    return enlarged(np.pad(prediction.features[1:-1, 1:-1].mean(2), 1))


def fuse(*parts: Map) -> Map:
    """The sum of maps scaled to 0..1, each weighted by the square of its peak's height above its mean."""
    scaled = [unit_range(part) for part in parts]
    return sum((part * (1 - cv2.mean(part)[0]) ** 2 for part in scaled), np.zeros_like(parts[0]))


def enlarged(values: Map) -> Map:
    return np.asarray(cv2.resize(values, OUTPUT, interpolation=cv2.INTER_AREA))
