"""The source behind every format: entries matched with their images, and indexed on disk."""

from __future__ import annotations

import base64
import json
import math
from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath
from typing import Any

from ...parallel import ordered_map
from ...progress import SILENT, Progress
from ..images import Stimulus
from .disk_index import DiskIndex
from .finder import ImageFinder
from .reading import Entry
from .region import Mask, Region, Shape
from .source import RegionSource, Skipped, digest_if_readable, fingerprint_of


class AnnotatedImages(RegionSource):
    """In the order of the images' names. Everything is checked on opening, so that no long job fails half-way."""

    def __init__(self, entries: Iterable[Entry], finder: ImageFinder, progress: Progress):
        self._folder = finder.folder
        self._entries, self._images = DiskIndex(), DiskIndex()
        self._length = 0
        self.any_regions = False
        missing = DiskIndex()
        for entry in entries:
            for place, name in enumerate(entry.names):
                if found := finder.find(name):
                    rows = [_row(region) for region in entry.regions if region and region.label]
                    self._entries.add(found[0], ((-place, *found[1]), entry.shape, rows, name))
                    break
            else:
                missing.add(entry.names[0], None)
        self.skipped = sum((_missing(name) for name in missing), Skipped())
        self.fingerprint = fingerprint_of(self._index_usable_images(progress))

    def __len__(self) -> int:
        return self._length

    def stimulus(self, index: int) -> Stimulus:
        name, width, height = self._images.get(index)[0]
        return Stimulus(name, self._folder / name, width, height)

    def regions(self, index: int, progress: Progress = SILENT) -> tuple[Region, ...]:
        stimulus = self.stimulus(index)
        regions = (
            _region(row).resized((shape[0], shape[1]) if shape else stimulus.shape, stimulus.shape)
            for shape, rows in self._best_entries(stimulus.name)[0]
            for row in rows
        )
        return tuple(dict.fromkeys(regions))

    def _best_entries(self, name: str) -> tuple[list[Any], set[str]]:
        """The shapes and rows of the entries that name this image best, and the images that the others meant."""
        candidates = self._entries.get(name)
        best = max(rank for rank, *_ in candidates)
        kept = [(shape, rows) for rank, shape, rows, _ in candidates if rank == best]
        # The order of a folder's files is not fixed.
        return sorted(kept, key=json.dumps), {meant for rank, _, _, meant in candidates if rank != best}

    def _index_usable_images(self, progress: Progress) -> Iterator[object]:
        """Numbers the usable images, and yields all that the fingerprint depends on."""
        checked = ordered_map(lambda name: (name, digest_if_readable(self._folder / name)), self._entries)
        for name, digest in progress.track(checked, "Checking images", len(self._entries)):
            entries, others = self._best_entries(name)
            self.skipped = sum(map(_missing, sorted(others)), self.skipped)
            if digest is None:
                self.skipped += Skipped(broken=1, examples=(name,))
                continue
            stimulus = Stimulus.open(self._folder / name)
            if any(shape and _turned(shape, stimulus.shape) for shape, _ in entries):
                self.skipped += Skipped(turned=1, examples=(name,))
                continue
            self._images.add(self._length, (name, stimulus.width, stimulus.height))
            self._length += 1
            self.any_regions |= any(rows for _, rows in entries)
            yield name, digest, entries


def _missing(name: str) -> Skipped:
    return Skipped(missing=1, examples=(PureWindowsPath(name).name,))


def _turned(drawn: Shape, actual: Shape) -> bool:
    """Such annotations ignored the camera's orientation tag, or the image was rotated since."""
    drawn_aspect, aspect = math.log(drawn[1] / drawn[0]), math.log(actual[1] / actual[0])
    return abs(aspect) > 0.02 and abs(drawn_aspect + aspect) < 0.02


def _row(region: Region) -> list[Any]:
    mask = region.mask and (region.mask.height, region.mask.width, base64.b64encode(region.mask.packed).decode())
    return [region.label, region.box, region.polygons, mask, region.model_labelled]


def _region(row: list[Any]) -> Region:
    label, box, polygons, mask, model_labelled = row
    outlines = tuple(tuple(map(tuple, polygon)) for polygon in polygons)
    return Region(
        label, tuple(box), outlines, mask and Mask(mask[0], mask[1], base64.b64decode(mask[2])), model_labelled
    )
