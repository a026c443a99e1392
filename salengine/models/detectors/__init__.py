"""Faces, text and objects in an image. A network, and torch, are loaded only when the cache has no answer."""

from __future__ import annotations

import threading
from collections.abc import Callable
from importlib import import_module

import numpy as np

from ...data.images import Rgb, Stimulus, load_image
from ...errors import UserError
from ...progress import SILENT, Progress
from ...settings import Settings, cache_folder
from ..cache import shared_cache
from .detection import Detection

__all__ = ["KINDS", "VERSIONS", "Detection", "detect", "detect_pixels"]

VERSIONS = {"faces": 1, "text": 1, "objects": 1}
"""Each kind is a module with a `Detector`. Raise its number when its results change, to retire the cached ones."""
KINDS = tuple(VERSIONS)

_LONGEST = 2048
_CACHE_MB = 256
_locks = {kind: threading.Lock() for kind in KINDS}
_detectors: dict[tuple[str, str, str], Callable[[Rgb], list[Detection]]] = {}


def detect(kind: str, stimulus: Stimulus, progress: Progress = SILENT) -> tuple[Detection, ...]:
    """The "faces", "text" or "objects" of an image file, most confident first, cached by the file's content."""
    _check(kind)
    store = shared_cache(cache_folder() / "detections", _CACHE_MB)
    key = f"{kind} {VERSIONS[kind]} {Settings.load().precision} {stimulus.digest()}"
    if (saved := store.get(key)) is not None:
        rows = zip(*(saved[name].tolist() for name in ("labels", "values", "landmarks")), strict=True)
        return tuple(
            Detection(label, x0, y0, x1, y1, confidence, tuple(map(tuple, points)))
            for label, (x0, y0, x1, y1, confidence), points in rows
        )
    image = load_image(stimulus.path, _LONGEST)
    found = tuple(each.resized(image.shape, stimulus.shape) for each in detect_pixels(kind, image, progress))
    store.put(
        key,
        {
            "labels": np.array([each.label for each in found], str),
            "values": np.array([(*each.box, each.confidence) for each in found]),
            "landmarks": np.array([each.landmarks for each in found]),
        },
    )
    return found


def detect_pixels(kind: str, image: Rgb, progress: Progress = SILENT) -> tuple[Detection, ...]:
    """Like `detect`, on an array and without the cache."""
    _check(kind)
    settings = Settings.load()
    key = (kind, settings.device, settings.precision)
    with _locks[kind]:
        progress.check()
        if key not in _detectors:
            _detectors[key] = import_module(f".{kind}", __name__).Detector(progress)
    found = (each for each in _detectors[key](image) if each.x1 > each.x0 and each.y1 > each.y0)
    return tuple(sorted(found, key=lambda each: -each.confidence))


def _check(kind: str) -> None:
    if kind not in KINDS:
        raise UserError(f"There is no detector for {kind!r}; use one of {', '.join(KINDS)}.")
