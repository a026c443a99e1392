"""A folder of images beside a folder of fixation maps that are named like them."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ....progress import Progress
from ...images import SUFFIXES, find_files, find_images
from .layout import Layout, child

if TYPE_CHECKING:
    from ..recording import Recording

_FOLDERS = ("fixpts", "fixation_maps", "fixationmaps", "allfixationmaps", "fixmaps", "fixations", "fixation", "maps")


def find(folder: Path) -> Layout | None:
    images, maps = child(folder, "images", "stimuli", "allstimuli"), child(folder, *_FOLDERS)
    if not images or not maps or not files(maps):
        return None
    tables = [path for path in find_files(folder, (".csv", ".tsv", ".xlsx", ".asc")) if path.name != "split.csv"]
    # Beside a table, maps were most likely made from it.
    return Layout(find_images(images), dict.fromkeys(tables) or {maps: reader(maps)}, certain=False)


def files(folder: Path) -> list[Path]:
    """One kind of map. MIT1003 has a blurred `_fixMap` beside each `_fixPts`."""
    found = find_files(folder, (".mat",)) or find_files(folder, (".npy",)) or find_files(folder, SUFFIXES)
    return [path for path in found if path.stem.lower().endswith("fixpts")] or found


def reader(folder: Path, category: bool = False) -> Callable[[Progress], Recording]:
    def read(progress: Progress) -> Recording:
        from .. import fixation_maps

        return fixation_maps.read(folder, files(folder), progress, category)

    return read
