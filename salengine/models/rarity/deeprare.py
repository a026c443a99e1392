"""DeepRARE (Mancas, Kong and Gosselin 2020): rarity in VGG16's layers, fused block by block."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ...data.dataset import Dataset
from ...data.images import Rgb, Stimulus, load_image
from ...files import read_json
from ...progress import Progress
from ...settings import resource
from ..base import Lazy, Model, Prediction, Readout
from ..calibration import Calibration
from ..maps import Map, Shape, unit_range

if TYPE_CHECKING:
    from .vgg import Vgg16

LEVELS = tuple(f"Level {number}" for number in range(1, 6))
FACES = "Faces"
_INPUT = (224, 224)
_OUTPUT = (240, 240)


def _load_network(progress: Progress) -> Vgg16:
    from .vgg import Vgg16

    return Vgg16(progress)


class DeepRare(Model):
    needs_calibration = True

    def __init__(self, faces: bool = True):
        self.name = "deeprare" if faces else "deeprare-noface"
        self._faces = read_json(resource("calibrations") / "face-feature.json") if faces else None
        self.version = f"deeprare/1/{self._faces}"
        self.network = Lazy(_load_network)

    def prepare(self, stimulus: Stimulus) -> Rgb:
        return network_input(load_image(stimulus.path))

    def batch_size(self, progress: Progress) -> int:
        return self.network(progress).hardware.batch

    def compute(self, prepared: Sequence[Rgb], progress: Progress) -> list[Prediction]:
        network = self.network(progress)
        return [self._combine(*outputs) for outputs in network.hardware.in_batches(network.rarity, prepared)]

    def readout(self, dataset: Dataset | None = None, centre_bias: str | None = None) -> Readout:
        return Calibration.shipped(self.name)

    def raw_map(self, values: Map, shape: Shape) -> Map:
        return unit_range(np.asarray(cv2.resize(values, shape[::-1], interpolation=cv2.INTER_CUBIC)))

    def _combine(self, rarity: Sequence[Map], conv5_1: np.ndarray) -> Prediction:
        layers = dict(zip(LEVELS, level_maps(rarity), strict=True))
        total = sum(layers.values(), np.zeros(_OUTPUT, np.float32))
        if self._faces:
            faces = face_map(conv5_1, self._faces["channels"]) * self._faces["scale"]
            total += faces
            layers[FACES] = faces / max(faces.max(), len(LEVELS))
        return Prediction(unit_range(total), layers)


def network_input(image: Rgb) -> Rgb:
    """The method shrinks without antialiasing."""
    return np.asarray(cv2.resize(image, _INPUT, interpolation=cv2.INTER_LINEAR))


def level_maps(rarity: Sequence[Map]) -> list[Map]:
    """The five blocks' maps in 0..1, from the thirteen layers'."""
    m = [_enlarged(layer) for layer in rarity]
    shallow = [fuse(m[i], m[i + 1]) for i in (0, 2)]
    deep = [fuse(fuse(m[i + 1], m[i + 2]), m[i]) for i in (4, 7, 10)]
    return [unit_range(block) for block in shallow + deep]


def face_map(conv5_1: np.ndarray, channels: Sequence[int]) -> Map:
    """The mean activation of some of the (512, 14, 14) channels, without its outermost cells."""
    return _enlarged(np.pad(conv5_1[list(channels), 1:-1, 1:-1].mean(0), 1))


def fuse(*parts: Map) -> Map:
    """The sum of maps scaled to 0..1, each weighted by the square of its peak's height above its mean."""
    scaled = [unit_range(part) for part in parts]
    return sum((part * (1 - cv2.mean(part)[0]) ** 2 for part in scaled), np.zeros_like(parts[0]))


def _enlarged(values: Map) -> Map:
    return np.asarray(cv2.resize(values, _OUTPUT, interpolation=cv2.INTER_AREA))
