"""From a file's coordinates to image pixels. All such conversions are here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .images import Stimulus
from .import_errors import SettingNeeded
from .import_settings import ImportSettings
from .readers.recording import BOX, Recording, run_starts
from .scale import px_per_degree

Floats = NDArray[np.float64]

_PLACEMENTS = {
    "center": "centred at their own size",
    "fit": "centred and scaled to fit",
    "stretch": "stretched over all of it",
}
_UNITS = {
    "pixels": "Pixels",
    "fractions": "Fractions",
    "percent": "Percent",
    "height": "Fractions of the height",
    "norm": "Halves of the width and height",
    "degrees": "Degrees",
}
_ORIGINS = {
    "top-left": ("from the top left", (0, 0), 1),
    "bottom-left": ("up from the bottom left", (0, 1), -1),
    "center": ("up from the centre", (0.5, 0.5), -1),
    "center-down": ("down from the centre", (0.5, 0.5), 1),
}
"""The words for each, its place in fractions of the frame, and 1 if y points down."""


@dataclass(frozen=True, eq=False)
class Mapped:
    x: Floats
    y: Floats
    """In image pixels."""
    description: str
    converted: bool
    px_per_degree: float | None
    """In image pixels, where the file or the settings tell."""


def is_on_image(recording: Recording, settings: ImportSettings) -> bool:
    """Whether x and y are measured on the image, and not on the screen."""
    if recording.frame == "image" or settings.measured_on != "auto":
        return "image" in (recording.frame, settings.measured_on)
    return recording.frame == "either" and not (settings.screen or settings.rectangle or settings.placement != "auto")


def units_and_origin(recording: Recording, settings: ImportSettings) -> tuple[str, str]:
    """The user's word counts for more than the file's, except in formats that are always on the image."""
    if recording.frame == "image":
        return recording.units, recording.origin
    units = next((units for units in (settings.units, recording.units) if units != "auto"), "pixels")
    if settings.origin != "auto":
        return units, settings.origin
    return units, "center" if settings.from_centre else recording.origin


def to_image(
    recording: Recording, images: Sequence[Stimulus], settings: ImportSettings, given_px_per_degree: float | None
) -> Mapped:
    """`images` has the stimulus for each category of the rows' column `image`."""
    rows = recording.rows
    firsts = run_starts(rows.filter(["image", *BOX, "centred", "own_size"]))
    layout = _Layout(recording, rows.iloc[firsts], images, settings)
    units, origin = units_and_origin(recording, settings)
    origin_words, origin_place, downwards = _ORIGINS[origin]
    frame, boxes, description = layout.frame_and_boxes(units, origin)
    description = description.format(units=_UNITS[units], origin=origin_words)
    to_pixels = layout.sizes / boxes[:, 2:]
    scale = layout.px_per_degree()
    if units == "degrees":
        if not (degree_px := given_px_per_degree or scale):
            cause = f"{recording.path} is in degrees, and the size of a degree is not known."
            raise SettingNeeded(cause, "Give {screen}, {screen_width_cm} and {distance_cm}.")
        unit_px = degree_px / np.median(to_pixels[:, 0])
    else:
        sizes = {"pixels": 1, "fractions": frame, "percent": frame / 100, "height": frame[:, 1:], "norm": frame / 2}
        unit_px = sizes[units]
    gains = unit_px * np.array([1, downwards]) * to_pixels
    offsets = (frame * origin_place - boxes[:, :2]) * to_pixels
    lengths = np.diff(firsts, append=len(rows))
    x, y = (
        rows[name].to_numpy(float) * np.repeat(gains[:, axis], lengths) + np.repeat(offsets[:, axis], lengths)
        for axis, name in enumerate("xy")
    )
    unchanged = (units, origin) == ("pixels", "top-left") or recording.frame == "image"
    converted = not (is_on_image(recording, settings) and unchanged) or bool(settings.image_scale)
    return Mapped(x, y, description, converted, scale)


