"""What a data set's folder holds."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ....progress import Progress

if TYPE_CHECKING:
    from ..recording import Recording


@dataclass(frozen=True)
class Layout:
    images: Sequence[Path]
    gaze: Mapping[Path, Callable[[Progress], Recording] | None]
    """Files or folders of gaze, each with its reader, or None for a file in a known format."""
    splits: Mapping[Path, str] = field(default_factory=dict)
    certain: bool = True
    """False for a layout that a folder may fit by chance, so that a fault in its gaze stops nothing."""


def child(folder: Path, *names: str) -> Path | None:
    """The entry of a folder with the first of these lower-case names that it has, in any case."""
    entries = {entry.name.lower(): entry for entry in folder.iterdir()} if folder.is_dir() else {}
    return next((entries[name] for name in names if name in entries), None)
