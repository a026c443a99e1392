"""Where each concept is in each image. All of these regions are model-labelled."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data.images import Stimulus
from ..data.regions.vocabulary import Vocabulary
from ..errors import UserError
from ..models import maps
from ..models.base import Model
from ..models.running import predict
from ..progress import Progress
from ..semantics.alignment import Alignment, required_alignment, with_bases
from ..semantics.labelling import automatic_regions
from .trials import Showing

CATEGORY = "category: "
"""Before a category's name, since some concepts have the names of their categories."""
_DETECTORS = {"face": "faces", "eye": "faces", "nose": "faces", "mouth": "faces", "text": "text"}
_MARGINS_DEG = {"face": 0.25, "text": 0.25}
"""Detectors draw tighter boxes than people do. The parts of a face get no margin, lest they run into each other."""
_BOUNDARY, _SURE = 0.5, 0.8


@dataclass(frozen=True, eq=False)
class ImageRegions:
    boxes: Mapping[str, NDArray]
    """By concept, (n, 4) left, top, right and bottom in image pixels."""
    presence: Mapping[str, maps.Map]
    """By concept, a map over the image in which 0.5 is the region's edge."""


@dataclass(frozen=True, eq=False)
class ConceptRegions:
    images: Mapping[Path, ImageRegions]
    categories: Mapping[str, str]
    """Of each concept that was looked for."""

    def at(self, stimulus: Stimulus, degree_px: float, places: NDArray) -> dict[str, NDArray[np.bool_]]:
        """For each concept in the image, which of the (n, 2) places in its pixels lie on it."""
        regions, inside = self.images[stimulus.path], {}
        for name, boxes in regions.boxes.items():
            margin = _MARGINS_DEG.get(name, 0) * degree_px
            x, y = places.T[..., None]
            left, top, right, bottom = (boxes + np.array([-margin, -margin, margin, margin])).T
            inside[name] = ((x >= left) & (x < right) & (y >= top) & (y < bottom)).any(1)
        points = places / (stimulus.width, stimulus.height)
        return inside | {name: maps.sample(values, points) >= _BOUNDARY for name, values in regions.presence.items()}

    def with_categories(self, showing: Showing, places: NDArray) -> dict[str, NDArray[np.bool_]]:
        """Likewise, and for each category, which covers all of its concepts."""
        inside = self.at(showing.stimulus, showing.dataset.degree_px, places)
        for name, hits in list(inside.items()):
            category = CATEGORY + self.categories[name]
            inside[category] = inside.get(category, hits) | hits
        return inside


def find_concepts(
    model: Model, stimuli: Sequence[Stimulus], chosen: Sequence[str], progress: Progress
) -> ConceptRegions:
    """The chosen concepts, or else all of the model's. Faces, their parts and text come from the detectors."""
    alignment, vocabulary = required_alignment(model), Vocabulary.load()
    known = {concept.name: concept.category for concept in alignment.concepts}
    wanted = [name if name in known else vocabulary.concept(name) for name in chosen] or list(known)
    if unknown := [name for name in wanted if name not in known and name not in _DETECTORS]:
        raise UserError(f"{model.name} is not aligned with a concept named {unknown[0]!r}.")
    mapped = [name for name in wanted if name not in _DETECTORS]
    images = {}
    for stimulus in progress.track(stimuli, "Finding concepts"):
        presence = _by_bases(model, alignment, stimulus, mapped, progress) if mapped else {}
        images[stimulus.path] = ImageRegions(_detected(stimulus, wanted, progress), presence)
    return ConceptRegions(images, {name: known.get(name) or vocabulary.category(name) for name in wanted})


def _detected(stimulus: Stimulus, wanted: Sequence[str], progress: Progress) -> dict[str, NDArray]:
    boxes = defaultdict(list)
    if kinds := {_DETECTORS[name] for name in wanted if name in _DETECTORS}:
        for region in automatic_regions([stimulus], kinds).regions(0, progress):
            boxes[region.label].append(region.box)
    return {name: np.array(boxes[name], float) for name in wanted if name in boxes}


def _by_bases(
    model: Model, alignment: Alignment, stimulus: Stimulus, names: Sequence[str], progress: Progress
) -> dict[str, maps.Map]:
    """How active each concept's bases are, where 1 is as active as inside the regions that they were aligned on."""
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
