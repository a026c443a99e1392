"""Recognising a format of regions by its content."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import ijson

from ...errors import UserError
from ...progress import SILENT, Progress
from ..images import SUFFIXES
from .annotated import AnnotatedImages
from .coco import read_coco
from .finder import ImageFinder, files_below
from .labelme import read_labelme
from .masks import read_masks
from .reading import Entry, json_stream, reading
from .source import RegionSource
from .visual_genome import read_visual_genome

_KEYS = {
    "shapes": "LabelMe",
    "imagePath": "LabelMe",
    "images": "COCO",
    "annotations": "COCO",
    "categories": "COCO",
    "item.objects": "Visual Genome",
    "item.attributes": "Visual Genome",
}
_FORMATS = "Give Visual Genome's objects.json or attributes.json, a COCO file, LabelMe files, or a folder of masks."


def open_regions(path: Path | str, images_folder: Path | str, progress: Progress = SILENT) -> RegionSource:
    """The regions in an annotation file or a folder of them, for the images in and below `images_folder`."""
    path, folder = Path(path).resolve(), Path(images_folder).resolve()
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    if not folder.is_dir():
        raise UserError(f"There is no folder of images {folder}.")
    entries, finder = _read(path, folder, progress)
    source = AnnotatedImages(entries, finder, progress)
    if not len(source) and source.skipped.total:
        raise UserError(f"{folder} holds no usable image for the annotations in {path}. {source.skipped}")
    if not source.any_regions:
        raise UserError(f"{path} holds no labelled regions for the images in {folder}.")
    return source


def _read(path: Path, folder: Path, progress: Progress) -> tuple[Iterator[Entry], ImageFinder]:
    def files(kind: str) -> Iterator[Path]:
        return (file for file in _candidates(path) if _format(file) == kind)

    kinds = {_format(file) for file in progress.track(_candidates(path), "Listing annotations")} - {""}
    if len(kinds) > 1:
        raise UserError(
            f"{path} holds {' and '.join(sorted(kinds))} annotations. Choose a file or folder with one kind."
        )
    if not kinds:
        if path.is_file() or path == folder or not any(files_below(path, SUFFIXES)):
            raise UserError(f"{path} holds no annotations in a known format. {_FORMATS}")
        inner = f"{path.relative_to(folder).as_posix()}/" if path.is_relative_to(folder) else "/"
        finder = ImageFinder(folder, progress, lambda name: not name.startswith(inner))
        return read_masks(path, finder, progress), finder
    finder = ImageFinder(folder, progress)
    if kinds == {"LabelMe"}:
        return read_labelme(files("LabelMe"), progress), finder
    if kinds == {"Visual Genome"}:
        # Its scene graphs repeat the objects.
        chosen = sorted(files("Visual Genome"))
        named = [file for file in chosen if file.name.lower().startswith(("objects", "attributes"))]
        return read_visual_genome(named or chosen, progress), finder
    first, *others = sorted(files("COCO"))
    if others:
        # Each split may use the same image names.
        raise UserError(f"{path} holds several COCO files, such as {first.name} and {others[0].name}. Choose one.")
    return read_coco(first, finder, progress), finder


def _candidates(path: Path) -> Iterator[Path]:
    return iter([path]) if path.is_file() else (path / name for name in files_below(path, (".json", ".xml")))


def _format(path: Path) -> str:
    """The format's name, or "" for some other file."""
    if path.suffix.lower() == ".xml":
        with reading(path, "XML"), path.open("rb") as file:
            _, root = next(ElementTree.iterparse(file, ["start"]))
        return "LabelMe" if root.tag.rpartition("}")[2] == "annotation" else ""
    if path.suffix.lower() == ".json":
        with reading(path, "JSON"), json_stream(path) as stream:
            events = islice(ijson.parse(stream), 100_000)
            return next((_KEYS[prefix] for prefix, _, _ in events if prefix in _KEYS), "")
    return ""
