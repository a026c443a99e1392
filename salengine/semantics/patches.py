"""Places in images that show what a concept or a basis is."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..data.images import Rgb, Stimulus, load_image
from ..data.regions import Region, Vocabulary
from ..data.regions.region import Box
from ..data.sampling import spread_sample
from ..errors import UserError
from ..files import read_json, write_json
from ..models.base import Model
from ..models.running import predict_all, predictions_so_far
from ..progress import SILENT, Progress
from ..settings import cache_folder
from .alignment import Alignment, with_bases

COUNT = 8
_SEARCHED = 400
_PATCH_SHARE = 0.2
"""A patch's side, as a share of the image's longer one."""


@dataclass(frozen=True)
class Patch:
    stimulus: Stimulus
    box: Box

    def pixels(self, side: int) -> Rgb:
        """A square around the box, of at most about `side` pixels."""
        (x0, y0, x1, y1), (height, width) = self.box, self.stimulus.shape
        span = min(max(1.15 * (x1 - x0), 1.15 * (y1 - y0), 24), width, height)
        image = load_image(self.stimulus.path, round(max(width, height) * side / span))
        scale = image.shape[1] / width
        left, top = (
            int(np.clip((low + high - span) / 2, 0, length - span) * scale)
            for low, high, length in ((x0, x1, width), (y0, y1, height))
        )
        size = max(1, int(span * scale))
        return np.ascontiguousarray(image[top : top + size, left : left + size])


class ExampleRegions:
    """A few regions of each concept. They name files on this computer, so they stay out of the model's folder."""

    def __init__(self, found: dict[str, list] | None = None):
        self.found = found or {}

    def offer(self, stimulus: Stimulus, regions: Iterable[Region], vocabulary: Vocabulary) -> None:
        by_size = sorted(regions, key=lambda region: (region.box[2] - region.box[0]) * (region.box[3] - region.box[1]))
        for name, region in {vocabulary.concept(region.label): region for region in by_size}.items():
            if len(kept := self.found.setdefault(name, [])) < COUNT:
                kept.append([str(stimulus.path.resolve()), list(map(float, region.box))])

    def save(self, source: str) -> None:
        with suppress(OSError):
            write_json(_file(source), self.found)


def example_regions(alignment: Alignment, concept: str) -> list[Patch]:
    """Regions of the probe set, if the alignment was made on this computer and its images are still there."""
    patches = []
    with suppress(UserError):
        for path, box in read_json(_file(alignment.source)).get(concept, ()):
            with suppress(UserError):
                patches.append(Patch(Stimulus.open(path), tuple(box)))
    return patches


def strongest_patches(
    model: Model,
    bases: NDArray[np.intp],
    stimuli: Sequence[Stimulus],
    progress: Progress = SILENT,
    analyse: bool = False,
) -> list[Patch]:
    """Where the bases are most active, one place for each image. Only with `analyse` does a network run."""
    model, _ = with_bases(model)
    searched, peaks = spread_sample(list(stimuli), _SEARCHED), []
    predictions = predict_all(model, searched, progress) if analyse else predictions_so_far(model, searched)
    for stimulus, prediction in progress.track(predictions, "Finding patches", len(searched)):
        if isinstance(prediction, UserError):
            continue
        assert prediction.features is not None
        active = model.activations(prediction.features, bases).mean(-1)
        row, column = np.unravel_index(active.argmax(), active.shape)
        x, y = (column + 0.5) * stimulus.width / active.shape[1], (row + 0.5) * stimulus.height / active.shape[0]
        half = _PATCH_SHARE * max(stimulus.shape) / 2
        peaks.append((float(active.max()), Patch(stimulus, (x - half, y - half, x + half, y + half))))
    return [patch for _, patch in heapq.nlargest(COUNT, peaks, key=lambda peak: peak[0])]


def patch_strip(patches: Sequence[Patch], side: int = 160) -> Image.Image:
    """The patches side by side."""
    strip = Image.new("RGB", (side * len(patches), side))
    for place, patch in enumerate(patches):
        strip.paste(Image.fromarray(patch.pixels(side)).resize((side, side)), (place * side, 0))
    return strip


def _file(source: str) -> Path:
    # The name comes from a model's file, which anyone may have written.
    return cache_folder() / "samples" / f"{''.join(filter(str.isalnum, source))[:40]}.json"
