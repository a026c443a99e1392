"""What each place of an image shows, in the shipped concepts or in any words. No saliency model is involved."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from ..data.images import Stimulus, load_image
from ..data.regions import CATEGORIES, Vocabulary
from ..data.regions.colours import COLOUR_NAMES, colour_masks
from ..models import detectors, maps
from ..models.maps import Map
from ..progress import SILENT, Progress
from .box_masks import evidence_in_box
from .embedding import Places, embed_image
from .lexicon import (
    CLASSIFIED,
    PAGE_PARTS,
    Floats,
    best_logits,
    checked_phrase,
    classifier_inputs,
    phrase_presence,
    shipped_lexicon,
)

PRESENT = 0.5
"""The presence from which a place counts as showing a concept."""
UNNAMED = "unnamed"
SURE = 0.3
"""A place stays unnamed unless one name has at least this share."""
_ENLARGEMENT = 2
"""Maps have this many cells for each place along a side, so that a detected box keeps its edges."""
_CONTENDER = 5.0
"""A name whose logit never comes within this of a place's best has no share worth computing."""
_DETECTION_BONUS = 12.0
"""What a sure detection adds to its name's logit."""
_FEWEST_WINS = 2
"""A describing word is listed for an image if it is the best of all concepts at this many places."""
_FAINT = 0.05
_PAGE_LOGIT = 1.5
"""A photograph of much text can pass 0, and most pages are above 6."""
_ONLY_ON_PAGES = ("headline", "body text", "search box", "blank space")
_WHOLES = {
    "person": ("social", "clothing"),
    "clothes": ("clothing",),
    **{name: (name,) for name in ("animal", "vehicle", "sky", "ground")},
}
"""Concepts that take in all the things of some categories."""


