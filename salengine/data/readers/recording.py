"""What every reader returns: gaze as the file has it, not yet placed on images."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...errors import UserError
from ...progress import Progress

Scanpath = tuple[Mapping[str, str], Mapping[str, ArrayLike]]
"""Labels (image, subject and any others), and arrays (x and y in image pixels, and any others)."""

BOX = ["left", "top", "width", "height"]
VIEWING = ("subject", "image", "trial")


@dataclass(frozen=True, eq=False)
class Recording:
    path: Path
    format: str
    rows: pd.DataFrame
    """A row for each fixation or gaze sample, in the order of recording, with a unique index.

    It has x and y, and whichever the file gives of: image, subject, trial and eye (text); duration_ms; onset_ms, from
    the image's appearance; valid (bool); and `BOX`, the image's place in screen pixels.
    """
    extra: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Further columns of text, which have at least the index of `rows`."""
    frame: str = "either"
    """What x and y are measured on: "screen", "image", or "either" for the image unless the user gives a screen."""
    units: str = "pixels"
    """Or "fractions" of the frame, or "auto" where the file does not say."""
    origin: str = "top-left"
    screen: tuple[int, int] | None = None
    px_per_degree: float | None = None
    """In pixels of the frame, where the file or its data set states it."""
    benchmark_blur_px: float | None = None
    samples: bool = False
    viewer: str = ""
    """The viewer's name if nothing else gives one, where the format has a file for each viewer."""
    sheet: str = ""
    image: str = ""
    """What the image is likely to be called, if `rows` name none."""
    drop_first: bool = False
    """The data set's convention leaves out each trial's first fixation."""
    header: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    """Which of `header` plays each role."""
    remarks: tuple[str, ...] = ()
    """A sentence for each thing that was concluded, not read."""


def viewings(rows: pd.DataFrame) -> pd.Series:
    """A number for each row, the same for one viewer's one look at one image."""
    keys = [name for name in VIEWING if name in rows]
    if not keys:
        return pd.Series(0, rows.index)
    return rows.groupby(keys, observed=True, sort=False, dropna=False).ngroup()


def since_start(rows: pd.DataFrame, clock: pd.Series) -> pd.Series:
    """A recording's clock, counted from the first row of each viewing."""
    return clock - clock.groupby(viewings(rows)).transform("min")


def matlab_points(indices: ArrayLike, *, rows_first: bool) -> dict[str, ArrayLike]:
    """x and y from pairs of pixel indices that count from 1."""
    pairs = np.asarray(indices, float)
    if pairs.size and pairs.shape[-1:] != (2,):
        raise ValueError("not pairs")
    return dict(zip("yx" if rows_first else "xy", pairs.reshape(-1, 2).T - 1, strict=True))


def from_files(
    folder: Path, title: str, files: Sequence[Path], read: Callable[[Path], Iterable[Scanpath]], progress: Progress
) -> Recording:
    """One recording from many small files. A broken one is remarked on, unless all are."""
    scanpaths, broken = [], []
    for path in progress.track(files, f"Reading {title}"):
        try:
            scanpaths += list(read(path))
        except UserError as error:
            broken.append(str(error))
    if broken and not scanpaths:
        raise UserError(broken[0])
    return replace(from_scanpaths(folder, title, scanpaths), remarks=tuple(broken))


def from_scanpaths(path: Path, title: str, scanpaths: Iterable[Scanpath]) -> Recording:
    pairs = list(scanpaths)
    counts = [np.size(arrays["x"]) for _, arrays in pairs]
    rows = pd.DataFrame(index=range(sum(counts)))
    for name in dict.fromkeys(["x", "y", *(name for _, arrays in pairs for name in arrays)]):
        parts = [
            np.ravel(arrays[name]) if name in arrays else np.full(n, np.nan)
            for (_, arrays), n in zip(pairs, counts, strict=True)
        ]
        rows[name] = np.concatenate([np.empty(0), *parts])
    for name in dict.fromkeys(["image", *(name for labels, _ in pairs for name in labels)]):
        rows[name] = pd.Categorical([labels.get(name, "") for labels, _ in pairs]).repeat(counts)
    others = [name for name in rows if name not in VIEWING and rows[name].dtype == "category"]
    return Recording(path, title, rows.drop(columns=others), rows[others], frame="image")
