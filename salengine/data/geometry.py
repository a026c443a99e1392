"""From a file's coordinates to image pixels. All such conversions are here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from .images import Stimulus
from .import_settings import ImportSettings
from .readers.recording import BOX, Recording
from .scale import px_per_degree

Floats = NDArray[np.float64]

_PLACEMENTS = {
    "center": "centred at their own size",
    "fit": "centred and scaled to fit",
    "stretch": "stretched over all of it",
}
_ON_IMAGE = "Places on the image, from the top left."
_ORIGINS = {"top-left": "from the top left", "bottom-left": "up from the bottom left", "center": "up from the centre"}


@dataclass(frozen=True, eq=False)
class Mapped:
    points: Floats
    """(n, 2) x and y in image pixels."""
    description: str
    converted: bool
    px_per_degree: float | None
    """In image pixels, where the settings give the screen's width and distance."""


def to_image(
    recording: Recording, shown: Sequence[Stimulus], which: NDArray[np.intp], settings: ImportSettings
) -> Mapped:
    """Map the recording's rows, of which the i-th lies on the image `shown[which[i]]`."""
    points = recording.rows[["x", "y"]].to_numpy(float)
    sizes = np.array([(image.width, image.height) for image in shown], float).reshape(-1, 2)[which]
    screen = settings.screen or recording.screen
    if recording.frame == "image":
        points = points * sizes if recording.units == "fractions" else points
        return Mapped(points, _ON_IMAGE, False, recording.px_per_degree)
    units = _units(recording, points, sizes, settings)
    origin = recording.origin if settings.origin == "auto" else settings.origin
    if recording.frame == "either" and not (screen or settings.rectangle or settings.placement != "auto"):
        what = "Image pixels" if units == "pixels" else "Fractions of the image"
        converted = (units, origin) != ("pixels", "top-left")
        ppd = _px_per_degree(screen, 1, settings)
        return Mapped(_top_left_pixels(points, sizes, units, origin), f"{what} {_ORIGINS[origin]}.", converted, ppd)
    if units == "fractions" and settings.placement == "stretch" and not screen:
        description = f"Fractions of the screen {_ORIGINS[origin]}; images {_PLACEMENTS['stretch']}."
        return Mapped(_top_left_pixels(points, sizes, units, origin), description, True, None)
    if (units, origin) != ("pixels", "top-left"):
        points = _top_left_pixels(points, np.array(_needed(screen, recording), float), units, origin)
    boxes, how = _boxes(recording, shown, which, sizes, screen, settings)
    scales = sizes / boxes[:, 2:]
    where = f"a {screen[0]}x{screen[1]} screen" if screen else "the screen"
    description = f"{units.capitalize()} of {where} {_ORIGINS[origin]}; images {how}."
    if recording.screen not in (None, screen):
        description += " The file itself states a {}x{} screen.".format(*recording.screen or ())
    ppd = _px_per_degree(screen, float(np.median(scales[:, 0])), settings) if len(scales) else None
    return Mapped((points - boxes[:, :2]) * scales, description, True, ppd)


def _px_per_degree(screen: tuple[int, int] | None, scale: float, settings: ImportSettings) -> float | None:
    if settings.screen_width_cm is None or settings.distance_cm is None:
        return None
    if not screen:
        raise UserError("Pixels per degree need the screen's size in pixels too (--screen WxH).")
    return px_per_degree(screen[0], settings.screen_width_cm, settings.distance_cm) * scale


def _units(recording: Recording, points: Floats, sizes: Floats, settings: ImportSettings) -> str:
    if settings.units != "auto":
        return settings.units
    if recording.units != "auto":
        return recording.units
    known = points[np.isfinite(points).all(1) & (sizes.min(1) > 8) & points.any(1)]
    if len(known) and (np.abs(known) <= 1.5).all(1).mean() > 0.8 and (known % 1).any():
        raise UserError(
            f"x and y in {recording.path} lie between about 0 and 1, so they seem not to be pixels. Say what they "
            "are with --units fractions or --units pixels, and add --origin bottom-left if y points up."
        )
    return "pixels"


def _top_left_pixels(points: Floats, frame: Floats, units: str, origin: str) -> Floats:
    if units == "fractions":
        points = points * frame
    if origin == "top-left":
        return points
    return points * (1, -1) + frame * ((0, 1) if origin == "bottom-left" else (0.5, 0.5))


def _needed(screen: tuple[int, int] | None, recording: Recording) -> tuple[int, int]:
    if not screen:
        raise UserError(
            f"{recording.path} gives places on the screen, but not the screen's size. Give it with --screen WxH, and "
            "add --placement fit or stretch unless the images were centred at their own size."
        )
    return screen


def _boxes(
    recording: Recording,
    shown: Sequence[Stimulus],
    which: NDArray[np.intp],
    sizes: Floats,
    screen: tuple[int, int] | None,
    settings: ImportSettings,
) -> tuple[Floats, str]:
    """(n, 4) left, top, width and height of each row's image on the screen, and how they were found."""
    if settings.rectangle:
        left, top, width, height = settings.rectangle
        return np.tile(settings.rectangle, (len(sizes), 1)), f"{width:g}x{height:g} at ({left:g}, {top:g})"
    boxes = _stated(recording, sizes) if settings.placement == "auto" else np.full((len(sizes), 4), np.nan)
    unstated = ~np.isfinite(boxes).all(1)
    if not unstated.any():
        return boxes, "placed as the file states"
    display = np.array(_needed(screen, recording), float)
    own = sizes[unstated]
    placement = settings.placement
    if placement == "auto":
        # A screen that the user gives means "centred" unless that cannot be. One that the file gives means nothing,
        # but to an image of its size, which some trackers state one pixel too large.
        doubtful = (own > display if settings.screen else np.abs(own - display) > 1).any(1)
        if doubtful.any():
            image = shown[which[unstated][doubtful.argmax()]]
            raise UserError(
                f"{recording.path} does not say how {image.name} ({image.width}x{image.height}) lay on the "
                f"{display[0]:g}x{display[1]:g} screen. Give --placement center, fit or stretch, or --rectangle."
            )
        placement = "center"
    drawn = own * {"center": 1, "fit": (display / own).min(1, keepdims=True), "stretch": display / own}[placement]
    boxes[unstated] = np.hstack([(display - drawn) / 2, drawn])
    return boxes, _PLACEMENTS[placement] + ("" if unstated.all() else " where the file states no place")


def _stated(recording: Recording, sizes: Floats) -> Floats:
    """A file may give the centre in place of the corner, and with "own_size" leave the size to the image."""
    rows = recording.rows
    boxes = rows.reindex(columns=BOX).to_numpy(float, copy=True)
    if "own_size" in rows:
        own = rows["own_size"].to_numpy(bool)
        boxes[own, 2:] = sizes[own]
    if "centred" in rows:
        centred = rows["centred"].to_numpy(bool)
        boxes[centred, :2] -= boxes[centred, 2:] / 2
    boxes[(boxes[:, 2:] <= 0).any(1)] = np.nan
    return boxes
