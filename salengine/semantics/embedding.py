"""Vectors for each place of an image and for phrases, such that a dot product says how well a phrase fits a place."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..data.images import Stimulus, load_image
from ..models.base import Lazy
from ..models.factorized.architecture import DINOV2_SMALL
from ..models.factorized.inputs import feature_cache
from ..models.weights import SIGLIP, weights_digest
from ..progress import SILENT, Progress
from ..settings import Settings

if TYPE_CHECKING:
    from .place_encoder import PlaceEncoder
    from .siglip import TextTower

VERSION = 1
"""Raise it when the same image gives other vectors."""
_LONGEST = 4096
_PHRASES_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class Places:
    """An image as a grid of about 770 places."""

    meaning: NDArray[np.float32]
    """(rows, columns, 768) unit vectors in SigLIP's space."""
    appearance: NDArray[np.float32]
    """(rows, columns, 384) standardised features of DINOv2's last block."""

    def looks(self, mean: NDArray[np.float32]) -> NDArray[np.float32]:
        """`appearance` as unit vectors about a (384,) mean, so that their dot products say how alike places look."""
        centred = self.appearance - mean
        return centred / np.linalg.norm(centred, axis=-1, keepdims=True).clip(1e-6)


def embed_image(stimulus: Stimulus, progress: Progress = SILENT) -> Places:
    """It is cached by the file's content, so the networks see each image once."""
    settings = Settings.load()
    key = _key(stimulus)
    arrays = feature_cache().get(key)
    if arrays is None:
        image = load_image(stimulus.path, _LONGEST)
        meaning, appearance = _place_encoder(settings.device, settings.precision)(progress)(image, progress)
        arrays = {"meaning": meaning, "appearance": appearance}
        feature_cache().put(key, arrays)
    return Places(arrays["meaning"].astype(np.float32), arrays["appearance"].astype(np.float32))


def embed_phrases(phrases: Sequence[str], progress: Progress = SILENT) -> NDArray[np.float32]:
    """(phrases, 768) unit vectors."""
    settings = Settings.load()
    tower = _text_tower(settings.device, settings.precision)(progress)
    vectors = []
    for start in range(0, len(phrases), _PHRASES_AT_ONCE):
        progress.check()
        captions = [f"a photo of a {phrase}." for phrase in phrases[start : start + _PHRASES_AT_ONCE]]
        vectors.append(tower(captions).cpu().numpy())
    return np.concatenate(vectors)


def _key(stimulus: Stimulus) -> str:
    networks = f"{weights_digest(SIGLIP)}/{weights_digest(DINOV2_SMALL)}"
    return f"places/{VERSION}/{networks}/{Settings.load().precision}/{stimulus.digest()}"


@lru_cache(maxsize=1)
def _place_encoder(_device: str, _precision: str) -> Lazy[PlaceEncoder]:
    from ..models.device import choose_hardware
    from .place_encoder import PlaceEncoder

    return Lazy(lambda progress: PlaceEncoder(choose_hardware(), progress))


@lru_cache(maxsize=1)
def _text_tower(_device: str, _precision: str) -> Lazy[TextTower]:
    from ..models.device import choose_hardware
    from .siglip import TextTower

    return Lazy(lambda progress: TextTower(choose_hardware(), progress))
