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
_BOX = {"left": "left|x", "top": "top|y", "width": "width|w", "height": "height|h"}


def read_areas(path: Path, stimuli: Sequence[Stimulus], decimal: str = "auto") -> tuple[Areas, list[str]]:
    """The areas in a table of image, name, left, top, width and height, and the image names that fit no one image.

    A `shape` column may say ellipse or polygon, and a polygon has its corners in `points` as "x y x y x y".
    """

    def columns(table: Table) -> dict[str, str]:
        roles = _TEXTS | {"points": ("points",)} | {role: (f"({one})(px)?",) for role, one in _BOX.items()}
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
            area = _area(row)
        except UserError as error:
            raise UserError(f"{table.text}, line {line}: {error}") from error
        if len(images := matches[row["image"]]) == 1:
            areas[images[0]] = (*areas.get(images[0], ()), area)
    unmatched = [name for name, images in matches.items() if len(images) != 1]
    if not areas:
        raise UserError(f"No area in {path} lies on one of the images." + f" It names {unmatched[:3]}." * bool(rows))
    if all(max(area.box) <= 1 for on_image in areas.values() for area in on_image):
        raise UserError(f"The areas in {path} lie between 0 and 1. Give them in the images' pixels.")
    return with_one_spelling(areas), unmatched


def _area(row: Mapping) -> Area:
    shape = row.get("shape", "").lower() or "rectangle"
    if shape != "polygon":
        left, top, width, height = (row[role] for role in _BOX)
        if width <= 0 or height <= 0:
            raise UserError(f"The area {row['name']!r} needs a width and a height above 0.")
        return Area(row["name"], shape, ((left, top), (left + width, top + height)))
    try:
        corners = np.array(re.split(r"[\s,;]+", row.get("points", "")), float).reshape(-1, 2)
    except ValueError as error:
        raise UserError(f"The points of {row['name']!r} are not pairs of numbers, as in 0 0 40 0 20 30.") from error
    return Area(row["name"], shape, tuple(map(tuple, corners.tolist())))


def area_table(areas: Areas, measured: Mapping[str, Sequence[Measures]]) -> pd.DataFrame:
    """A row for each shape on the measured images. The measures stand in the first row of each name."""
    rows = []
    for image, entries in measured.items():
        unwritten = {entry.name: asdict(entry) for entry in entries}
        for area in areas[image]:
            left, top, right, bottom = area.box
            box = dict(zip(_BOX, (left, top, right - left, bottom - top), strict=True))
            points = " ".join(f"{x:.8g} {y:.8g}" for x, y in area.points) if area.shape == "polygon" else ""
            texts = {"image": image, "name": area.name, "shape": area.shape, "points": points}
            rows.append(unwritten.pop(area.name, {}) | box | texts)
    return pd.DataFrame(rows, columns=["image", *(field.name for field in fields(Measures)), "shape", *_BOX, "points"])
