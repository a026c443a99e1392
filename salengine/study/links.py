"""A study's ties to files outside it: finding them again, and noticing that they have changed."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path

from ..data.images import SUFFIXES, find_files
from ..files import sha256
from ..progress import Progress


class State(Enum):
    SAME = auto()
    CHANGED = auto()
    MISSING = auto()


@dataclass(frozen=True)
class Link:
    """A file as it was when it was imported."""

    path: Path
    size: int
    modified_ns: int
    digest: str

    @classmethod
    def to(cls, path: Path) -> Link:
        status = path.stat()
        return cls(path, status.st_size, status.st_mtime_ns, sha256(path))

    def check(self, path: Path | None = None) -> tuple[State, Link]:
        """Whether this file lies at the path, and the link that leads there. It is read only if its date differs."""
        path = path or self.path
        try:
            status = path.stat()
            if (status.st_size, status.st_mtime_ns) == (self.size, self.modified_ns):
                return State.SAME, self if path is self.path else replace(self, path=path)
            if status.st_size == self.size and (now := Link.to(path)).digest == self.digest:
                return State.SAME, now
        except OSError:
            return State.MISSING, self
        return State.CHANGED, replace(self, path=path)


Checked = tuple[State, Link]


def follow(candidates: Sequence[Path], size: int, modified_ns: int, digest: str) -> Checked:
    """Look for a file in the places where it may be. The same content wins over a namesake."""
    found = []
    for path in candidates:
        found.append(Link(path, size, modified_ns, digest).check())
        if found[-1][0] is State.SAME:
            return found[-1]
    return next((one for one in found if one[0] is State.CHANGED), found[-1])


def search(lost: Iterable[Link], folder: Path, progress: Progress) -> dict[Path, Link]:
    """By old path, the links to lost images in and below a folder. Content decides, so names may have changed.

    An image whose content is nowhere is linked to the only file of its name, and then counts as changed.
    """
    by_size, by_name = defaultdict(list), defaultdict(list)
    for path in find_files(folder.resolve(), SUFFIXES):
        if path.is_file():
            by_size[path.stat().st_size].append(path)
            by_name[path.name].append(path)
    read, found, links = lru_cache(None)(Link.to), {}, list(lost)
    for link in progress.track(links, "Looking for images"):
        candidates = sorted(by_size[link.size], key=lambda path: -_shared_ending(path, link.path))
        if same := next((read(path) for path in candidates if read(path).digest == link.digest), None):
            found[link.path] = same
    taken = {link.path for link in found.values()}
    for link in links:
        if link.path not in found and len(namesakes := by_name[link.path.name]) == 1 and namesakes[0] not in taken:
            found[link.path] = replace(link, path=namesakes[0], modified_ns=0)
            taken.add(namesakes[0])
    return found


def moved_likewise(path: Path, found: Mapping[Path, Link]) -> Path:
    """Where a file or folder that is gone lies now, if it moved as the images that were found did."""
    if path in found:
        return found[path].path
    if not path.exists():
        for old, new in {(old.parent, link.path.parent) for old, link in found.items()}:
            if (place := Path(os.path.normpath(new / _way(old, path)))).exists():
                return place
    return path


def _way(start: Path, end: Path) -> str:
    return os.path.relpath(end, start) if start.drive == end.drive else str(end)


def _shared_ending(a: Path, b: Path) -> int:
    pairs = zip(reversed(a.parts), reversed(b.parts), strict=False)
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(a.parts))
