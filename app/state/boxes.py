"""The boxes of a model's detectors, as a layer."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from .layers import Layer, Line, LineLayer, Look

if TYPE_CHECKING:
    from .composing import Subject

_COLOURS = {"face": "#7ee081", "text": "#ffd23f"}


def boxes(subject: Subject) -> Iterator[Layer]:
    if subject.prediction is None or subject.prediction.boxes is None:
        return
    lines = []
    for kind, colour in _COLOURS.items():
        if found := [one.box for one in subject.prediction.boxes if one.label == kind]:
            outlines = [[(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0), (np.nan,) * 2] for x0, y0, x1, y1 in found]
            lines.append(Line(np.concatenate(outlines), colour=colour))
    meaning = "What the model's detectors found: faces in green and text in yellow."
    yield LineLayer("Boxes", meaning, Look(True, 0.9), tuple(lines))
