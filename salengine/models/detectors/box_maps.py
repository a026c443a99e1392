"""Detected boxes as a map (Bertram 2025, 5.3)."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...data.images import Stimulus
from ...progress import Progress
from ..base import Prediction
from ..maps import Map, Shape
from ..tuning import PlainModel
from . import Detection, detect

THRESHOLDS = {"faces": 0.5, "text": 0.1}
_SIGMA = 0.3
"""As a share of the box's side."""
_LANDMARK_HEIGHTS = (1, 1, 1, 0.6, 0.6)
"""The eyes, the nose and the two corners of the mouth."""


class BoxMaps(PlainModel):
    """Its features, for faces, are one channel with a bump on each landmark."""

    version = None

    def __init__(self, kind: str, shape: Shape):
        self.name, self._shape = kind, shape

    def prepare(self, stimulus: Stimulus) -> Prediction:
        found = tuple(box for box in detect(self.name, stimulus) if box.confidence >= THRESHOLDS[self.name])
        marks = box_map(
            (mark for box in found for mark in _landmarks(box, stimulus.shape)), stimulus.shape, self._shape
        )
        return Prediction(box_map(found, stimulus.shape, self._shape), features=marks[..., None], boxes=found)

    def compute(self, prepared: Sequence[Prediction], progress: Progress) -> list[Prediction]:
        return list(prepared)


def landmark_map(prediction: Prediction) -> Map:
    assert prediction.features is not None
    return prediction.features[..., 0]


def box_map(boxes: Iterable[Detection], image: Shape, shape: Shape) -> Map:
    """Each box as its confidence times a Gaussian with peak 1, cut to the box. Of overlaps, the higher counts."""
    result = np.zeros(shape, np.float32)
    for box in boxes:
        down = _profile(box.y0 * shape[0] / image[0], box.y1 * shape[0] / image[0], shape[0])
        across = _profile(box.x0 * shape[1] / image[1], box.x1 * shape[1] / image[1], shape[1])
        np.maximum(result, np.outer(down * np.float32(box.confidence), across), out=result)
    return result


def _landmarks(face: Detection, image: Shape) -> Iterator[Detection]:
    """Gaze lands only so precisely, so a small face's bumps are wider than its eyes."""
    reach = max(0.3 * math.sqrt((face.x1 - face.x0) * (face.y1 - face.y0)), 0.03 * max(image))
    for (x, y), height in zip(face.landmarks, _LANDMARK_HEIGHTS, strict=False):
        yield Detection(face.label, x - reach, y - reach, x + reach, y + reach, face.confidence * height)


def _profile(start: float, stop: float, cells: int) -> Map:
    """A cell that the box covers in part gets that part, so that no box is too small to show."""
    low, high = np.arange(cells).clip(start, stop), np.arange(1, cells + 1).clip(start, stop)
    offsets = (low + high - start - stop) / 2 / max(stop - start, 1e-6)
    return ((high - low) * np.exp(-0.5 * (offsets / _SIGMA) ** 2)).astype(np.float32)
