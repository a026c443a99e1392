"""A frozen backbone's features, kept on disk so that each image goes through it once."""

from __future__ import annotations

from collections.abc import Sequence

from numpy.typing import NDArray

from ...data.images import Rgb, Stimulus
from ...parallel import ordered_map
from ...progress import Progress
from ..base import Lazy
from ..cache import ArrayCache, Sweep
from ..device import Hardware
from .architecture import Architecture
from .inputs import feature_cache, feature_key, read_inputs
from .network import build_frontend, by_shape, run_frontend, shapes_of

View = tuple[Stimulus, bool]
"""An image, and whether it is mirrored."""


class Features:
    """For each scale of an image, (rows, columns, channels) in half precision. Any thread may use it."""

    def __init__(self, architecture: Architecture, hardware: Hardware):
        self._architecture, self._hardware = architecture, hardware
        self._cache = feature_cache()
        self._keeper: ArrayCache | Sweep = self._cache
        self._frontend = Lazy(lambda progress: build_frontend(architecture, hardware, progress))

    def fill(self, views: Sequence[View], progress: Progress) -> None:
        """Compute what the cache lacks, in batches, for as long as it has room. `read` computes the rest each time."""
        self._keeper = sweep = Sweep(self._cache)
        missing = [view for view in views if not self._cache.touch(self._key(view))]
        if not missing:
            return
        self._frontend(progress)
        batch: list[tuple[View, list[Rgb]]] = []
        images = progress.track(ordered_map(self._pixels, missing), "Computing features", len(missing))
        for pixels, view in zip(images, missing, strict=True):
            batch.append((view, pixels))
            if len(batch) >= self._hardware.batch or view is missing[-1]:
                self._hardware.in_batches(lambda part: self._compute(part, progress), batch)
                batch = []
            if not sweep.has_room:
                break

    def read(self, view: View, progress: Progress) -> list[NDArray]:
        cached = self._cache.get(self._key(view))
        return list(cached.values()) if cached else self._compute([(view, self._pixels(view))], progress)[0]

    def _pixels(self, view: View) -> list[Rgb]:
        return read_inputs(view[0].path, self._architecture, view[1])

    def _compute(self, batch: Sequence[tuple[View, list[Rgb]]], progress: Progress) -> list[list[NDArray]]:
        def stacked(images: list[list[Rgb]]) -> list[list[NDArray]]:
            scales = run_frontend(self._frontend(progress), images, self._hardware)
            return [list(arrays) for arrays in zip(*(scale.cpu().numpy() for scale in scales), strict=True)]

        features = by_shape(stacked, [pixels for _, pixels in batch], shapes_of)
        for (view, _), scales in zip(batch, features, strict=True):
            self._keeper.put(self._key(view), {f"scale{index}": scale for index, scale in enumerate(scales)})
        return features

    def _key(self, view: View) -> str:
        return feature_key(view[0], self._architecture, view[1])
