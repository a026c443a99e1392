"""The eleven basic colour names, by fixed bounds on hue, saturation and value."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from ..images import Rgb

COLOUR_NAMES = ("black", "white", "gray", "pink", "red", "brown", "orange color", "yellow", "green", "blue", "purple")
_SMALLEST_PATCH = 0.002
_SMALLEST_TOTAL = 0.01


def name_colours(image: Rgb) -> NDArray[np.uint8]:
    """Each pixel's index into `COLOUR_NAMES`. It is their number for a pixel that lies between colours."""
    hue, saturation, value = cv2.split(
        cv2.cvtColor(cv2.medianBlur(image, 3).astype(np.float32) / 255, cv2.COLOR_RGB2HSV)
    )
    hue = (hue + 20) % 360 - 20  # Red lies on both sides of 0.
    chroma = saturation * value
    # The first rule that holds names a pixel.
    rules = [
        ("black", (value < 0.2) & (chroma < 0.12)),
        ("white", (value > 0.85) & (chroma < 0.1)),
        ("gray", chroma < 0.07),
        ("", chroma < 0.12),
        ("pink", ((hue < 12) & (value > 0.7) & (saturation < 0.5)) | ((hue >= 310) & (value > 0.6))),
        ("red", (hue < 12) & (saturation >= 0.5)),
        ("brown", (hue < 45) & (value < 0.7)),
        ("", (hue < 70) & (saturation < 0.35)),
        ("brown", (hue < 42) & (saturation < 0.55)),
        # Plain "orange" is the fruit.
        ("orange color", hue < 42),
        ("yellow", (hue < 68) & (value >= 0.6)),
        ("", hue < 58),
        ("green", hue < 175),
        ("blue", hue < 258),
        ("purple", hue >= 258),
    ]
    names = (*COLOUR_NAMES, "")
    numbers = [np.uint8(names.index(name)) for name, _ in rules]
    return np.select([rule for _, rule in rules], numbers, np.uint8(names.index("")))


def colour_masks(image: Rgb) -> dict[str, NDArray[np.bool_]]:
    """Where each colour lies, for those whose solid patches cover a hundredth of the image. Some pixels get none."""
    named, masks = name_colours(image), {}
    for number, name in enumerate(COLOUR_NAMES):
        if np.count_nonzero(pixels := named == number) < _SMALLEST_TOTAL * named.size:
            continue
        solid = cv2.morphologyEx(pixels.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        _, patches, statistics, _ = cv2.connectedComponentsWithStats(solid)
        mask = (solid > 0) & (statistics[:, cv2.CC_STAT_AREA] >= _SMALLEST_PATCH * solid.size)[patches.astype(np.intp)]
        if mask.mean() >= _SMALLEST_TOTAL:
            masks[name] = mask
    return masks
