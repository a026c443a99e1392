"""Areas of interest from their names alone: faces and their parts, text, objects, and any English phrase."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..data.areas import Area
from ..data.images import Stimulus, load_image
from ..data.regions import CATEGORIES, Vocabulary
from ..data.regions.colours import COLOUR_NAMES, name_colours
from ..data.screens import screen_at, screen_images, screens_of
from ..models.detectors import Detection, detect
from ..models.detectors.face_parts import FACE_PARTS, face_part
from ..models.detectors.outlines import Polygon, outline_objects, trace
from ..models.detectors.phrases import detect_phrase
from ..progress import SILENT, Progress
from .lexicon import PAGE_PARTS, checked_phrase
from .recognition import PRESENT, recognise

_OBJECTS = [
    "person",
    "bicycle",
    "car",
    "motorcycle",
    "airplane",
    "bus",
    "train",
    "truck",
    "boat",
    "traffic light",
    "fire hydrant",
    "stop sign",
    "parking meter",
    "bench",
    "bird",
    "cat",
    "dog",
    "horse",
    "sheep",
    "cow",
    "elephant",
    "bear",
    "zebra",
    "giraffe",
    "backpack",
    "umbrella",
    "handbag",
    "tie",
    "suitcase",
    "frisbee",
    "skis",
    "snowboard",
    "sports ball",
    "kite",
    "baseball bat",
    "baseball glove",
    "skateboard",
    "surfboard",
    "tennis racket",
    "bottle",
    "wine glass",
    "cup",
    "fork",
    "knife",
    "spoon",
    "bowl",
    "banana",
    "apple",
    "sandwich",
    "orange",
    "broccoli",
    "carrot",
    "hot dog",
    "pizza",
    "donut",
    "cake",
    "chair",
    "couch",
    "potted plant",
    "bed",
    "dining table",
    "toilet",
    "tv",
    "laptop",
    "mouse",
    "remote",
    "keyboard",
    "cell phone",
    "microwave",
    "oven",
    "toaster",
    "sink",
    "refrigerator",
    "book",
    "clock",
    "vase",
    "scissors",
    "teddy bear",
    "hair drier",
    "toothbrush",
]
"""The labels of DETR, which finds these better than the detector of phrases does."""
_BROADER_CONCEPTS = ("sign", "table", "plant")
"""DETR knows only one kind of each: stop signs, dining tables and potted plants."""
_KINDS_OF_OBJECT = ("animal", "vehicle")
_GREYS = ("black", "white", "gray")
_LEAST_COLOUR_SHARE = 0.2
_COLOUR_SIDE = 384
_SMALLEST_REGION = 0.002
"""Of the image, for what is traced from a presence map. Smaller patches are mostly noise."""

Thing = list[Area]
"""One object, in as many pieces as show of it."""


class AreaFinder:
    """Finds the same names on one image after another."""

    def __init__(self, names: Sequence[str], progress: Progress = SILENT):
        self._vocabulary, self._progress = Vocabulary.load(), progress
        self._phrases = {name: self._split_colour(checked_phrase(name)) for name in names}

    def find(self, stimulus: Stimulus, names: Sequence[str] | None = None) -> tuple[Area, ...]:
        """A model-labelled area for each thing that has one of the names, or one of those that are given here."""
        names = list(self._phrases) if names is None else names
        screens, found = screens_of(stimulus), []
        for screen, image in zip(screens, screen_images(stimulus), strict=True):
            for area in map(screen.to_image, self._find_on_screen(image, names)):
                # The last screen shows part of the one before it again.
                if screen_at(screens, *np.reshape(area.box, (2, 2)).mean(0)) == screen:
                    found.append(area)
        return tuple(found)

    def _find_on_screen(self, stimulus: Stimulus, names: Sequence[str]) -> tuple[Area, ...]:
        things: dict[str, list[Thing]] = {}
        boxes: dict[str, list[Detection]] = {}
        for name in names:
            _, noun = self._phrases[name]
            concept = self._vocabulary.concept(noun)
            if concept in ("text", "face", *FACE_PARTS):
                things[name] = [[area] for area in self._faces_or_text(name, concept, stimulus)]
            elif self._is_region(concept, stimulus):
                things[name] = [[_polygon(name, piece, stimulus)] for piece in self._regions(noun, stimulus)]
            else:
                boxes[name] = self._boxes(noun, stimulus)
        # The outlining network sees an image once, for all names.
        outlines = iter(outline_objects(stimulus, [one for found in boxes.values() for one in found], self._progress))
        for name, found in boxes.items():
            things[name] = [[_polygon(name, piece, stimulus) for piece in next(outlines)] for _ in found]
        kept = (thing for name in names for thing in _of_colour(things[name], self._phrases[name][0], stimulus))
        return tuple(area for thing in kept for area in thing if area.surface)

    def _split_colour(self, phrase: str) -> tuple[str, str]:
        """Detectors all but ignore the "red" of "red car", so a leading colour is checked on the pixels.

        Returns the colour, or empty text, and the rest of the phrase.
        """
        first, _, rest = phrase.partition(" ")
        colour = "orange color" if first.lower() == "orange" else self._vocabulary.concept(first)
        is_one_name = self._vocabulary.concept(phrase) in self._vocabulary.concepts
        return (colour, rest) if rest and colour in COLOUR_NAMES and not is_one_name else ("", phrase)

    def _faces_or_text(self, name: str, concept: str, stimulus: Stimulus) -> list[Area]:
        found = detect("text" if concept == "text" else "crowd_faces", stimulus, self._progress)
        if concept in FACE_PARTS:
            return [_polygon(name, face_part(face, concept), stimulus) for face in found]
        corners = [_points(np.reshape(one.box, (2, 2)), stimulus) for one in found]
        return [Area(name, "rectangle", points, model_labelled=True) for points in corners]

    def _is_region(self, concept: str, stimulus: Stimulus) -> bool:
        """Whether it has no box of its own, as the sky, a colour, a whole category or a part of a web page."""
        if concept in PAGE_PARTS:
            return recognise(stimulus, self._progress, detector=False).is_page
        return concept in COLOUR_NAMES or (concept in CATEGORIES and concept not in _KINDS_OF_OBJECT)

    def _regions(self, noun: str, stimulus: Stimulus) -> list[Polygon]:
        presence = recognise(stimulus, self._progress, detector=False).presence(noun, self._progress)
        return trace(presence - PRESENT, stimulus.shape, _SMALLEST_REGION)

    def _boxes(self, noun: str, stimulus: Stimulus) -> list[Detection]:
        if not (labels := self._object_labels(noun)):
            return detect_phrase(noun, stimulus, self._progress)
        known = [one for one in detect("objects", stimulus, self._progress) if one.label in labels]
        if self._vocabulary.concept(noun) in _KINDS_OF_OBJECT:
            others = detect_phrase(noun, stimulus, self._progress)
            known += [one for one in others if not any(one.is_same_thing(other) for other in known)]
        return known

    def _object_labels(self, noun: str) -> list[str]:
        vocabulary, word = self._vocabulary, noun.lower()
        if exact := [label for label in _OBJECTS if word in (label, f"{label}s")]:
            return exact
        concept = vocabulary.concept(noun)
        if concept in _BROADER_CONCEPTS:
            return []
        meaning = vocabulary.category if concept in _KINDS_OF_OBJECT else vocabulary.concept
        return [label for label in _OBJECTS if meaning(label) == concept]


def _of_colour(things: list[Thing], colour: str, stimulus: Stimulus) -> list[Thing]:
    """Those of the things that have the colour. Without one, all of them."""
    if not (colour and things):
        return things
    names = name_colours(load_image(stimulus.path, _COLOUR_SIDE))
    rows, columns = np.indices(names.shape) + 0.5
    x, y = columns * stimulus.width / names.shape[1], rows * stimulus.height / names.shape[0]

    def has_colour(pieces: Thing) -> bool:
        inside = np.any([np.zeros(names.shape, bool), *(piece.contains(x, y) for piece in pieces)], 0)
        shares = np.bincount(names[inside], minlength=len(COLOUR_NAMES) + 1) / max(inside.sum(), 1)
        # Windows, tyres and shadows are grey or black on a thing of any colour.
        rivals = [shares[n] for n, name in enumerate(COLOUR_NAMES) if colour in _GREYS or name not in _GREYS]
        return shares[COLOUR_NAMES.index(colour)] >= max(_LEAST_COLOUR_SHARE, *rivals)

    return list(filter(has_colour, things))


def _polygon(name: str, corners: Polygon, stimulus: Stimulus) -> Area:
    return Area(name, "polygon", _points(corners, stimulus), model_labelled=True)


def _points(corners: Polygon, stimulus: Stimulus) -> tuple[tuple[float, float], ...]:
    return tuple((x, y) for x, y in corners.clip(0, stimulus.shape[::-1]).round(1).tolist())
