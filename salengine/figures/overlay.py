"""A map laid over its image."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from ..data.images import Rgb
from ..data.screens import Screen
from ..models import maps
from ..models.maps import Map
from .colours import DIVERGING, FADING, SEQUENTIAL, Colours, lookup_table


def overlay(image: Rgb, values: Map, opacity: float = 0.7, peak: float = 0, *, square_root: bool = True) -> Rgb:
    """The image under a non-negative map of any size, coloured from 0 to `peak`, or else to the map's own.

    A face can reach 150 times chance, so on an even scale the rest of a density would be black.
    """
    shares = values / np.float32(peak or float(values.max()) or 1)
    shares = np.sqrt(shares.clip(0)) if square_root else shares
    levels = cv2.convertScaleAbs(maps.resize(shares, image.shape[:2]), alpha=255)
    colours = cv2.applyColorMap(levels, np.ascontiguousarray(lookup_table(SEQUENTIAL)[:, None]))
    cover = cv2.LUT(levels, FADING * opacity)
    return np.asarray(cv2.blendLinear(colours, image, cover, 1 - cover))


def signed_overlay(image: Rgb, values: Map, limit: float, colours: Colours = DIVERGING) -> Rgb:
    """The image in grey under a map that is coloured from `-limit` to `limit`, so that no hue is the image's own."""
    levels = ((maps.resize(values, image.shape[:2]) / (limit or 1) + 1) * 127.5).clip(0, 255).round().astype(np.uint8)
    return np.asarray(cv2.addWeighted(lookup_table(colours)[levels], 0.7, in_grey(image), 0.3, 0))


def with_folds(image: Rgb, screens: Sequence[Screen]) -> Rgb:
    """A picture of the whole image at any size, with a dashed line where each screen after the first begins."""
    if len(screens) < 2:
        return image
    marked, last = image.copy(), screens[-1]
    axis = 0 if last.top else 1
    lines = marked if axis == 0 else marked.swapaxes(0, 1)
    scale = len(lines) / ((last.top, last.left)[axis] + last.shape[axis])
    thickness = max(1, lines.shape[1] // 300)
    dashes = np.arange(lines.shape[1]) // (5 * thickness) % 2 * 255
    for screen in screens[1:]:
        start = round(screen.fold[1 - axis] * scale)
        lines[start : start + thickness] = dashes[:, None]
    return marked


def in_grey(image: Rgb) -> Rgb:
    return np.asarray(cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB))


def signed_limit(differences: Iterable[Map]) -> float:
    """The end of a scale for differences in bits. It is at least half a bit, so that a trifle stays pale."""
    return max(0.5, math.ceil(10 * max(float(abs(values).max()) for values in differences)) / 10)
