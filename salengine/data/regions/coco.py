"""COCO's instance, stuff and panoptic files (Lin et al. 2014; Kirillov et al. 2019)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...errors import UserError
from ...progress import Progress
from ..images import MAX_PIXELS
from .disk_index import DiskIndex
from .finder import ImageFinder
from .reading import Entry, json_items, reading, stated_shape
from .region import Region, Shape


def read_coco(path: Path, finder: ImageFinder, progress: Progress) -> Iterator[Entry]:
    with reading(path, "COCO JSON"):
        labels = _Labels(
            (str(each["id"]), str(each["name"] or "")) for each in json_items(path, "categories.item", progress)
        )
        annotations, images = DiskIndex(), DiskIndex()
        for image in json_items(path, "images.item", progress):
            if not (listed := images.get(image["id"])):
                images.add(image["id"], image)
            elif listed != [image]:
                raise ValueError(f"two images have the id {image['id']}")
        for annotation in json_items(path, "annotations.item", progress):
            annotations.add(annotation["image_id"], annotation)
        for key in annotations:
            if not images.get(key):
                yield Entry((f"the unlisted image {key}",), None, ())
        for key in progress.track(images, "Reading annotations"):
            (image,) = images.get(key)
            # LVIS gives only the address. An export's images often lie beside it.
            names = (f"{path.parent}/{image.get('file_name') or image.get('coco_url') or image['file_name']}",)
            stated = stated_shape(image.get("height"), image.get("width"))
            by_shape: dict[Shape | None, list[Region | None]] = defaultdict(list, {stated: []})
            # Masks are slow to decode, and people often hold only some of the images.
            for annotation in annotations.get(key) if finder.knows(names[0]) else ():
                panoptic = "segments_info" in annotation
                shape, regions = _panoptic(path, annotation, labels) if panoptic else _instance(annotation, labels)
                by_shape[shape or stated] += regions
            yield from (Entry(names, shape, regions) for shape, regions in by_shape.items())


class _Labels(dict[str, str]):
    def __missing__(self, key: str) -> str:
        raise ValueError(f"the category {key} is used but not listed under 'categories'")


def _instance(annotation: dict[str, Any], labels: _Labels) -> tuple[Shape | None, list[Region | None]]:
    """The size of its mask, if it has one, and the region."""
    label, outline = labels[str(annotation["category_id"])], annotation.get("segmentation")
    shape, region = None, None
    if isinstance(outline, dict):
        mask = _decode(outline["counts"], *outline["size"])
        shape, region = (mask.shape[0], mask.shape[1]), Region.from_mask(label, mask)
    else:
        if outline:
            region = Region.from_polygons(label, outline if isinstance(outline[0], list) else [outline])
        if region is None and annotation.get("bbox"):
            if len(annotation["bbox"]) != 4:
                raise ValueError(f"the bbox {annotation['bbox']} is not x, y, width, height")
            region = Region.from_corner(label, *annotation["bbox"])
    # Only a model's output has a score.
    return shape, [replace(region, model_labelled=True) if region and "score" in annotation else region]


def _panoptic(path: Path, annotation: dict[str, Any], labels: _Labels) -> tuple[Shape, list[Region | None]]:
    folders = (path.with_suffix(""), path.with_suffix("") / path.stem, path.parent.parent / path.stem, path.parent)
    file = next((each for folder in folders if (each := folder / annotation["file_name"]).is_file()), None)
    if file is None:
        raise UserError(f"{path} needs its PNG masks in {folders[0]}, where {annotation['file_name']} is missing.")
    with reading(file, "PNG"), Image.open(file, formats=["PNG"]) as image:
        ids = np.asarray(image.convert("RGB")) @ np.array([1, 1 << 8, 1 << 16], np.int32)
    regions = [
        Region.from_mask(labels[str(segment["category_id"])], ids == int(segment["id"]))
        for segment in annotation["segments_info"]
    ]
    if regions and not any(regions):
        raise UserError(f"{file} holds none of the segments that {path.name} lists for it.")
    return ids.shape, regions


def _decode(counts: str | list[int], height: int, width: int) -> NDArray[np.bool_]:
    """Runs of background and region alternate down the columns."""
    runs = _unpack(counts) if isinstance(counts, str) else counts
    if height * width > MAX_PIXELS or sum(runs) != height * width or min(runs) < 0:
        raise ValueError(f"a mask's run lengths do not fit its size of {width}x{height}")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(width, height).T


def _unpack(text: str) -> list[int]:
    """A character holds five bits of a signed number and a flag for more. From the fourth, runs are differences."""
    runs: list[int] = []
    value = shift = 0
    for character in text:
        code = ord(character) - ord("0")
        value |= (code & 0x1F) << shift
        shift += 5
        if not code & 0x20:
            runs.append(value - (1 << shift if code & 0x10 else 0) + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs
