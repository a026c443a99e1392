"""Folders of mask images, in the layouts that the manual lists."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from ...errors import UserError
from ...progress import Progress
from ..encoding import read_lines
from ..images import SUFFIXES
from .finder import ImageFinder, files_below
from .reading import Entry, reading
from .region import Region

_NAME_FILES = ("labels.txt", "class_names.txt", "classes.txt")
_NO_LABELS = ("background", "_background_", "__ignore__", "unlabeled", "unlabelled", "void")

Layout = Callable[[PurePosixPath, ImageFinder], tuple[str, str] | None]
"""Gives the image's name and the label, for a mask's path in its folder. No label means that the path gives none."""


def read_masks(folder: Path, finder: ImageFinder, progress: Progress) -> Iterator[Entry]:
    names = _class_names(folder)
    layout = _named_as_image if names else _choose_layout(folder, finder)
    for file in progress.track(_masks(folder, finder), "Reading masks"):
        if (meaning := layout(file, finder)) is None or not finder.knows(meaning[0]):
            yield Entry((meaning[0] if meaning else file.stem,), None, ())
            continue
        path, (image_name, label) = folder / file, meaning
        with reading(path, "mask data"), Image.open(path, formats=["PNG", "JPEG", "TIFF", "BMP", "WEBP"]) as stored:
            image = ImageOps.exif_transpose(stored)
            if names:
                regions = _classes(path, np.asarray(image), names)
            else:
                inside = _inside(path, image, lossy=stored.format in ("JPEG", "WEBP"), labelled=bool(label))
                regions = [Region.from_mask(label or folder.name, inside)]
        yield Entry((image_name,), (image.height, image.width), regions)


def _masks(folder: Path, finder: ImageFinder) -> Iterator[PurePosixPath]:
    inner = f"{finder.folder.relative_to(folder).as_posix()}/" if finder.folder.is_relative_to(folder) else "/"
    return (PurePosixPath(name) for name in files_below(folder, SUFFIXES) if not name.startswith(inner))


def _concept_folders(file: PurePosixPath, _finder: ImageFinder) -> tuple[str, str] | None:
    return ("/".join([*file.parts[1:-1], file.stem]), file.parts[0]) if file.parent.name else None


def _image_folders(file: PurePosixPath, _finder: ImageFinder) -> tuple[str, str] | None:
    return (str(file.parent), file.stem) if file.parent.name else None


def _image_then_concept(file: PurePosixPath, finder: ImageFinder) -> tuple[str, str] | None:
    if finder.knows(file.stem):
        return None
    for gap in reversed(list(re.finditer(r"[-_ .]", file.stem))):
        if finder.knows(stem := file.stem[: gap.start()]):
            return str(file.parent / stem), file.stem[gap.end() :]
    return None


def _named_as_image(file: PurePosixPath, _finder: ImageFinder) -> tuple[str, str]:
    return str(file.with_suffix("")), ""


def _choose_layout(folder: Path, finder: ImageFinder) -> Layout:
    """The one that finds an image for most masks."""
    counts: dict[Layout, int] = dict.fromkeys(
        (_concept_folders, _image_folders, _image_then_concept, _named_as_image), 0
    )
    for file in _masks(folder, finder):
        for layout in counts:
            counts[layout] += bool((meaning := layout(file, finder)) and finder.knows(meaning[0]))
    best = max(counts, key=counts.__getitem__)
    if not counts[best]:
        raise UserError(
            f"No mask in {folder} is named after an image in {finder.folder}. "
            "Name masks CONCEPT/IMAGE.png, IMAGE/CONCEPT.png or IMAGE_CONCEPT.png."
        )
    if counts[_concept_folders] == counts[_image_folders] == counts[best]:
        raise UserError(
            f"Both the folders and the files in {folder} are named after images, so it is unclear which name the "
            "concepts. Name the masks IMAGE_CONCEPT.png."
        )
    return best


def _inside(path: Path, image: Image.Image, lossy: bool, labelled: bool) -> NDArray[np.bool_]:
    """What is opaque, if anything is transparent, and otherwise what is not black."""
    if image.has_transparency_data and (alpha := np.asarray(image.convert("RGBA"))[..., 3]).min() == 0:
        return alpha > alpha.max() / 2
    values = np.asarray(image) if image.mode.startswith(("I", "F")) else np.asarray(image.convert("RGB")).max(2)
    lit = values[values > 0]
    white = lossy or image.mode == "F" or lit.max(initial=0) in (255, 65535)
    if not labelled and lit.size and lit.max() > 1 and not (white and np.median(lit[lit > lit.max() / 8]) > 200):
        raise UserError(f"{path} seems to number classes. List their names in {path.parent / _NAME_FILES[0]}.")
    # Many levels up to white are soft edges or compression noise; other levels number the instances.
    soft = lossy or (white and len(np.unique(lit)) > 8)
    return values > (max(values.max(), 32 if lossy else 0) / 2 if soft else 0)


def _class_names(folder: Path) -> dict[int, str]:
    """From lines of "3 sky", or of names alone that count from 0."""
    path = next((folder / name for name in _NAME_FILES if (folder / name).is_file()), None)
    lines = [line.strip() for line in read_lines(path)] if path else []
    lines = [line for line in lines if line and not line.startswith("#")]
    numbered = [match for line in lines if (match := re.fullmatch(r"(\d+)[\s:,;=]+(.+)", line))]
    if len(numbered) == len(lines):
        return {int(match[1]): match[2] for match in numbered}
    if numbered:
        raise UserError(f"{path} numbers only some of its lines. Number all of them, as in '3 sky', or none.")
    # The desktop LabelMe starts its list with a class for -1.
    return dict(enumerate(lines, -1 if lines[0] == "__ignore__" else 0))


def _classes(path: Path, values: NDArray[Any], names: dict[int, str]) -> list[Region | None]:
    if values.ndim == 3:
        if (values[..., :3] != values[..., :1]).any():
            raise UserError(f"{path} is in colour. Save class numbers as a grey or palette PNG.")
        values = values[..., 0]
    present = [int(value) for value in np.unique(values)]
    if unnamed := [value for value in present if value not in names and value not in (0, 255)]:
        raise UserError(
            f"{path} holds the class {unnamed[0]}, which the list of names lacks. Unnumbered names count from 0."
        )
    kept = (value for value in present if value in names and names[value].lower() not in _NO_LABELS)
    return [Region.from_mask(names[value], values == value) for value in kept]
