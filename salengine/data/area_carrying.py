"""Finding an area of one version of a design again in another version."""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from .areas import Area
from .images import Rgb, Stimulus

_WIDTH = 680
"""Both images are searched at this width, in pixels."""
_MARGIN = 2
_SMALLEST_SIDE = 6
_BLANK = 0.5
"""The spread of edges below which a place has nothing to recognise."""
_LEAST_MATCH = 0.7
"""The correlation of edges from which a place shows the same thing."""
_STAYING_BONUS = 0.1
"""Of several like buttons, the one in the old place is taken."""
_SIZES = (1.0, 1.25, 0.8, 1.5, 0.67, 2.0, 0.5)
"""How much larger the thing may have become."""
_RESIZING_COST = 0.05


def carry_area(area: Area, source: Stimulus, target: Stimulus) -> tuple[Area, bool]:
    """The area in `target`, and whether what it holds was recognised there. If not, it keeps its place."""
    in_place = area.transformed((target.width / source.width,) * 2)
    small = area.transformed((_WIDTH / source.width,) * 2)
    left, top = (max(0, round(edge) - _MARGIN) for edge in small.box[:2])
    right, bottom = (max(0, round(edge) + _MARGIN) for edge in small.box[2:])
    patch = _reduced(source, source.digest())[top:bottom, left:right]
    if min(patch.shape[:2]) < _SMALLEST_SIDE:
        return in_place, False
    searched, best, found = _edges(_reduced(target, target.digest())), _LEAST_MATCH, None
    for size in _SIZES:
        sought = _edges(cv2.resize(patch, None, fx=size, fy=size, interpolation=cv2.INTER_AREA))
        if sought.shape[0] > searched.shape[0] or sought.shape[1] > searched.shape[1] or sought.std() < _BLANK:
            continue
        match = _correlations(searched, sought) - _RESIZING_COST * (size != 1)
        if size == 1:
            match[top : top + 1, left : left + 1] += _STAYING_BONUS
        _, score, _, (x, y) = cv2.minMaxLoc(match)
        if score > best:
            best, found = score, small.transformed((size, size), (x - left * size, y - top * size))
    return (found.transformed((target.width / _WIDTH,) * 2), True) if found else (in_place, False)


@lru_cache(maxsize=8)
def _reduced(stimulus: Stimulus, _digest: str) -> Rgb:
    size = (_WIDTH, max(1, round(stimulus.height * _WIDTH / stimulus.width)))
    return np.asarray(cv2.resize(stimulus.pixels(), size, interpolation=cv2.INTER_AREA))


def _edges(pixels: NDArray) -> NDArray[np.float32]:
    """Their strength, which stays much the same when a thing gets other colours."""
    strength = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)).max(2)
    return np.asarray(cv2.GaussianBlur(np.sqrt(strength.astype(np.float32)), (0, 0), 1))


def _correlations(searched: NDArray, sought: NDArray) -> NDArray[np.float32]:
    """For each place of the top left corner. Blank places get 0, since theirs would be rounding noise."""
    match = np.asarray(cv2.matchTemplate(searched, sought, cv2.TM_CCOEFF_NORMED))
    mean, mean_square = (cv2.blur(one, sought.shape[::-1], anchor=(0, 0)) for one in (searched, searched**2))
    variance = (mean_square - mean**2)[: match.shape[0], : match.shape[1]]
    return np.where(variance > _BLANK**2, match, 0).astype(np.float32)
