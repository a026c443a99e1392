"""Long pages and panoramas, as the screens in which people see them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..errors import UserError
from .areas import Area
from .images import Stimulus, load_image
from .memory_images import temporary_stimulus

VIEWPORTS = ("auto", "desktop", "phone", "off")
MOST_SCREENS = 100
_DESKTOP_SHAPE, _PHONE_SHAPE = 9 / 16, 844 / 390
"""Height over width."""
_DESKTOP_HEIGHTS = {
    **{1024: 768, 1280: 720, 1360: 768, 1366: 768, 1440: 900, 1512: 982, 1536: 864, 1600: 900, 1680: 1050},
    **{1728: 1117, 1920: 1080, 2560: 1440, 2732: 1536, 2880: 1800, 3024: 1964, 3456: 2234, 3840: 2160},
}
"""Of the common screens, by their width in pixels."""
_SCROLL_BARS = (0, 15, 17, 30, 34)
"""By how much a full-page screenshot may be narrower than its screen."""
_PHONE_WIDTHS = (640, 720, 750, 780, 786, 804, 828, 860, 1080, 1082, 1125, 1170, 1179, 1206, 1242, 1284, 1290, 1320)
_WIDEST_PHONE_POINTS = 500
_PRINT_SHAPES = (1, 5 / 4, 11 / 8.5, 4 / 3, 7 / 5, 2**0.5, 3 / 2, 17 / 11, 16 / 10, 16 / 9, 2)
_PHONE_SCREEN_SHAPES = (2960 / 1440, 19 / 9, 3088 / 1440, 19.5 / 9, 20 / 9, 21 / 9)
_SURELY_LONG = 2.5
"""Height over width that no usual photograph, poster or phone screen reaches."""
_PANORAMA = 3.0
"""Width over height."""
_SMALLEST_PAGE, _SMALLEST_PANORAMA = (320, 1200), (2400, 500)
"""Width and height. A banner advertisement is as slim, but it fits on one screen."""
_LEAST_FLAT_SHARE = 0.15
_SLACK = 0.05
"""What is left below the last whole screen counts only if it is more than this share of a screen."""


@dataclass(frozen=True)
class Screen:
    """A part of an image that fills the display, in the image's pixels."""

    number: int
    """From 1."""
    left: int
    top: int
    width: int
    height: int
    repeated: tuple[int, int] = (0, 0)
    """Its first columns and rows that the screen before it has shown. As in a browser, the last one ends flush."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def fold(self) -> tuple[int, int]:
        """x and y from which it shows something new."""
        return self.left + self.repeated[0], self.top + self.repeated[1]

    def cells(self, image_shape: tuple[int, int], grid: Sequence[int]) -> tuple[slice, slice]:
        """Its rows and columns in a map of any size over the whole image."""
        down, across = grid[0] / image_shape[0], grid[1] / image_shape[1]
        top, left = min(round(self.top * down), grid[0] - 1), min(round(self.left * across), grid[1] - 1)
        bottom, right = round((self.top + self.height) * down), round((self.left + self.width) * across)
        return slice(top, max(bottom, top + 1)), slice(left, max(right, left + 1))

    def as_area(self) -> Area:
        return Area("screen", "rectangle", ((self.left, self.top), (self.left + self.width, self.top + self.height)))

    def to_screen(self, area: Area) -> Area:
        return area.transformed(shift=(-self.left, -self.top))

    def to_image(self, area: Area) -> Area:
        return area.transformed(shift=(self.left, self.top))


def checked_viewport(viewport: str) -> str:
    if viewport not in VIEWPORTS and not _size(viewport):
        raise UserError(f"The viewport is {viewport!r}; use {', '.join(VIEWPORTS)} or a size such as 1440x900.")
    return viewport


def screens_of(stimulus: Stimulus) -> tuple[Screen, ...]:
    """From top to bottom, or from left to right. An ordinary image is one screen."""
    width, height = stimulus.width, stimulus.height
    if stimulus.viewport != "off" and width >= _PANORAMA * height and _at_least(stimulus, _SMALLEST_PANORAMA):
        side = round(height / _shape(stimulus.viewport, 0))
        spans = _spans(width, side)
        return tuple(Screen(n, start, 0, length, height, (seen, 0)) for n, (start, length, seen) in enumerate(spans, 1))
    if stimulus.viewport == "off" or (stimulus.viewport == "auto" and not _is_long_page(stimulus)):
        return (Screen(1, 0, 0, width, height),)
    spans = _spans(height, round(width * _shape(stimulus.viewport, width)))
    return tuple(Screen(n, 0, start, width, length, (0, seen)) for n, (start, length, seen) in enumerate(spans, 1))


def screen_at(screens: Sequence[Screen], x: float, y: float) -> Screen:
    """The one that first shows a place."""
    return next((one for one in reversed(screens) if x >= one.fold[0] and y >= one.fold[1]), screens[0])


def first_screen_of(screens: Sequence[Screen], areas: Sequence[Area], name: str) -> Screen:
    """The screen on which the areas of a name are measured: the first that holds the middle of one of them."""
    middles = (np.reshape(area.box, (2, 2)).mean(0) for area in areas if area.name == name)
    return min((screen_at(screens, *middle) for middle in middles), key=lambda screen: screen.number)


def fit_screens(stimulus: Stimulus, longest: int) -> tuple[int, int]:
    """Rows and columns over the whole image, such that no side of a screen has more than `longest`."""
    scale = min(1.0, longest / max(screens_of(stimulus)[0].shape))
    return max(1, round(stimulus.height * scale)), max(1, round(stimulus.width * scale))


def screen_images(stimulus: Stimulus) -> tuple[Stimulus, ...]:
    """An image for each of `screens_of`. Their files are temporary, and last as long as they do."""
    screens = screens_of(stimulus)
    if len(screens) > MOST_SCREENS:
        raise UserError(
            f"{stimulus.name} is {len(screens):,} screens long, and the limit is {MOST_SCREENS}. Crop it, or set the "
            "viewport to off."
        )
    return (stimulus,) if len(screens) == 1 else _cut(stimulus, stimulus.digest(), screens)


@lru_cache(maxsize=4)
def _cut(stimulus: Stimulus, _digest: str, screens: tuple[Screen, ...]) -> tuple[Stimulus, ...]:
    pixels = stimulus.pixels()
    return tuple(
        temporary_stimulus(pixels[one.cells(stimulus.shape, stimulus.shape)], "off", f"{stimulus.name}, screen {n}")
        for n, one in enumerate(screens, 1)
    )


def _spans(length: int, side: int) -> list[tuple[int, int, int]]:
    """Each screen's start and length along the image, and how much of it the one before has shown."""
    side = max(side, 1)
    count = max(1, math.ceil(length / side - _SLACK))
    spans = [(number * side, side, 0) for number in range(count - 1)]
    rest = length - (count - 1) * side
    return [*spans, (length - rest, rest, 0) if count == 1 or rest >= side else (length - side, side, side - rest)]


