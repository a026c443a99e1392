"""Sorting the paths that a user gives into images, sources of gaze and splits."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import UserError
from ..progress import Progress
from .images import SUFFIXES, find_files
from .pdf_files import is_own_output, page_images
from .readers.file_names import CLOSED_FORMATS, FIXATION_SUFFIXES, is_companion
from .readers.layouts import maps, recognise
from .readers.layouts.layout import child

if TYPE_CHECKING:
    from .readers.recording import Recording

_SPLIT_TABLE = "split.csv"


@dataclass(frozen=True)
class Source:
    path: Path
    named: bool = False
    """The user chose it, so a fault in it stops the import. One that merely lay in a folder is reported."""
    read: Callable[[Progress], Recording] | None = None
    """For gaze that is not one file in a known format."""
    images: frozenset[Path] | None = None
    """The only images that it can be about."""
    table: Any = None
    """Gaze that a script holds in memory, such as a DataFrame. `path` is then only a name for it."""


@dataclass
class Sources:
    images: list[Path] = field(default_factory=list)
    gaze: list[Source] = field(default_factory=list)
    split_tables: list[Path] = field(default_factory=list)
    splits: dict[Path, str] = field(default_factory=dict)
    pdfs: list[Path] = field(default_factory=list)
    """Those whose pages are among the images."""


def gather(paths: Sequence[Path], fixations: Sequence[Any]) -> Sources:
    """Each file counts once, however many of the paths lead to it. `fixations` replace the gaze in folders."""
    found = Sources()
    for path in map(_located, paths):
        if path.is_dir():
            before, gaze_before = len(found.images), len(found.gaze)
            _add_folder(found, path, with_gaze=not fixations)
            if len(found.images) == before and len(found.gaze) == gaze_before:
                # Beside images or gaze, a PDF is more likely a consent form or a paper than a design.
                for pdf in find_files(path, (".pdf",)):
                    if pdf.parent == path and not is_own_output(pdf):
                        _add_pdf(found, pdf)
        elif path.suffix.lower() == ".pdf":
            _add_pdf(found, path)
        elif path.suffix.lower() in SUFFIXES:
            found.images.append(path)
        elif path.name.lower() == _SPLIT_TABLE:
            found.split_tables.append(path)
        else:
            found.gaze.append(Source(path, named=True))
    tables = [entry for entry in fixations if not isinstance(entry, Path)]
    for number, table in enumerate(tables, 1):
        name = "DataFrame" + (f" {number}" if len(tables) > 1 else "")
        found.gaze.append(Source(Path(name), named=True, table=table))
    for path in (_located(entry) for entry in fixations if isinstance(entry, Path)):
        found.gaze += _gaze_in(path) if path.is_dir() else [Source(path, named=True)]
    found.images = list(dict.fromkeys(found.images))
    unique = {source.path: source for source in sorted(found.gaze, key=lambda source: source.named)}
    found.gaze = [source for path, source in unique.items() if not is_companion(path, unique)]
    return found


def _located(path: Path) -> Path:
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    return canonical(path)


def canonical(path: Path) -> Path:
    """One spelling for each path. A link to a file keeps its own name."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _add_pdf(found: Sources, pdf: Path) -> None:
    found.images += page_images(pdf)
    found.pdfs.append(pdf)


def _add_folder(found: Sources, folder: Path, with_gaze: bool) -> None:
    """The folder, or any folder directly in it, may be a data set."""
    layouts = {folder: recognise(folder)}
    if not layouts[folder]:
        layouts = {inner: recognise(inner) for inner in sorted(folder.iterdir()) if _is_visible_folder(inner)}
    known = {root: layout for root, layout in layouts.items() if layout}
    gaze = []
    for layout in known.values():
        found.images += layout.images
        found.splits |= layout.splits
        gaze += [Source(path, layout.certain, read, frozenset(layout.images)) for path, read in layout.gaze.items()]
    if folder not in known:
        for path in find_files(folder, SUFFIXES + FIXATION_SUFFIXES):
            if path.name.lower() == _SPLIT_TABLE or (known and not known.keys().isdisjoint(path.parents)):
                continue
            if path.suffix.lower() in SUFFIXES:
                found.images.append(path)
            else:
                gaze.append(Source(path))
    found.gaze += gaze if with_gaze else []
    found.split_tables += filter(None, (child(root, _SPLIT_TABLE) for root in dict.fromkeys([*known, folder])))


def _is_visible_folder(path: Path) -> bool:
    return not path.name.startswith(".") and path.is_dir() and os.access(path, os.R_OK | os.X_OK)


def _gaze_in(folder: Path) -> list[Source]:
    inside = Sources()
    _add_folder(inside, folder, with_gaze=True)
    if inside.gaze:
        return [replace(source, images=None) for source in inside.gaze]
    if maps.files(folder):
        return [Source(folder, True, maps.reader(folder))]
    if closed := find_files(folder, tuple(CLOSED_FORMATS)):
        return [Source(closed[0], named=True)]  # Its error names the converter.
    raise UserError(f"{folder} holds no tables, no eye tracker's exports and no fixation maps.")
