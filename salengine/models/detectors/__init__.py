"""Faces, text and objects in an image. A network, and torch, are loaded only when the cache has no answer."""

from __future__ import annotations

import numpy as np

from ...data.images import Rgb, Stimulus, load_image
from ...errors import UserError
from ...progress import SILENT, Progress
from ..weights import DETR, weights_digest
from .detection import Detection
from .networks import LONGEST_SIDE, Arrays, cached, network

__all__ = ["KINDS", "VERSIONS", "Detection", "detect", "detect_pixels"]

VERSIONS = {"faces": 1, "crowd_faces": 2, "text": 1, "objects": 1}
"""Each kind is a module with a `Detector`. Raise its number when its results change, to retire the cached ones."""
KINDS = ("faces", "text", "objects")
"""Those that label an image between them. `crowd_faces` is a slower and more thorough `faces`."""


def detect(kind: str, stimulus: Stimulus, progress: Progress = SILENT) -> tuple[Detection, ...]:
    """What one kind of detector finds in an image file, most confident first, cached by the file's content."""
    _check(kind)

    def compute() -> Arrays:
        image = load_image(stimulus.path, LONGEST_SIDE * (2 if kind == "crowd_faces" else 1))
        found = [each.resized(image.shape, stimulus.shape) for each in detect_pixels(kind, image, progress)]
        return {
            "labels": np.array([each.label for each in found], str),
            "values": np.array([(*each.box, each.confidence) for each in found]),
            "landmarks": np.array([each.landmarks for each in found]),
        }

    weights = weights_digest(DETR) if kind == "objects" else ""
    saved = cached(f"{kind} {VERSIONS[kind]} {weights}", stimulus, compute)
    rows = zip(*(saved[name].tolist() for name in ("labels", "values", "landmarks")), strict=True)
    return tuple(
        Detection(label, x0, y0, x1, y1, confidence, tuple(map(tuple, points)))
        for label, (x0, y0, x1, y1, confidence), points in rows
    )


def detect_pixels(kind: str, image: Rgb, progress: Progress = SILENT) -> tuple[Detection, ...]:
    """Like `detect`, on an array and without the cache."""
    _check(kind)
    found = (each for each in network(kind, "Detector", progress)(image) if each.x1 > each.x0 and each.y1 > each.y0)
    return tuple(sorted(found, key=lambda each: -each.confidence))


def _check(kind: str) -> None:
    if kind not in VERSIONS:
        raise UserError(f"There is no detector for {kind!r}; use one of {', '.join(VERSIONS)}.")