def _shape(viewport: str, page_width: int) -> float:
    """A screen's height over its width. For a panorama, `page_width` is 0."""
    if size := _size(viewport):
        return size[1] / size[0]
    is_phone_wide = page_width in _PHONE_WIDTHS or 0 < page_width <= _WIDEST_PHONE_POINTS
    if viewport == "phone" or (viewport == "auto" and is_phone_wide):
        return _PHONE_SHAPE
    height = _desktop_height(page_width)
    return height / page_width if height else _DESKTOP_SHAPE


def _size(viewport: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"([1-9]\d{1,4})[x×]([1-9]\d{1,4})", str(viewport))
    return (int(found[1]), int(found[2])) if found else None


def _desktop_height(page_width: int) -> int | None:
    widths = (page_width + bar for bar in _SCROLL_BARS)
    return next((_DESKTOP_HEIGHTS[width] for width in widths if width in _DESKTOP_HEIGHTS), None)


def _at_least(stimulus: Stimulus, size: tuple[int, int]) -> bool:
    return stimulus.width >= size[0] and stimulus.height >= size[1]


def _is_long_page(stimulus: Stimulus) -> bool:
    """A page of two to four screens is as tall as a portrait, so it must also look like a screenshot."""
    shape = stimulus.height / stimulus.width
    if shape <= 1 or not _at_least(stimulus, _SMALLEST_PAGE):
        return False
    if shape >= _SURELY_LONG:
        return True
    has_standard_shape = any(math.isclose(shape, one, rel_tol=0.002) for one in _PRINT_SHAPES + _PHONE_SCREEN_SHAPES)
    if has_standard_shape or not _desktop_height(stimulus.width):
        return False
    with suppress(UserError):  # Whoever reads the image next reports that.
        return _flat_share(stimulus, stimulus.digest()) >= _LEAST_FLAT_SHARE
    return False


@lru_cache(maxsize=1 << 12)
def _flat_share(stimulus: Stimulus, _digest: str) -> float:
    """The share of pixels that equal their right and lower neighbours. A camera's noise leaves few."""
    pixels = load_image(stimulus.path, 512)
    same = (pixels[:-1, :-1] == pixels[1:, :-1]) & (pixels[:-1, :-1] == pixels[:-1, 1:])
    return float(same.all(2).mean())
