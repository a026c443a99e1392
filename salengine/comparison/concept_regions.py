"""Where each concept is in each image. All of these regions are model-labelled."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data.images import Stimulus
from ..data.regions.colours import COLOUR_NAMES
from ..data.regions.vocabulary import Vocabulary
from ..models import maps
from ..models.base import Model
from ..models.catalogue import DEFAULT_MODEL
from ..models.detectors import Detection, detect
from ..models.detectors.face_parts import FACE_PARTS, face_part
from ..models.running import predict
from ..progress import Progress
from ..semantics.alignment import alignment_of, required_alignment, with_bases
from ..semantics.lexicon import PAGE_PARTS, shipped_lexicon
from ..semantics.recognition import recognise
from .trials import Showing

CATEGORY = "category: "
"""Before a category's name, since some concepts have the names of their categories."""
_DETECTORS = {**dict.fromkeys(("face", *FACE_PARTS), "crowd_faces"), "text": "text"}
_MASK_SIDE = 72
"""Masks have about as many cells as a square with this side."""
_BOUNDARY = 0.5
_SURE = 0.8
"""A concept counts as being in an image only if its presence reaches this somewhere."""


@dataclass(frozen=True, eq=False)
class ImageRegions:
    boxes: Mapping[str, NDArray]
    """By concept, (n, 4, 2) corners in image pixels."""
    masked: Sequence[str]
    """The other concepts that the image shows."""
    masks: NDArray[np.bool_]
    """(concepts, rows, columns) over the image."""


@dataclass(frozen=True, eq=False)
class ConceptRegions:
    images: Mapping[Path, ImageRegions]
    categories: Mapping[str, str]
    """Of each concept that was looked for."""

    def at(self, stimulus: Stimulus, places: NDArray) -> dict[str, NDArray[np.bool_]]:
        """For each concept in the image, which of the (n, 2) places in its pixels lie on it."""
        regions = self.images[stimulus.path]
        inside = {name: _in_any_box(boxes, places) for name, boxes in regions.boxes.items()}
        rows, columns = maps.cells(
            places / (stimulus.width, stimulus.height), (regions.masks.shape[1], regions.masks.shape[2])
        )
        return inside | dict(zip(regions.masked, regions.masks[:, rows, columns], strict=True))

    def with_categories(self, showing: Showing, places: NDArray) -> dict[str, NDArray[np.bool_]]:
        """Likewise, and for each category, which covers all of its concepts."""
        inside = self.at(showing.stimulus, places)
        for name, hits in list(inside.items()):
            category = CATEGORY + self.categories[name]
            inside[category] = inside.get(category, hits) | hits
        return inside


def find_concepts(
    model: Model, stimuli: Sequence[Stimulus], chosen: Sequence[str], progress: Progress
) -> ConceptRegions:
    """The chosen concepts, or else all that are known. Faces, their parts and text come from the detectors.

    A model that the user has aligned brings its own concepts. With any other, the shipped ones are recognised.
    """
    alignment = None if model.name == DEFAULT_MODEL else alignment_of(model)
    own = {concept.name: concept.category for concept in alignment.concepts} if alignment else {}
    vocabulary = Vocabulary.load()
    wanted = [name if name in own else vocabulary.concept(name) for name in chosen] or list(own) or _shipped_things()
    aligned = [name for name in wanted if name in own and name not in _DETECTORS]
    recognised = [name for name in wanted if name not in own and name not in _DETECTORS]
    images = {}
    for stimulus in progress.track(stimuli, "Finding concepts"):
        presence = _by_bases(model, stimulus, aligned, progress) | _recognised(stimulus, recognised, progress)
        shape = maps.fit_within(
            stimulus.shape, round(_MASK_SIDE * math.sqrt(max(stimulus.shape) / min(stimulus.shape)))
        )
        masks = np.reshape([maps.resize(values, shape) for values in presence.values()], (-1, *shape)) >= _BOUNDARY
        images[stimulus.path] = ImageRegions(_detected(stimulus, wanted, progress), list(presence), masks)
    return ConceptRegions(images, {name: own.get(name) or vocabulary.category(name) for name in wanted})


def _shipped_things() -> list[str]:
    """Actions and qualities are left out of a scan, since they are recognised too loosely."""
    lexicon = shipped_lexicon()
    things = [
        name for name, preference in zip(lexicon.names, lexicon.preference, strict=True) if np.isfinite(preference)
    ]
    return list(dict.fromkeys([*_DETECTORS, "person", "animal", "vehicle", *PAGE_PARTS, *COLOUR_NAMES, *things]))


def _recognised(stimulus: Stimulus, names: Sequence[str], progress: Progress) -> dict[str, maps.Map]:
    if not names:
        return {}
    seen = recognise(stimulus, progress, detector=False)
    shown, shipped = seen.concepts(), shipped_lexicon().index
    shown |= {name: seen.presence(name, progress) for name in names if name not in shipped}
    return {name: shown[name] for name in names if name in shown and shown[name].max() >= _SURE}


def _detected(stimulus: Stimulus, wanted: Sequence[str], progress: Progress) -> dict[str, NDArray]:
    found = {kind: detect(kind, stimulus, progress) for kind in {_DETECTORS[n] for n in wanted if n in _DETECTORS}}
    boxes = {}
    for name, kind in _DETECTORS.items():
        if name in wanted and found[kind]:
            boxes[name] = np.array(
                [face_part(one, name) if name in FACE_PARTS else _corners(one) for one in found[kind]]
            )
    return boxes


def _corners(box: Detection) -> NDArray:
    return np.array([(box.x0, box.y0), (box.x1, box.y0), (box.x1, box.y1), (box.x0, box.y1)])


def _in_any_box(boxes: NDArray, places: NDArray) -> NDArray[np.bool_]:
    """For (n, 4, 2) corners of rectangles, which may be tilted, and (places, 2) points."""
    inside = np.ones((len(boxes), len(places)), bool)
    for side in (boxes[:, 1] - boxes[:, 0], boxes[:, 3] - boxes[:, 0]):
        length = np.linalg.norm(side, axis=1, keepdims=True)
        direction = side / length.clip(1e-9)
        along = direction @ places.T - (direction * boxes[:, 0]).sum(1, keepdims=True)
        inside &= (along >= 0) & (along < length)
    return np.asarray(inside.any(0))


def _by_bases(model: Model, stimulus: Stimulus, names: Sequence[str], progress: Progress) -> dict[str, maps.Map]:
    """How active each concept's bases are, where 1 is as active as inside the regions that they were aligned on."""
    if not names:
        return {}
    alignment = required_alignment(model)
    features = predict(model, stimulus, progress).features
    assert features is not None
    activations = with_bases(model)[0].activations(features)
    activations = activations - activations.mean((0, 1))
    presence = {}
    for name in names:
        bases = alignment.bases_of(name)
        usual = alignment.response[alignment.index[name], bases].sum()
        if usual > 0 and (values := activations[..., bases].sum(2) / usual).max() >= _SURE:
            presence[name] = values
    return presence