class _Layout:
    """How the images lay, for some of a recording's rows. Each array has an entry for each of those rows."""

    def __init__(self, recording: Recording, rows: pd.DataFrame, images: Sequence[Stimulus], settings: ImportSettings):
        self._recording, self._rows, self._images, self._settings = recording, rows, images, settings
        self._screen = settings.screen or recording.screen
        self._which = rows["image"].cat.codes.to_numpy()
        self.sizes = np.array([(image.width, image.height) for image in images], float).reshape(-1, 2)[self._which]
        """(n, 2) width and height of the image file."""
        self._shown_sizes = self.sizes * (settings.image_scale or 1)

    def frame_and_boxes(self, units: str, origin: str) -> tuple[Floats, Floats, str]:
        """The (n, 2) size of what x and y are measured on, the (n, 4) place of the image on that, and a sentence."""
        recording, settings, screen = self._recording, self._settings, self._screen
        at_scale = f", at {settings.image_scale:g} times its size" if settings.image_scale else ""
        whole = self._shown_sizes, np.hstack([np.zeros_like(self.sizes), self._shown_sizes])
        if is_on_image(recording, settings):
            return *whole, f"{{units}} of the image {{origin}}{at_scale}."
        if units in ("fractions", "percent", "norm") and settings.placement == "stretch" and not screen:
            return *whole, f"{{units}} of the screen {{origin}}; images {_PLACEMENTS['stretch']}."
        # Pixels from the top left mean the same on a screen of any size.
        frame = np.zeros(2) if (units, origin) == ("pixels", "top-left") else self._needed_screen()
        boxes, how = self._boxes()
        where = f"a {screen[0]}x{screen[1]} screen" if screen else "the screen"
        description = f"{{units}} of {where} {{origin}}; images {how}."
        if recording.screen and recording.screen != screen:
            description += f" The file itself states a {recording.screen[0]}x{recording.screen[1]} screen."
        return np.tile(frame, (len(boxes), 1)), boxes, description

    def px_per_degree(self) -> float | None:
        """In the pixels of the typical image."""
        recording, settings = self._recording, self._settings
        on_screen = recording.px_per_degree
        if settings.screen_width_cm and settings.distance_cm:
            if not self._screen:
                remedy = "Give it with {screen}."
                if is_on_image(recording, settings):
                    remedy += " If x and y are places on the image, say so with {measured_on:image}."
                cause = (
                    f"Pixels per degree need the screen's size in pixels too, and {recording.path} does not state it."
                )
                raise SettingNeeded(cause, remedy)
            on_screen = px_per_degree(self._screen[0], settings.screen_width_cm, settings.distance_cm)
        if not on_screen or not len(self.sizes):
            return None
        widths = self._boxes()[0][:, 2] if self._screen else self._shown_sizes[:, 0]
        return on_screen * float(np.median(self.sizes[:, 0] / widths))

    def _needed_screen(self) -> Floats:
        if not self._screen:
            raise SettingNeeded(
                f"{self._recording.path} gives places on the screen, but not the screen's size.",
                "Give it with {screen}, and add {placement} unless the images were centred at their own size.",
            )
        return np.array(self._screen, float)

    def _boxes(self) -> tuple[Floats, str]:
        """(n, 4) left, top, width and height of the image on the screen, and words for how they were found."""
        settings = self._settings
        if settings.rectangle:
            left, top, width, height = settings.rectangle
            return np.tile(settings.rectangle, (len(self.sizes), 1)), f"{width:g}x{height:g} at ({left:g}, {top:g})"
        boxes = self._stated_boxes() if settings.placement == "auto" else np.full((len(self.sizes), 4), np.nan)
        unstated = np.asarray(~np.isfinite(boxes).all(1))
        if not unstated.any():
            return boxes, "placed as the file states"
        screen, own = self._needed_screen(), self._shown_sizes[unstated]
        placement = self._placement(unstated, screen)
        stretch = screen / own
        drawn = own * {"center": 1, "fit": stretch.min(1, keepdims=True), "stretch": stretch}[placement]
        boxes[unstated] = np.hstack([(screen - drawn) / 2, drawn])
        scaled = placement == "center" and settings.image_scale
        how = f"centred at {settings.image_scale:g} times their size" if scaled else _PLACEMENTS[placement]
        return boxes, how + ("" if unstated.all() else " where the file states no place")

    def _placement(self, unstated: NDArray[np.bool_], screen: Floats) -> str:
        settings, own = self._settings, self._shown_sizes[unstated]
        for placement in (settings.placement, self._recording.placement):
            if placement != "auto":
                return placement
        # A screen that the user gives means "centred" unless that cannot be. One that the file gives means nothing,
        # but to an image of its size, which some trackers state one pixel too large.
        doubtful = (own > screen if settings.screen or settings.image_scale else np.abs(own - screen) > 1).any(1)
        if doubtful.any():
            image = self._images[self._which[unstated][doubtful.argmax()]]
            raise SettingNeeded(
                f"{self._recording.path} does not say how {image.name} ({image.width}x{image.height}) lay on the "
                f"{screen[0]:g}x{screen[1]:g} screen.",
                "Give {placement:center}, {placement:fit}, {placement:stretch} or {rectangle}.",
            )
        return "center"

    def _stated_boxes(self) -> Floats:
        rows = self._rows
        boxes = rows.reindex(columns=BOX).to_numpy(float, copy=True)
        if "own_size" in rows:
            own = rows["own_size"].to_numpy(bool)
            boxes[own, 2:] = self._shown_sizes[own]
        if "centred" in rows:
            centred = rows["centred"].to_numpy(bool)
            boxes[centred, :2] -= boxes[centred, 2:] / 2
        boxes[(boxes[:, 2:] <= 0).any(1)] = np.nan
        return boxes
