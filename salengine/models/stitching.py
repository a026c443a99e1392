"""One map of a long page or a panorama, from the maps of its screens."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..data.screens import Screen
from . import maps
from .maps import Map, Shape

T = TypeVar("T")
_SCREEN_SIDE = 512
"""The longer side of each screen in a stitched density."""


class StitchedMap(np.ndarray):
    """A map of the whole image that remembers its screens' maps, so that a readout can take each by itself.

    Whatever is computed from it has no `screens`.
    """

    screens: tuple[Screen, ...] = ()
    screen_maps: tuple[Map, ...] = ()

    @classmethod
    def of(cls, screens: Sequence[Screen], screen_maps: Sequence[Map]) -> StitchedMap:
        made = stitch(screens, screen_maps).view(cls)
        made.screens, made.screen_maps = tuple(screens), tuple(screen_maps)
        return made

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array.view(np.ndarray)


def by_screens(values: NDArray) -> dict[Screen, Map]:
    """Each screen's own map. It is empty unless the map was made screen by screen."""
    return dict(zip(values.screens, values.screen_maps, strict=True)) if isinstance(values, StitchedMap) else {}


def stitch(screens: Sequence[Screen], screen_maps: Sequence[NDArray]) -> NDArray:
    """From a (rows, columns, ...) array for each screen, at the first one's resolution."""
    axis = 0 if screens[-1].top else 1
    per_pixel = screen_maps[0].shape[axis] / screens[0].shape[axis]
    breadth = screen_maps[0].shape[1 - axis]
    parts = []
    for screen, values in zip(screens, screen_maps, strict=True):
        start, length, fold = (screen.top, screen.left)[axis], screen.shape[axis], screen.fold[1 - axis]
        middles = (np.arange(round(fold * per_pixel), round((start + length) * per_pixel)) + 0.5) / per_pixel
        along = ((middles - start) / length * values.shape[axis]).astype(np.intp)
        across = ((np.arange(breadth) + 0.5) / breadth * values.shape[1 - axis]).astype(np.intp)
        parts.append(values.take(along, axis, mode="clip").take(across, 1 - axis))
    return np.concatenate(parts, axis)


def stitch_densities(screens: Sequence[Screen], logits: Sequence[Map]) -> Map:
    """A log map in which each screen has the same total, since nothing is known of how far people scroll."""
    grid = maps.fit_within(screens[0].shape, _SCREEN_SIDE)
    return stitch(screens, [maps.log_density(one, grid) for one in logits])


def screen_by_screen(logits: Callable[[T, Map, Shape], Map]) -> Callable[[T, Map, Shape], Map]:
    """For `Readout.logits`: each screen of a stitched map gets its own blur, centre bias and total."""

    @wraps(logits)
    def of_any_map(readout: T, values: Map, shape: Shape) -> Map:
        if not (parts := by_screens(values)):
            return logits(readout, values, shape)
        return stitch_densities(list(parts), [logits(readout, one, screen.shape) for screen, one in parts.items()])

    return of_any_map
