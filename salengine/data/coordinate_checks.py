"""Refusing a table whose x and y are plainly not what they would be taken for.

A plain table does not say what its coordinates are. People look all over an image and most near its middle, so gaze
that crowds into one corner, or that lies beyond two sides, was measured in another way.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .import_errors import SettingNeeded
from .import_settings import ImportSettings
from .placed import Placed

_FEWEST_POINTS = 8
_FEWEST_FOR_EXTENT = 40
"""So few points may well leave a side of the image unvisited."""
_AS_IMAGE_PIXELS = "If they are the image's own pixels after all, use {measured_on:image}."


def check_coordinates(placed: Sequence[Placed], settings: ImportSettings, only_gross: bool) -> None:
    """Judge these files together. What the user has said in the settings is not questioned."""
    tables = [one for one in placed if one.unchecked is not None]
    if not tables:
        return
    source = f"{tables[0].report.path}" + (" and the other files" if len(tables) > 1 else "")
    gaze = pd.concat([one.unchecked for one in tables])
    _check_units(gaze, source, settings)
    if len(tables) == 1 and settings.measured_on == "auto" and gaze["subject"].nunique() > 1:
        # A table may have been put together from exports in different units.
        many = gaze[gaze.groupby("subject", observed=True)["x"].transform("size") >= _FEWEST_FOR_EXTENT]
        for viewer, own in many.groupby("subject", observed=True):
            try:
                _check_units(own, f"{source}, for the viewer {str(viewer)[:40]} but not for most others,", settings)
            except SettingNeeded as error:
                remedy = f"Convert that viewer's rows in the file. {_AS_IMAGE_PIXELS}"
                raise SettingNeeded(error.cause, remedy) from error
    if settings.measured_on != "auto" or settings.units != "auto" or settings.image_scale or settings.from_centre:
        return
    if tables[0].on_image:
        _check_image_pixels(gaze, source, only_gross)
    elif not only_gross and (settings.placement in ("auto", "center") or settings.distance_cm):
        _check_screen_pixels(gaze, source)


def _check_units(gaze: pd.DataFrame, source: str, settings: ImportSettings) -> None:
    """Refuse fractions, percent, and places from the centre. These show even in one viewer's gaze.

    `gaze` has x and y as the file gives them, and the width and height of each row's image.
    """
    if settings.units != "auto" or settings.rectangle:
        return
    points, sizes = gaze[["x", "y"]].to_numpy(), gaze[["width", "height"]].to_numpy()
    if not len(points):
        return
    enough = len(np.unique(points, axis=0)) >= _FEWEST_POINTS
    near_corner = (np.abs(np.median(points / sizes, axis=0)) < 0.2).all()
    around_zero = enough and settings.origin == "auto" and near_corner and ((points < 0).mean(0) > 0.15).all()
    if (np.abs(points) <= 1.5).all(1).mean() > 0.8 and (points % 1).any() and sizes.min() > 8:
        if around_zero:
            cause = f"x and y in {source} lie between about -1 and 1, so they seem to be parts of the screen."
            raise SettingNeeded(cause, "Use PsychoPy's {units:height} or {units:norm}, with {screen}.")
        raise SettingNeeded(
            f"x and y in {source} lie between about 0 and 1, so they seem not to be pixels.",
            "Say what they are with {units:fractions} or {units:pixels}, and add {origin:bottom-left} if y points up.",
        )
    if not enough or settings.measured_on == "image":
        return
    if around_zero:
        raise SettingNeeded(
            f"x and y in {source} lie around 0, with many below it, so they seem to be measured from the centre of "
            "the screen or of the image.",
            "Use {origin:center} if y points up, or {origin:center-down}. Add {units:degrees} if they are degrees.",
        )
    low, middle, high = np.quantile(points, [0.02, 0.5, 0.98], axis=0)
    fills_a_hundred = ((low > -15) & (middle > 25) & (middle < 75) & (high < 115)).all() and (high - low).max() > 25
    if fills_a_hundred and np.median(sizes.max(1)) > 200:
        raise SettingNeeded(
            f"x and y in {source} lie between about 0 and 100, so they seem to be percent, not pixels.",
            "Use {units:percent}, with {screen} if they are percent of the screen. " + _AS_IMAGE_PIXELS,
        )


def _check_image_pixels(gaze: pd.DataFrame, source: str, only_gross: bool) -> None:
    """Refuse what would be taken for image pixels, but fits a screen or a copy of another size.

    One viewer's gaze may lie to one side by a poor calibration, so it is checked for `only_gross` misfits.
    """
    places = (gaze[["x", "y"]].to_numpy() / gaze[["width", "height"]].to_numpy()).reshape(-1, 2)
    distinct = len(np.unique(places, axis=0))
    if distinct < _FEWEST_POINTS:
        return
    beyond, before = (places >= 1).any(1).mean(), (places < 0).any(1).mean()
    middle = np.median(places, axis=0)
    gross = beyond > (0.4 if only_gross else 0.25) and beyond > 3 * before and middle.max() > 0.65
    # Gaze on web pages keeps to the top left, so its middle tells less than its spilling over both far edges.
    spills = beyond > 0.05 and (places >= 1).mean(0).min() > 0.01
    shifted = distinct >= _FEWEST_FOR_EXTENT and beyond > max(0.03, 5 * before) and (middle.max() > 0.58 or spills)
    if gross or (shifted and not only_gross):
        x, y = gaze[["x", "y"]].median()
        raise SettingNeeded(
            f"{beyond:.0%} of the gaze in {source} lies beyond the right or lower edge of its image, and it centres on "
            f"({x:.0f}, {y:.0f}). So x and y seem to be pixels of a screen, or of a larger copy of the image.",
            "Give the screen's size with {screen}, or the copy's with {image_scale}. " + _AS_IMAGE_PIXELS,
        )
    if distinct >= _FEWEST_FOR_EXTENT and (scale := _smaller_copy(places, only_gross)):
        raise SettingNeeded(
            f"The gaze in {source} fills only the top left of its images, so x and y seem to be pixels of a smaller "
            f"copy or screen, about {scale:.2f} times their size.",
            f"Give the exact factor, as in {{image_scale:{scale:.2f}}}, or {{screen}} with {{placement:fit}}. "
            + _AS_IMAGE_PIXELS,
        )


def _smaller_copy(places: NDArray, only_gross: bool) -> float | None:
    """The size of the copy that the gaze fills, given (n, 2) places in fractions of the image."""
    lowest, low, high, highest = np.quantile(places, [0.01, 0.25, 0.75, 0.99], axis=0)
    # Gaze stays about as far from one edge as from the opposite one.
    extent = lowest + highest
    # The more gaze there is, the surer it is that it would have reached the far edges.
    largest = 0.6 if only_gross else np.interp(len(places), [_FEWEST_FOR_EXTENT, 300, 1000], [0.6, 0.77, 0.86])
    fills_it = (lowest < 0.3 * extent).all() and (high - low > 0.1 * extent).all()
    if fills_it and extent.max() < largest and extent.min() > 0.65 * extent.max():
        return float(extent.mean())
    return None


def _check_screen_pixels(gaze: pd.DataFrame, source: str) -> None:
    """Refuse image pixels that would be taken for places on a screen, as when the screen was given for its degrees.

    `gaze` has also image_x and image_y, which is where the settings put each row.
    """
    sizes = gaze[["width", "height"]].to_numpy()
    as_given, as_placed = gaze[["x", "y"]].to_numpy() / sizes, gaze[["image_x", "image_y"]].to_numpy() / sizes
    if len(np.unique(as_given, axis=0)) < _FEWEST_POINTS:
        return
    off_given, off_placed = (((one < 0) | (one >= 1)).any(1).mean() for one in (as_given, as_placed))
    away_given, away_placed = (np.abs(np.median(one, axis=0) - 0.5).max() for one in (as_given, as_placed))
    clear = len(gaze) >= _FEWEST_FOR_EXTENT and off_placed > off_given + 0.02 and away_placed > away_given + 0.05
    if off_given < 0.1 and away_placed > away_given and (clear or off_placed > off_given + 0.25):
        raise SettingNeeded(
            f"As places on the screen, {off_placed:.0%} of the gaze in {source} would miss its image, and as places on "
            f"the image {off_given:.0%}. So x and y seem to be image pixels already.",
            "Say so with {measured_on:image}; the screen then only gives the pixels per degree. If they are places on "
            "the screen, check {screen} and {placement}, and use {measured_on:screen}.",
        )
