"""LabelMe: the web tool's XML (Russell et al. 2008) and the desktop program's JSON, one file for each image."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Any
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from ...files import read_json
from ...progress import Progress
from ..images import SUFFIXES
from .reading import Entry, reading, stated_shape
from .region import Region

_NO_LABELS = ("__ignore__", "_background_")
_STROKE_RADIUS = 5
"""Of points and lines, as the desktop program exports them."""
_CIRCLE = np.exp(2j * np.pi * np.arange(64) / 64).view(float).reshape(-1, 2)


def read_labelme(paths: Iterable[Path], progress: Progress) -> Iterator[Entry]:
    for path in progress.track(paths, "Reading annotations"):
        is_xml = path.suffix.lower() == ".xml"
        with reading(path, "LabelMe XML" if is_xml else "LabelMe JSON"):
            yield _read_xml(path) if is_xml else _read_json(path)


def _names(path: Path, stated: str) -> tuple[str, ...]:
    """The file's own name comes first, because the name inside goes stale when files are renamed or copied."""
    stated = stated.strip()
    written = PureWindowsPath(stated)
    if written.stem == path.stem:
        return (f"{path.parent}/{stated}",)
    ending = written.suffix if written.suffix.lower() in SUFFIXES and not path.stem.lower().endswith(SUFFIXES) else ""
    return (f"{path.with_suffix('')}{ending}", *([f"{path.parent}/{stated}"] if stated else []))


def _read_xml(path: Path) -> Entry:
    root = ElementTree.parse(path).getroot()
    regions = []
    for thing in root.iterfind(".//{*}object"):
        label = thing.findtext("{*}name", "").strip()
        if thing.findtext("{*}deleted", "").strip().lower() in ("1", "true", "yes"):
            continue
        if polygons := thing.findall("{*}polygon"):
            outlines = [[_numbers(point, "x", "y") for point in each.iterfind("{*}pt")] for each in polygons]
            regions.append(Region.from_polygons(label, outlines))
        else:
            for box in thing.findall("{*}segm/{*}box") + thing.findall("{*}bndbox"):
                x0, y0, x1, y1 = _numbers(box, "xmin", "ymin", "xmax", "ymax")
                regions.append(Region.from_corner(label, x0, y0, x1 - x0, y1 - y0))
    shape = stated_shape(
        root.findtext("{*}imagesize/{*}nrows") or root.findtext("{*}size/{*}height"),
        root.findtext("{*}imagesize/{*}ncols") or root.findtext("{*}size/{*}width"),
    )
    return Entry(_names(path, root.findtext("{*}filename", "")), shape, regions)


def _numbers(element: ElementTree.Element, *tags: str) -> list[float]:
    return [float(element.findtext(f"{{*}}{tag}", "")) for tag in tags]


def _read_json(path: Path) -> Entry:
    content = read_json(path)
    regions = [_region(shape) for shape in content["shapes"] or () if shape["label"] not in (*_NO_LABELS, None)]
    size = stated_shape(content.get("imageHeight"), content.get("imageWidth"))
    return Entry(_names(path, content.get("imagePath") or ""), size, regions)


def _region(shape: dict[str, Any]) -> Region | None:
    label, kind = str(shape["label"]).strip(), shape.get("shape_type") or "polygon"
    points = np.array(shape["points"], float).reshape(-1, 2)
    if not len(points):
        return None
    (x0, y0), (x1, y1) = points.min(0).tolist(), points.max(0).tolist()
    if kind == "rectangle":
        return Region(label, (x0, y0, x1, y1))
    if kind == "mask":
        with Image.open(io.BytesIO(base64.b64decode(shape["mask"])), formats=["PNG"]) as image:
            mask = np.asarray(image.convert("L")) > 0
        return Region.from_mask(label, mask, (int(x0), int(y0), int(x0) + mask.shape[1], int(y0) + mask.shape[0]))
    if kind in ("polygon", "oriented_rectangle", "rotation"):
        return Region.from_polygons(label, [points])
    if kind == "circle":
        return Region.from_polygons(label, [points[0] + _CIRCLE * np.linalg.norm(points[1] - points[0])])
    if kind in ("point", "points", "line", "linestrip"):
        parts = [point + _CIRCLE * _STROKE_RADIUS for point in points]
        for start, end in pairwise(points if kind.startswith("line") else ()):
            if length := np.linalg.norm(end - start):
                side = (end - start)[::-1] * (1, -1) * _STROKE_RADIUS / length
                parts.append(np.array([start + side, end + side, end - side, start - side]))
        return Region.from_polygons(label, parts)
    raise ValueError(f"{label!r} has the unknown shape type {kind!r}")
