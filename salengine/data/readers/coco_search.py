"""COCO-Search18's and COCO-FreeView's JSON: a list of scanpaths with name, subject, X, Y and T."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...errors import UserError
from ..import_settings import ImportSettings
from .json_records import records_in
from .recording import Recording, Scanpath, from_scanpaths
from .text import Text

TITLE = "COCO-Search18"

_SCREEN = (1680, 1050)
_LARGEST_COCO_SIDE = 640
_LABELS = ("subject", "task", "condition", "correct")


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if not (entries := records_in(text, "name", "X", "Y")):
        return None
    scanpaths = []
    for number, entry in enumerate(entries, 1):
        try:
            scanpaths.append(_scanpath(entry, number))
        except (KeyError, TypeError, ValueError) as error:
            raise UserError(f"{text}: scanpath {number} needs a name, and lists X and Y of one length.") from error
    recording = from_scanpaths(text.path, TITLE, scanpaths)
    if recording.rows["x"].max() <= _LARGEST_COCO_SIDE:
        return replace(recording, frame="either", units="auto")  # Some programs rescale the file.
    # The images were scaled and padded to fill the screen, so COCO's originals work as well as the padded copies.
    return replace(recording, frame="screen", screen=_SCREEN, placement="fit")


def _scanpath(entry: dict, number: int) -> Scanpath:
    x, y = np.array([entry["X"], entry["Y"]], float).reshape(2, -1)
    # Some scanpaths were cut off at the target, and their durations were not.
    given = np.array(entry.get("T", ()), float).ravel()[: len(x)]
    durations = np.pad(given, (0, len(x) - len(given)), constant_values=np.nan)
    labels = {name: str(entry[name]) for name in _LABELS if entry.get(name) is not None}
    return {"image": str(entry["name"]), "trial": str(number), **labels}, {"x": x, "y": y, "duration_ms": durations}
