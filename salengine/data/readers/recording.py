"""What every reader returns: gaze as the file has it, not yet placed on images."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...errors import UserError
from ...progress import Progress
from .file_names import unpacked_name

Scanpath = tuple[Mapping[str, str], Mapping[str, ArrayLike]]
"""Labels (image, subject and any others), and arrays (x and y in image pixels, and any others)."""

BOX = ["left", "top", "width", "height"]
VIEWING = ("subject", "group", "image", "trial")
_OVERFLOW = 32767


@dataclass(frozen=True, eq=False)
class Recording:
    path: Path
    format: str
    rows: pd.DataFrame
    """A row for each fixation or gaze sample, in the order of recording, with a unique index.

    It has x and y, and whichever of these the file gives:

    - image, subject, trial and eye, as text or whole numbers;
    - duration_ms, and onset_ms from the image's appearance, or else clock_ms, whose zero is not known;
    - order, a fixation's number in a file without times;
    - valid, and shown, which is false between trials;
    - placeholder, true for a row that only stands for a trial without any gaze;
    - `BOX`, the image's place in screen pixels. Where `centred` is true, left and top are its centre, and where
      `own_size` is true, the image's size takes the place of width and height;
    - data_loss (0 to 1) and trial_ms, which are the same throughout a trial.
    """
    extra: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Further columns of text, which have at least the index of `rows`."""
    frame: str = "either"
    """What x and y are measured on: "screen", "image", or "either" for the image unless the user gives a screen."""
    units: str = "pixels"
    """One of `ImportSettings.units`. It is "auto" where the file does not say."""
    origin: str = "top-left"
    screen: tuple[int, int] | None = None
    placement: str = "auto"
    """How the format's images always lie on the screen."""
    px_per_degree: float | None = None
    """In pixels of the frame, where the file or its data set states it."""
    benchmark_blur_px: float | None = None
    samples: bool = False
    latest_start_ms: float = 1000.0
    """If trials typically begin later than this on clock_ms, that clock does not restart with each image."""
    viewer: str = ""
    """The viewer's name if nothing else gives one, where the format has a file for each viewer."""
    member: str = ""
    """The file's path inside an archive."""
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

    @property
    def file(self) -> Path:
        """The path without its endings. A file in an archive is given as if the archive were a folder."""
        unpacked = self.path.parent / unpacked_name(self.path.name)
        whole = unpacked / self.member.lstrip("/")
        return whole.parent / whole.stem


def viewings(rows: pd.DataFrame) -> pd.Series:
    """A number for each row, the same for one viewer's one look at one image."""
    keys = [name for name in VIEWING if name in rows]
    if not keys:
        return pd.Series(0, rows.index)
    labels = rows[keys]
    firsts = run_starts(labels)
    numbers = np.zeros(len(firsts), np.intp)
    for _, column in labels.iloc[firsts].items():
        codes, distinct = pd.factorize(column.array, use_na_sentinel=False)
        numbers = pd.factorize(numbers * len(distinct) + codes)[0]
    return pd.Series(np.repeat(numbers.astype(np.int32), np.diff(firsts, append=len(rows))), rows.index)


def run_starts(columns: pd.DataFrame) -> NDArray[np.intp]:
    """Where a row differs from the one before. Samples come in long runs, for which most things are worked out once."""
    changes = np.zeros(len(columns), bool)
    changes[:1] = True
    for _, column in columns.items():
        values = (column.cat.codes if column.dtype == "category" else column).to_numpy()
        missing = pd.isna(values)
        changes[1:] |= (values[1:] != values[:-1]) & ~(missing[1:] & missing[:-1])
    return np.flatnonzero(changes)


def since_start(rows: pd.DataFrame, clock: pd.Series) -> pd.Series:
    """A recording's clock, counted from the first row of each viewing."""
    return clock - clock.groupby(viewings(rows)).transform("min")


def constant(label: str, rows: pd.DataFrame) -> pd.Categorical:
    """A column with one label in every row, which takes a byte a row."""
    return pd.Categorical.from_codes(np.zeros(len(rows), np.int8), [label])


def is_lost(x: pd.Series, y: pd.Series, from_corner: bool = True) -> pd.Series:
    """Where a tracker wrote a code for lost gaze: (0, 0), (-1, -1) and the like, or a number beyond any screen."""
    lost = ~np.isfinite(x) | ~np.isfinite(y) | (x.abs() >= _OVERFLOW)
    return lost | ((x == y) & (x <= 0)) if from_corner else lost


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
    others = [name for name in rows if name not in ("subject", "image", "trial") and rows[name].dtype == "category"]
    return Recording(path, title, rows.drop(columns=others), rows[others], frame="image")
