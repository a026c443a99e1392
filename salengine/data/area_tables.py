"""Areas of interest in tables. What is written, measures and all, reads back as the same areas."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import UserError
from .area_measures import Measures
from .areas import Area, Areas, with_one_spelling
from .images import Stimulus
from .names import ImageIndex
from .readers.columns import IMAGE
from .readers.tables import Table
from .readers.text import open_texts

_TEXTS = {"image": IMAGE, "name": ("name|area|aoi|label|(area|aoi)(name|label)",), "shape": ("shape",)}
_BETWEEN_SHAPES = "|"
_BOX = {"left": "left|x", "top": "top|y", "width": "width|w", "height": "height|h"}


def read_areas(path: Path, stimuli: Sequence[Stimulus], decimal: str = "auto") -> tuple[Areas, list[str]]:
    """The areas in a table of image, name, left, top, width and height, and the image names that fit no one image.

    A `shape` column may say ellipse or polygon, and a polygon has its corners in `points` as "x y x y x y".
    Several shapes in one row have "|" between them in both columns.
    """

    def columns(table: Table) -> dict[str, str]:
        roles = (
            _TEXTS
            | {"points": ("points",), "found": ("modellabelled",)}
            | {role: (f"({one})(px)?",) for role, one in _BOX.items()}
        )
        found = {role: name for role, patterns in roles.items() if (name := table.column(*patterns))}
        return found if {"image", "name", *_BOX} <= found.keys() else {}

    table = next(filter(None, (Table.find(text, columns) for text in open_texts(path))), None)
    if table is None:
        raise UserError(f"{path} needs a header with the columns image, name, {', '.join(_BOX)}.")
    names = columns(table)
    frame = table.read([n for role, n in names.items() if role not in _BOX], [names[role] for role in _BOX], decimal)
    rows = frame.rename(columns={name: role for role, name in names.items()}).to_dict("index")
    matches = ImageIndex(stimuli).match(row["image"] for row in rows.values())
    areas: dict[str, tuple[Area, ...]] = {}
    for line, row in rows.items():
        try:
            shapes = _areas(row)
        except UserError as error:
            raise UserError(f"{table.text}, line {line}: {error}") from error
        if len(images := matches[row["image"]]) == 1:
            areas[images[0]] = (*areas.get(images[0], ()), *shapes)
    unmatched = [name for name, images in matches.items() if len(images) != 1]
    if not areas:
        raise UserError(f"No area in {path} lies on one of the images." + f" It names {unmatched[:3]}." * bool(rows))
    if all(max(area.box) <= 1 for on_image in areas.values() for area in on_image):
        raise UserError(f"The areas in {path} lie between 0 and 1. Give them in the images' pixels.")
    return with_one_spelling(areas), unmatched


def _areas(row: Mapping) -> list[Area]:
    shapes = [shape.strip() or "rectangle" for shape in row.get("shape", "").lower().split(_BETWEEN_SHAPES)]
    name, found = row["name"], row.get("found", "").lower() in ("true", "yes", "1")
    if len(shapes) == 1 and shapes != ["polygon"]:
        left, top, width, height = (row[role] for role in _BOX)
        if width <= 0 or height <= 0:
            raise UserError(f"The area {name!r} needs a width and a height above 0.")
        return [Area(name, shapes[0], ((left, top), (left + width, top + height)), found)]
    try:
        texts = row.get("points", "").split(_BETWEEN_SHAPES)
        corners = [np.array(re.split(r"[\s,;]+", text.strip()), float).reshape(-1, 2).tolist() for text in texts]
        return [
            Area(name, shape, tuple(map(tuple, points)), found) for shape, points in zip(shapes, corners, strict=True)
        ]
    except ValueError as error:
        raise UserError(f"The points of {name!r} are not pairs of numbers, as in 0 0 40 0 20 30.") from error


def area_table(areas: Areas, measured: Mapping[str, Sequence[Measures]] | None = None) -> pd.DataFrame:
    """A row for each drawn shape, and one for all that a model found of a name on an image.

    With `measured`, only those images are listed, and the measures stand in the first row of each name.
    """
    rows = []
    for image in areas if measured is None else measured:
        unwritten = {entry.name: asdict(entry) for entry in (measured or {}).get(image, ())}
        groups: dict[str | int, list[Area]] = {}
        for index, area in enumerate(areas[image]):
            groups.setdefault(area.name if area.model_labelled else index, []).append(area)
        rows += [{"image": image} | unwritten.pop(group[0].name, {}) | _cells(group) for group in groups.values()]
    measures = ["name"] if measured is None else [field.name for field in fields(Measures)]
    return pd.DataFrame(rows, columns=["image", *measures, "shape", *_BOX, "points", "model_labelled"])


def _cells(shapes: Sequence[Area]) -> dict[str, object]:
    """The box is the one around all the shapes."""
    boxes = np.array([area.box for area in shapes])
    corner = boxes[:, :2].min(0)
    size = (boxes[:, 2:].max(0) - corner).round(6)
    box_says_all = len(shapes) == 1 and shapes[0].shape != "polygon"
    points = [" ".join(f"{x:.8g} {y:.8g}" for x, y in area.points) for area in shapes]
    return dict(zip(_BOX, (*corner, *size), strict=True)) | {
        "name": shapes[0].name,
        "shape": _BETWEEN_SHAPES.join(area.shape for area in shapes),
        "points": "" if box_says_all else _BETWEEN_SHAPES.join(points),
        "model_labelled": shapes[0].model_labelled,
    }
