"""From boxes to polygons around the objects in them."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from ...data.images import Stimulus, load_image
from ...progress import SILENT, Progress
from ..weights import SAM, weights_digest
from .detection import Detection
from .networks import LONGEST_SIDE, Arrays, cached, network

Polygon = NDArray[np.float64]
"""(corners, 2) x and y in image pixels."""

_VERSION = 1
_TRACING_SIDE = 768
_SMALLEST_PIECE = 0.1
"""Of the largest piece's surface. Smaller ones are specks."""
_TOLERANCE = 0.015
"""How far a polygon may stray from the mask, as a share of the root of its surface. Few corners are easy to edit."""


def outline_objects(
    stimulus: Stimulus, detections: Sequence[Detection], progress: Progress = SILENT
) -> list[list[Polygon]]:
    """For each box, the pieces of its object. Something in front of an object may cut it into several."""
    if not detections:
        return []
    boxes = (np.array([one.box for one in detections]) / (stimulus.shape[::-1] * 2)).round(4)

    def compute() -> Arrays:
        maps = network("sam", "Segmenter", progress)(load_image(stimulus.path, LONGEST_SIDE), boxes)
        return {"maps": maps.astype(np.float16)}

    maps = cached(f"outlines {_VERSION} {weights_digest(SAM)} {boxes.tolist()}", stimulus, compute)["maps"]
    return [trace(values, stimulus.shape) for values in maps]


def trace(values: NDArray, shape: tuple[int, int], smallest: float = 0) -> list[Polygon]:
    """Polygons around where a map is above 0, on the image of (height, width) that it covers.

    Holes are filled, and pieces under the `smallest` share of the image are dropped.
    """
    mask = cv2.resize(values.astype(np.float32), (_TRACING_SIDE, _TRACING_SIDE)) > 0
    contours = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    surfaces = [cv2.contourArea(contour) for contour in contours]
    polygons = []
    for contour, surface in zip(contours, surfaces, strict=True):
        corners = cv2.approxPolyDP(contour, max(1, _TOLERANCE * surface**0.5), closed=True)[:, 0]
        if surface >= max(_SMALLEST_PIECE * max(surfaces), smallest * mask.size) and len(corners) >= 3:
            # A contour runs through its pixels' middles, and this takes the outermost to the image's edges.
            polygons.append(corners / (_TRACING_SIDE - 1) * shape[::-1])
    return polygons