class Recognition:
    """Its maps cover the whole image, and have `shape`."""

    def __init__(self, stimulus: Stimulus, places: Places, detections: Sequence[detectors.Detection] = ()):
        self.stimulus, self.places = stimulus, places
        rows, columns = places.meaning.shape[:2]
        self.shape = (_ENLARGEMENT * rows, _ENLARGEMENT * columns)
        self._lexicon, self._vocabulary = shipped_lexicon(), Vocabulary.load()
        self._logits = self._lexicon.logits(places.meaning, self._lexicon.vectors)
        self._best_logits = best_logits(self._logits)
        self._classified = self._classify()
        self._things = self._share_among_things(detections)

    @property
    def is_page(self) -> bool:
        return PAGE_PARTS[0] in self._classified

    def presence(self, phrase: str, progress: Progress = SILENT) -> Map:
        """How surely each cell shows a category, a concept or any phrase, from 0 to 1.

        0.5 is the boundary of what it shows. A cell can show several things: a face, a person and "smiling".
        """
        name = self._vocabulary.concept(checked_phrase(phrase))
        if name == UNNAMED:
            return (self.naming[1] == 0).astype(np.float32)
        # "text" alone means the letters, and not every sign or poster of its category.
        if (category := name.replace("colour", "color")) in CATEGORIES and category != "text":
            return self.category(category)
        if name in self._lexicon.index:
            return self._concept(name)
        vector = self._lexicon.vector(phrase, progress)
        return self._described(self._lexicon.logits(self.places.meaning, vector))

    def category(self, category: str) -> Map:
        if category == "text":
            return np.maximum(self._classified["text"], self._things_of(("text",)))
        if category == "social":
            return np.maximum(self._classified["face"], self._things_of(("social",)))
        if category in ("action", "color"):
            found = [one for name, one in self.concepts().items() if self._category_of(name) == category]
            return np.max([np.zeros(self.shape, np.float32), *found], 0)
        return self._things_of((category,))

    def concepts(self) -> dict[str, Map]:
        """The presence of each shipped concept that the image shows somewhere."""
        lexicon = self._lexicon
        wins = (self._logits >= self._best_logits[..., None]).sum((0, 1))
        described = [
            lexicon.names[row] for row in np.flatnonzero((wins >= _FEWEST_WINS) & np.isinf(lexicon.preference))
        ]
        things = [name for name, share in self._things.items() if share.max() >= PRESENT]
        candidates = {*things, *self._classified, *described, *_WHOLES, *self._colours}
        found = {name: self._concept(name) for name in sorted(candidates)}
        return {name: presence for name, presence in found.items() if presence.max() >= PRESENT}

    @cached_property
    def naming(self) -> tuple[tuple[str, ...], NDArray[np.intp]]:
        """Names, of which the first is "unnamed", and each cell's index into them.

        A face or text goes before the thing that it is on. On a web page, the names are faces and the page's parts.
        """
        names = [UNNAMED, *self._things]
        labels = np.argmax([np.full(self.shape, SURE), *self._things.values()], 0)
        if self.is_page:
            parts = np.array([self._classified[name] for name in PAGE_PARTS])
            labels = np.where(parts.max(0) >= SURE, len(names) + parts.argmax(0), 0)
            names += PAGE_PARTS
        else:
            labels[self._classified["text"] >= PRESENT] = len(names)
            names.append("text")
        labels[self._classified["face"] >= PRESENT] = len(names)
        names.append("face")
        return tuple(names), labels

    def _concept(self, name: str) -> Map:
        row = self._lexicon.index[name]
        if name in self._classified:
            return self._classified[name]
        if name in _ONLY_ON_PAGES:
            return np.zeros(self.shape, np.float32)
        if name in COLOUR_NAMES:
            return maps.resize(self._colours.get(name, np.zeros((1, 1))), self.shape)
        if name in _WHOLES:
            whole = self._things_of(_WHOLES[name])
            return np.maximum(whole, self._classified["face"]) if name == "person" else whole
        described = self._described(self._logits[..., row])
        if self._lexicon.preference[row] > 0:
            # An everyday thing has had every chance to win its place, so what is merely like it stays faint.
            described *= _FAINT
        return np.maximum(described, self._things.get(name, 0))

    def _described(self, logits: Map) -> Map:
        return maps.resize(phrase_presence(logits - self._best_logits), self.shape)

    def _things_of(self, categories: Sequence[str]) -> Map:
        shares = [share for name, share in self._things.items() if self._category_of(name) in categories]
        return np.sum([np.zeros(self.shape, np.float32), *shares], 0).clip(max=1)

    def _category_of(self, name: str) -> str:
        return self._lexicon.categories[self._lexicon.index[name]]

    @cached_property
    def _colours(self) -> dict[str, NDArray[np.bool_]]:
        return colour_masks(load_image(self.stimulus.path, 192))

    def _classify(self) -> dict[str, Map]:
        """The presence of faces, their parts and text, and on a web page of the page's parts."""
        from scipy.special import expit, softmax

        logits = _enlarged(classifier_inputs(self.places) @ self._lexicon.classifiers, self.shape)
        page, *separate = logits[: -len(PAGE_PARTS)]
        found = dict(zip(CLASSIFIED[1:], expit(separate), strict=False))
        if page.mean() > _PAGE_LOGIT:
            found |= dict(zip(PAGE_PARTS, softmax(logits[-len(PAGE_PARTS) :], 0), strict=True))
        return found

    def _share_among_things(self, detections: Sequence[detectors.Detection]) -> dict[str, Map]:
        """The shares, which sum to 1 in each cell, of the things that the image may show."""
        from scipy.special import softmax

        lexicon = self._lexicon
        logits = self._logits + lexicon.preference
        contenders = (logits - logits.max(-1, keepdims=True)).max((0, 1)) > -_CONTENDER
        detected = [(lexicon.index.get(self._vocabulary.concept(one.label)), one) for one in detections]
        contenders[[row for row, _ in detected if row is not None]] = True
        rows = np.flatnonzero(contenders).tolist()
        enlarged = _enlarged(logits[..., rows], self.shape)
        looks = self.places.looks(self.places.appearance.mean((0, 1)))
        bonuses: dict[int, Map] = {}
        for row, detection in detected:
            if row is not None:
                box = np.divide(detection.box, self.stimulus.shape[::-1] * 2)
                evidence = evidence_in_box(box, looks, self.shape)
                bonuses[row] = np.maximum(bonuses.get(row, 0), _DETECTION_BONUS * detection.confidence * evidence)
        for row, bonus in bonuses.items():
            enlarged[rows.index(row)] += bonus
        return {lexicon.names[row]: share for row, share in zip(rows, softmax(enlarged, 0), strict=True)}


def recognise(stimulus: Stimulus, progress: Progress = SILENT, *, detector: bool = True) -> Recognition:
    """The networks' work is cached by the file's content.

    `detector` adds DETR's boxes of 80 everyday objects, which name small things better and double the time.
    """
    places = embed_image(stimulus, progress)
    return Recognition(stimulus, places, detectors.detect("objects", stimulus, progress) if detector else ())


def _enlarged(values: Floats, shape: maps.Shape) -> Floats:
    """From (rows, columns, n) to (n, *shape)."""
    return np.array([cv2.resize(layer, shape[::-1]) for layer in np.ascontiguousarray(np.moveaxis(values, -1, 0))])
