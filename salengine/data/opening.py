"""From paths that a user gives to a `Dataset`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import UserError
from ..progress import SILENT, Progress
from .dataset import Dataset
from .fixations import Fixations
from .images import SUFFIXES, Stimulus, find_images
from .readers import mat

FIXATION_SUFFIXES = (".mat", ".csv", ".tsv", ".txt")


def open_dataset(
    paths: Path | str | Sequence[Path | str],
    fixations: Sequence[Path | str] = (),
    *,
    px_per_degree: float | None = None,
    progress: Progress = SILENT,
) -> Dataset:
    """Open any mix of data set folders, folders of images, images and fixation files.

    Files in `fixations` take the place of those that a data set folder holds.
    """
    paths = [Path(paths)] if isinstance(paths, Path | str) else [Path(p) for p in paths]
    images: list[Path] = []
    files: list[Path] = []
    splits: dict[str, str] = {}
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist.")
        if path.is_dir():
            images += find_images(path / "stimuli" if (path / "stimuli").is_dir() else path)
            if (path / "eye/fixations.mat").exists():
                files.append(path / "eye/fixations.mat")
            if (path / "split.csv").exists():
                splits |= dict(line.split(",") for line in (path / "split.csv").read_text().split()[1:])
        elif path.suffix.lower() in SUFFIXES:
            images.append(path)
        else:
            files.append(path)
    stimuli, problems = _stimuli(images, progress)
    by_name = {s.name: s for s in stimuli}
    kept: dict[str, Fixations] = {}
    dropped: Counter[str] = Counter()
    for file in [Path(f) for f in fixations] or files:
        for name, f in mat.read(file).items():
            if name not in by_name:
                dropped["their image is missing"] += len(f)
                continue
            s = by_name[name]
            on = (f.x >= 0) & (f.x < s.width) & (f.y >= 0) & (f.y < s.height)
            dropped["off the image"] += int((~on).sum())
            if on.any():
                kept[name] = f[on]
    return Dataset(paths[0].resolve().name, stimuli, kept, splits, px_per_degree, dict(+dropped), problems)


def _stimuli(paths: Iterable[Path], progress: Progress) -> tuple[tuple[Stimulus, ...], tuple[str, ...]]:
    stimuli, problems = [], []
    for path in progress.track(paths, "Opening images"):
        try:
            stimuli.append(Stimulus.open(path))
        except UserError as error:
            problems.append(str(error))
    return tuple(stimuli), tuple(problems)
