"""Regions for images that have no annotations, and merging sources of regions."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from ..data.images import Stimulus, load_image
from ..data.regions import Region, RegionSource, Skipped
from ..data.regions.colours import colour_masks
from ..data.regions.disk_index import DiskIndex
from ..data.regions.source import digest_if_readable, fingerprint_of
from ..errors import UserError
from ..models import detectors
from ..parallel import ordered_map
from ..progress import SILENT, Progress
from ..settings import Settings

ALL = (*detectors.KINDS, "colours")

_VERSION = 1
"""Raise it when the same detections give other regions."""
_CONFIDENCE = {"faces": 0.9, "text": 0.0, "objects": 0.9}
_COLOUR_SIZE = 192

Labeller = Callable[[Stimulus, Progress], Iterable[Region]]


def automatic_regions(
    stimuli: Iterable[Stimulus], kinds: Iterable[str] = ALL, progress: Progress = SILENT
) -> RegionSource:
    """Model-labelled regions of some of the kinds in `ALL`. The detectors run as each image is read."""
    wanted = {kinds} if isinstance(kinds, str) else set(kinds)
    if not wanted or not wanted <= set(ALL):
        unknown = ", ".join(map(repr, sorted(wanted - set(ALL)))) or "nothing"
        raise UserError(f"Cannot label {unknown} automatically; choose from {', '.join(ALL)}.")
    versions = {kind: detectors.VERSIONS.get(kind) for kind in ALL if kind in wanted}

    def label(stimulus: Stimulus, progress: Progress) -> Iterator[Region]:
        return (region for kind in versions for region in _label(kind, stimulus, progress))

    return labelled_regions(stimuli, label, (_VERSION, versions), progress)


def labelled_regions(stimuli: Iterable[Stimulus], label: Labeller, version: object, progress: Progress) -> RegionSource:
    """The regions that a model gives each image. `version` must change whenever they would."""
    return _Automatic(stimuli if isinstance(stimuli, Sequence) else tuple(stimuli), label, version, progress)


def merge_sources(*sources: RegionSource) -> RegionSource:
    """Each image file of any source once, in order of first appearance, with the regions that all sources give it."""
    return _Merged(sources)


class _Automatic(RegionSource):
    def __init__(self, stimuli: Sequence[Stimulus], label: Labeller, version: object, progress: Progress):
        self._stimuli, self._label, self._version = stimuli, label, version
        self._usable = array("I")
        self.skipped = Skipped()
        self.fingerprint = fingerprint_of(self._index_usable_images(progress))

    def __len__(self) -> int:
        return len(self._usable)

    def stimulus(self, index: int) -> Stimulus:
        return self._stimuli[self._usable[index]]

    def regions(self, index: int, progress: Progress = SILENT) -> tuple[Region, ...]:
        return tuple(replace(region, model_labelled=True) for region in self._label(self.stimulus(index), progress))

    def _index_usable_images(self, progress: Progress) -> Iterator[object]:
        """Keeps the usable images, and yields all that the fingerprint depends on."""
        yield self._version, Settings.load().precision
        checked = ordered_map(lambda stimulus: (stimulus, digest_if_readable(stimulus.path)), self._stimuli)
        for index, (stimulus, digest) in enumerate(progress.track(checked, "Checking images", len(self._stimuli))):
            if digest:
                self._usable.append(index)
                yield stimulus.name, digest
            else:
                exists = stimulus.path.exists()
                self.skipped += Skipped(missing=int(not exists), broken=int(exists), examples=(stimulus.name,))


def _label(kind: str, stimulus: Stimulus, progress: Progress) -> Iterator[Region]:
    if kind == "colours":
        for name, mask in colour_masks(load_image(stimulus.path, _COLOUR_SIZE)).items():
            if region := Region.from_mask(name, mask, (0, 0, stimulus.width, stimulus.height)):
                yield region
        return
    for detection in detectors.detect(kind, stimulus, progress):
        if detection.confidence >= _CONFIDENCE[kind]:
            yield Region(detection.label, detection.box)
            if detection.landmarks:
                yield from _face_parts(detection)


def _face_parts(face: detectors.Detection) -> Iterator[Region]:
    """Boxes of a typical face's proportions around the landmarks."""
    size = math.sqrt((face.x1 - face.x0) * (face.y1 - face.y0))
    eye, other_eye, (nose_x, nose_y), *mouth = face.landmarks
    for label, points, across, down in (
        ("eye", [eye], 0.12, 0.08),
        ("eye", [other_eye], 0.12, 0.08),
        ("nose", [(nose_x, nose_y - 0.03 * size)], 0.11, 0.12),
        ("mouth", mouth, 0.03, 0.08),
    ):
        xs, ys = zip(*points, strict=True)
        yield Region(
            label, (min(xs) - across * size, min(ys) - down * size, max(xs) + across * size, max(ys) + down * size)
        )


class _Merged(RegionSource):
    def __init__(self, sources: Sequence[RegionSource]):
        self._sources = sources
        self.fingerprint = fingerprint_of([type(self).__name__, *(source.fingerprint for source in sources)])
        self.skipped = sum((source.skipped for source in sources), Skipped())
        self._by_file, self._files = DiskIndex(), DiskIndex()
        self._length = 0
        for which, source in enumerate(sources):
            for place, stimulus in enumerate(source.stimuli):
                file = str(stimulus.path.resolve())
                if not self._by_file.get(file):
                    self._files.add(self._length, file)
                    self._length += 1
                self._by_file.add(file, (which, place))

    def __len__(self) -> int:
        return self._length

    def stimulus(self, index: int) -> Stimulus:
        source, place = self._places(index)[0]
        return source.stimulus(place)

    def regions(self, index: int, progress: Progress = SILENT) -> tuple[Region, ...]:
        return tuple(region for source, place in self._places(index) for region in source.regions(place, progress))

    def _places(self, index: int) -> list[tuple[RegionSource, int]]:
        """The sources that hold an image, each with its own index for it."""
        return [(self._sources[which], place) for which, place in self._by_file.get(self._files.get(index)[0])]
