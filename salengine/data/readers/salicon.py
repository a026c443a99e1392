"""SALICON's annotations: the JSON file of its first release, and the later MATLAB file for each image."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import UserError
from ..import_settings import ImportSettings
from . import mat
from .json_records import records_in
from .recording import Recording, Scanpath, from_scanpaths, matlab_points
from .text import Text

TITLE = "SALICON"


def read_annotations(text: Text, settings: ImportSettings) -> Recording | None:
    # COCO's own annotations often lie beside the images, and are too large to parse for nothing.
    if not (records := records_in(text, "fixations", "annotations")):
        return None
    content, scanpaths, place = records[0], [], "images"
    try:
        names = {image["id"]: str(image["file_name"]) for image in content["images"]}
        for number, entry in enumerate(content["annotations"]):
            place = f"annotations[{number}]"
            labels = {"image": names[entry["image_id"]], "subject": str(entry.get("worker_id", ""))}
            scanpaths.append((labels, matlab_points(entry["fixations"], rows_first=True)))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{text}: {place} is not in SALICON's layout.") from error
    return from_scanpaths(text.path, TITLE, scanpaths)


def read(path: Path, content: dict[str, Any]) -> Recording | None:
    return from_scanpaths(path, TITLE, scanpaths(path, content)) if "gaze" in content else None


def scanpaths(path: Path, content: dict[str, Any]) -> Iterator[Scanpath]:
    """These files do not identify workers, so each scanpath has a name of its own."""
    try:
        for number, worker in enumerate(mat.cells(content["gaze"]), 1):
            labels = {"image": path.stem, "subject": f"{path.stem.rpartition('_')[2].lstrip('0')}-{number}"}
            yield labels, matlab_points(worker["fixations"], rows_first=False)
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise UserError(f"{path}: each entry of 'gaze' needs 'fixations', with a column each for x and y.") from error
