"""Boxes around what any English phrase describes. Once an image is cached, a new phrase costs it next to nothing."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...data.images import Stimulus, load_image
from ...progress import SILENT, Progress
from ..weights import OWL_VIT, weights_digest
from .detection import Detection, distinct
from .networks import LONGEST_SIDE, Arrays, cached, network

_VERSION = 1
_LEAST_CONFIDENCE = 0.1
_SHARE_OF_BEST = 0.5
"""A box far less sure than the best one for the phrase is seldom a second example of it."""


def detect_phrase(phrase: str, stimulus: Stimulus, progress: Progress = SILENT) -> list[Detection]:
    """The most confident first. Its confidences are lower than those of the other detectors: 0.3 is high."""

    def propose() -> Arrays:
        proposals = network("owl", "PhraseDetector", progress).propose(load_image(stimulus.path, LONGEST_SIDE))
        return proposals | {"weights": proposals["weights"].astype(np.float16)}

    def score() -> Arrays:
        proposals = cached(f"proposals {version}", stimulus, propose)
        logits = proposals["weights"].astype(np.float32) @ _vector(phrase, progress) + proposals["bias"]
        confidences = 1 / (1 + np.exp(-logits))
        kept = confidences >= max(_LEAST_CONFIDENCE, _SHARE_OF_BEST * confidences.max())
        return {"values": np.column_stack([proposals["boxes"], confidences])[kept]}

    version = f"{_VERSION} {weights_digest(OWL_VIT)}"
    rows = cached(f"phrase {version} {phrase!r}", stimulus, score)["values"].tolist()
    return distinct([Detection(phrase, *row).resized((1, 1), stimulus.shape) for row in rows])


@lru_cache(maxsize=64)
def _vector(phrase: str, progress: Progress) -> NDArray[np.float32]:
    return network("owl", "PhraseDetector", progress).embed(f"a photo of a {phrase}")
