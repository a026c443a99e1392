"""Sorting the paths that a user gives into images, sources of gaze and splits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import UserError
from ..progress import Progress
from .images import SUFFIXES, find_files, find_images
from .readers.layouts import recognise

if TYPE_CHECKING:
    from .readers.recording import Recording

FIXATION_SUFFIXES = (".mat", ".csv", ".tsv", ".txt", ".asc", ".xlsx", ".xls", ".ods", ".json", ".hdf5", ".h5")
_SPLIT_TABLE = "split.csv"


@dataclass(frozen=True)
class Source:
    path: Path
    named: bool = False
    """The user chose it, so a fault in it stops the import. One that merely lay in a folder is reported."""
    read: Callable[[Progress], Recording] | None = None
    """For gaze that is not one file in a known format."""
    folder: Path | None = None
    """Its images are in this folder."""


@dataclass
class Sources:
    images: list[Path] = field(default_factory=list)
    gaze: list[Source] = field(default_factory=list)
    split_tables: list[Path] = field(default_factory=list)
    splits: dict[Path, str] = field(default_factory=dict)


def gather(paths: Sequence[Path], fixations: Sequence[Path]) -> Sources:
    """Each file counts once, however many of the paths lead to it. `fixations` replace the gaze in folders."""
    found = Sources()
    for path in (*paths, *fixations):
        if not path.exists():
            raise UserError(f"{path} does not exist.")
    for path in paths:
        if path.is_dir():
            _add_folder(found, path, with_gaze=not fixations)
        elif path.suffix.lower() in (*SUFFIXES, ".gif"):
            found.images.append(path)
        elif path.name.lower() == _SPLIT_TABLE:
            found.split_tables.append(path)
        else:
            found.gaze.append(Source(path, named=True))
    for path in fixations:
        found.gaze += _gaze_in(path) if path.is_dir() else [Source(path, named=True)]
    found.images = list({_identity(path): path for path in found.images}.values())
    unique = {source.path.resolve(): source for source in sorted(found.gaze, key=lambda source: source.named)}
    found.gaze = list(unique.values())
    return found


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return path
    return (status.st_dev, status.st_ino, path.name) if status.st_ino else path.resolve()


def _add_folder(found: Sources, folder: Path, with_gaze: bool) -> None:
    if layout := recognise(folder):
        found.images += layout.images
        found.splits |= layout.splits
        gaze = [Source(path, True, read, folder) for path, read in layout.gaze.items()]
    else:
        found.images += find_images(folder)
        gaze = _files_in(folder)
    found.gaze += gaze if with_gaze else []
    found.split_tables += [path for path in folder.iterdir() if path.name.lower() == _SPLIT_TABLE]


def _files_in(folder: Path) -> list[Source]:
    return [Source(path) for path in find_files(folder, FIXATION_SUFFIXES) if path.name.lower() != _SPLIT_TABLE]


def _gaze_in(folder: Path) -> list[Source]:
    inside = Sources()
    _add_folder(inside, folder, with_gaze=True)
    if not inside.gaze:
        raise UserError(f"{folder} holds no fixation files ({', '.join(FIXATION_SUFFIXES)}).")
    return [replace(source, folder=None) for source in inside.gaze]
