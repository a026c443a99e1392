"""Finding the image file that an annotation means."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from ...errors import UserError
from ...progress import Progress
from ..images import SUFFIXES
from ..names import name_fit, name_key
from .disk_index import DiskIndex

Rank = tuple[int, ...]
"""How well a file matches a name: larger is better."""


def files_below(folder: Path, suffixes: tuple[str, ...]) -> Iterator[str]:
    """Paths relative to the folder, in no order and without hidden files. Unlike `rglob`, it holds no listing."""
    pending, seen = [""], set()
    while pending:
        below = pending.pop()
        if (real := (folder / below).resolve()) in seen:  # Links may form a loop.
            continue
        seen.add(real)
        try:
            with os.scandir(real) as entries:
                for entry in entries:
                    if entry.name.startswith("."):
                        continue
                    if entry.is_dir():
                        pending.append(f"{below}{entry.name}/")
                    elif entry.name.lower().endswith(suffixes):
                        yield below + entry.name
        except OSError as error:
            raise UserError(f"Cannot read the folder {folder / below}: {error.strerror}.") from error


class ImageFinder:
    """Annotations come from other computers, so their names may differ in folders, slashes, case and ending."""

    def __init__(self, folder: Path, progress: Progress, wanted: Callable[[str], bool] = lambda _: True):
        self.folder = folder
        self._by_stem = DiskIndex()
        for name in progress.track(files_below(folder, SUFFIXES), "Listing images"):
            if wanted(name):
                self._by_stem.add(name_key(name), name)

    def knows(self, reference: str) -> bool:
        return bool(self._by_stem.get(name_key(reference)))

    def find(self, reference: str) -> tuple[str, Rank] | None:
        """The best file's path relative to the folder, and its rank."""
        alike = self._by_stem.get(name_key(reference))
        ranks = {name: name_fit(reference, f"{self.folder}/{name}") for name in alike}
        if not ranks:
            return None
        best = max(ranks.values())
        first, *others = sorted(name for name, rank in ranks.items() if rank == best)
        for other in others:
            # An empty file is a failed download, and no rival.
            if not (self.folder / first).stat().st_size:
                first = other
            elif (self.folder / other).stat().st_size and not filecmp.cmp(self.folder / first, self.folder / other):
                raise UserError(
                    f"The annotations of {reference} fit both {first} and {other} in {self.folder}. "
                    "Choose a folder that holds only the annotated images."
                )
        return first, best
