"""Saliency4ASD: `Images/1.png`, with `ASD/ASD_scanpath_1.txt` and `TD/TD_scanpath_1.txt`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ....errors import UserError
from ....progress import Progress
from ...images import find_images
from .layout import Layout, child

if TYPE_CHECKING:
    from ..recording import Recording, Scanpath


def find(folder: Path) -> Layout | None:
    root = child(folder, "trainingdata") or folder
    files = [path for group in ("ASD", "TD") for path in sorted(root.glob(f"{group}/{group}_scanpath_*.txt"))]
    if not files or not (images := child(root, "images")):
        return None

    def read(progress: Progress) -> Recording:
        from ..recording import from_files

        return from_files(root, "Saliency4ASD", files, _scanpaths, progress)

    return Layout(find_images(images), {root: read})


def _scanpaths(path: Path) -> Iterator[Scanpath]:
    """The files name no children: the next one starts where Idx is 0 again."""
    from ..tables import Table
    from ..text import open_texts

    wanted = ("idx", "x", "y", "duration")
    if not (table := Table.find(open_texts(path)[0], lambda table: set(wanted) <= set(table.keys))):
        raise UserError(f"{path} needs the columns Idx, x, y and duration.")
    names = [table.header[table.keys.index(name)] for name in wanted]
    rows = table.read((), names)[names].set_axis(["index", "x", "y", "duration_ms"], axis=1)
    group, _, image = path.stem.partition("_scanpath_")
    for number, own in rows.groupby((rows.pop("index") == 0).cumsum()):
        yield {"image": image, "subject": f"{group}-{image}-{number}", "group": group}, dict(own.items())
