"""The shipped concepts as vectors, and the classifiers for those that SigLIP cannot place. See recipes/lexicon.py."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from ..errors import UserError
from ..progress import SILENT, Progress
from ..settings import resource
from .embedding import Places, embed_phrases

FILE_NAME = "lexicon.safetensors"
FACE_PARTS = ("eye", "nose", "mouth")
PAGE_PARTS = ("headline", "body text", "logo", "button", "menu", "picture", "search box", "blank space")
CLASSIFIED = ("web page", "face", "text", *FACE_PARTS, *PAGE_PARTS)
"""The classifiers' outputs, in order."""
LOGIT_SCALE = 115.5
"""SigLIP's own factor from a cosine to a logit."""
_MARGIN = 1.0
"""A phrase is present where its logit comes within this of the best concept's."""
_STEEPNESS = 2.0
_WEAK_LOGIT = 6.0
"""Where even the best concept stays below this, being nearly as good says nothing."""
_LONGEST_PHRASE = 200

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Lexicon:
    """For P concepts."""

    names: tuple[str, ...]
    categories: tuple[str, ...]
    vectors: Floats
    """(P, 768) SigLIP's unit vectors of the concepts."""
    preference: Floats
    """(P,) added to a logit when a place is named: above 0 for everyday words, -inf for those that only describe."""
    centre: Floats
    """(768,) taken from each place's vector, since some words fit every picture a little."""
    mean_appearance: Floats
    """(384,) of ordinary photographs' places."""
    classifiers: Floats
    """(inputs, classified) linear weights on `classifier_inputs`."""

    @cached_property
    def index(self) -> Mapping[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    def logits(self, meaning: Floats, vectors: Floats) -> Floats:
        """How well each of (n, 768) phrases fits each of (..., 768) places, as (..., n)."""
        return (LOGIT_SCALE * (meaning - self.centre)) @ vectors.T

    def vector(self, phrase: str, progress: Progress = SILENT) -> Floats:
        """(768,). Only a phrase that is not shipped needs SigLIP's text tower."""
        if phrase in self.index:
            return self.vectors[self.index[phrase]]
        if phrase not in self._typed:
            self._typed[phrase] = embed_phrases([phrase], progress)[0]
        return self._typed[phrase]

    @cached_property
    def _typed(self) -> dict[str, Floats]:
        return {}


def checked_phrase(phrase: str) -> str:
    if not (any(map(str.isalnum, phrase)) and len(phrase) <= _LONGEST_PHRASE):
        raise UserError(f"Give a word or a phrase of at most {_LONGEST_PHRASE} characters, such as 'price tag'.")
    return phrase


def best_logits(logits: Floats) -> Floats:
    """What a phrase has to rival at each place, from the (..., P) logits of the shipped concepts there."""
    return logits.max(-1).clip(_WEAK_LOGIT)


def phrase_presence(lead: NDArray) -> Floats:
    """0..1, from a phrase's logit at a place less that of the best concept there. 0.5 is the boundary."""
    from scipy.special import expit

    return expit(_STEEPNESS * (lead + _MARGIN))


def classifier_inputs(places: Places) -> Floats:
    """(rows, columns, inputs): each place's vectors, how near it is to the image's top, and a constant."""
    rows, columns = places.meaning.shape[:2]
    ones = np.ones((rows, columns, 1), np.float32)
    near_top = np.exp(-np.arange(rows, dtype=np.float32) / 3)[:, None, None] * ones
    # The factors bring the inputs to like sizes, since one penalty holds them all.
    return np.concatenate([places.appearance, 20 * places.meaning, 10 * near_top, 10 * ones], -1)


@cache
def shipped_lexicon() -> Lexicon:
    with safe_open(resource(FILE_NAME), "np") as file:
        names, categories = zip(*json.loads(file.metadata()["concepts"]), strict=True)
        arrays = {name: file.get_tensor(name).astype(np.float32) for name in list(file.keys())}
    return Lexicon(names, categories, **arrays)
