"""Maps that mark each fixated pixel, as pictures, NumPy arrays or MATLAB matrices. They have no viewers or times."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...errors import UserError
from ...progress import Progress
from ..images import load_image
from . import mat
from .recording import Recording, Scanpath, from_files

TITLE = "Fixation maps"

_TAIL = re.compile(r"[_-](fix_?(pts|maps?|locs)|fixations?(_?map)?|fix|pts)$", re.IGNORECASE)
_LARGEST_COUNT = 100


def read(folder: Path, files: list[Path], progress: Progress, category: bool = False) -> Recording:
    """A map is named like its image, and is stretched over it. With `category`, its folder is an extra column."""

    def scanpaths(path: Path) -> Iterator[Scanpath]:
        labels = {"image": path.relative_to(folder).with_name(_TAIL.sub("", path.stem)).as_posix()}
        counts = _counts(path)
        rows, columns = (np.repeat(index, counts[counts > 0]) for index in np.nonzero(counts))
        points = {"x": (columns + 0.5) / counts.shape[1], "y": (rows + 0.5) / counts.shape[0]}
        yield labels | ({"category": path.parent.name} if category else {}), points

    return replace(from_files(folder, TITLE, files, scanpaths, progress), units="fractions")


def _counts(path: Path) -> NDArray[np.intp]:
    values = np.nan_to_num(_values(path))
    if path.suffix.lower() in (".jpg", ".jpeg", ".webp"):
        # Compression leaves faint echoes round each point.
        values = values > 127
    marked = values > 0
    inner = marked[1:-1, 1:-1] & marked[:-2, 1:-1] & marked[2:, 1:-1] & marked[1:-1, :-2] & marked[1:-1, 2:]
    if inner.sum() > 0.3 * marked.sum():
        raise UserError(f"{path} is a blurred heat map. Fixations need a map of single pixels, or a table.")
    counted = values.max() <= _LARGEST_COUNT and (values[marked] % 1 == 0).all()
    return (values * marked if counted else marked).astype(np.intp)


def _values(path: Path) -> NDArray:
    if path.suffix.lower() == ".mat":
        arrays = list(mat.load(path).values())
    elif path.suffix.lower() == ".npy":
        try:
            arrays = [np.load(path, allow_pickle=False)]
        except Exception as error:  # NumPy parses the header as Python, with all the errors of that.
            raise UserError(f"Cannot read {path} as an array of numbers: {error}") from error
    else:
        return load_image(path).max(2)
    maps = [
        a for a in arrays if isinstance(a, np.ndarray) and a.ndim == 2 and a.dtype.kind in "buif" and min(a.shape) > 4
    ]
    if len(maps) != 1:
        raise UserError(f"{path} does not hold exactly one map.")
    return maps[0]
