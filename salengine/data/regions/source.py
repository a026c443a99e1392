"""Images with their regions, read one image at a time."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...errors import UserError
from ...files import sha256
from ...progress import SILENT, Progress
from ..images import Stimulus, load_image
from .region import Region

_EXAMPLES = 3


@dataclass(frozen=True)
class Skipped:
    """Counts of the images that a source leaves out, and a few of their names."""

    missing: int = 0
    broken: int = 0
    turned: int = 0
    """Annotated in portrait and stored in landscape, or the reverse, so that the regions cannot be placed."""
    examples: tuple[str, ...] = ()

    @property
    def total(self) -> int:
        return self.missing + self.broken + self.turned

    def __add__(self, other: Skipped) -> Skipped:
        examples = tuple(dict.fromkeys(self.examples + other.examples))[:_EXAMPLES]
        return Skipped(self.missing + other.missing, self.broken + other.broken, self.turned + other.turned, examples)

    def __str__(self) -> str:
        if not self.total:
            return "No image was skipped."
        counts = {"missing": self.missing, "unreadable": self.broken, "annotated in another orientation": self.turned}
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)
        return f"Images skipped: {reasons} (such as {', '.join(self.examples)})."


class RegionSource(ABC):
    """Yields (image, regions) in a fixed order, any number of times. Skipped images have no index."""

    fingerprint: str
    """Of the content when the source was opened: equal fingerprints mean equal images and regions."""
    skipped: Skipped

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def stimulus(self, index: int) -> Stimulus:
        """The image at an index from 0 to the length."""

    @abstractmethod
    def regions(self, index: int, progress: Progress = SILENT) -> tuple[Region, ...]:
        """That image's regions. `progress` hears of any download that they need."""

    def read(self, start: int = 0, progress: Progress = SILENT) -> Iterator[tuple[Stimulus, tuple[Region, ...]]]:
        """Go on from `start`, at no cost for the images before it."""
        for index in range(start, len(self)):
            progress.check()
            yield self.stimulus(index), self.regions(index, progress)

    def __iter__(self) -> Iterator[tuple[Stimulus, tuple[Region, ...]]]:
        return self.read()

    @property
    def stimuli(self) -> Sequence[Stimulus]:
        """The images alone, fetched as they are asked for."""
        return _Stimuli(self)


class _Stimuli(Sequence[Stimulus]):
    def __init__(self, source: RegionSource):
        self._source = source

    def __len__(self) -> int:
        return len(self._source)

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        return list(map(self._source.stimulus, chosen)) if isinstance(chosen, range) else self._source.stimulus(chosen)


def digest_if_readable(path: Path) -> str | None:
    """The digest of an image file that decodes to its end, or None for any other file."""
    try:
        load_image(path, 16)
        # Stimulus.digest would remember every file.
        return sha256(path)
    except (UserError, OSError):
        return None


def fingerprint_of(parts: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(ascii(part).encode())
    return digest.hexdigest()
