"""Saving predicted maps into a folder, one file for each image."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..data.images import OVERLAY, Stimulus
from ..errors import UserError
from ..files import replacing, write_array
from ..models.image_kinds import PAGE
from ..words import counted
from .saliency_map import SaliencyMap


@dataclass(frozen=True)
class SavedMaps:
    files: tuple[Path, ...]
    problems: tuple[str, ...]
    """A sentence for each image that got no map."""
    notes: tuple[str, ...] = ()
    """A sentence for each muted name that some images do not show."""
    pages: tuple[str, ...] = ()
    """The names of the images that were taken for web pages."""


def map_files(stimuli: Sequence[Stimulus], folder: Path) -> dict[Stimulus, Path]:
    """`<stem>.npy` for each image. No two are the same, even where the file system ignores case.

    Images that share a stem keep their ending, and the folders that tell them apart.
    """
    counts = Counter(stimulus.path.stem.lower() for stimulus in stimuli)
    files, taken = {}, set(counts)
    for stimulus in stimuli:
        stem = stimulus.path.stem
        if counts[stem.lower()] > 1:
            stem = "_".join(Path(stimulus.name).parts)
            while stem.lower() in taken:
                stem += "_"
            taken.add(stem.lower())
        files[stimulus] = folder / f"{stem}.npy"
    return files


def save_maps(
    results: Iterable[SaliencyMap | UserError], files: dict[Stimulus, Path], *, raw: bool, overlay: bool
) -> SavedMaps:
    written, problems, not_found = [], [], Counter[str]()
    pages = []
    for result in results:
        if isinstance(result, UserError):
            problems.append(str(result))
            continue
        path = files[result.image]
        write_array(path, result.raw if raw else result.log_density)
        written.append(path)
        if result.kind == PAGE:
            pages.append(result.image.name)
        not_found.update(result.not_found)
        if overlay:
            with replacing(path.with_suffix(OVERLAY), durable=False) as temporary:
                result.overlay(raw=raw).save(temporary, "JPEG", quality=92)
    total = counted(len(written), "image")
    notes = tuple(f"{name!r} was not found in {count:,} of {total}." for name, count in not_found.items())
    return SavedMaps(tuple(written), tuple(problems), notes, tuple(pages))
