"""What the trained part of a network reads for each image: pixels, or a frozen backbone's cached features."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..data.images import Rgb
from ..models.base import Lazy
from ..models.cache import ArrayCache
from ..models.device import Hardware
from ..models.factorized.architecture import Architecture
from ..models.factorized.inputs import read_inputs
from ..models.factorized.network import build_frontend, by_shape, run_frontend, shapes_of
from ..models.preprocessing import normalised
from ..parallel import ordered_map
from ..progress import Progress
from ..settings import Settings, cache_folder
from .examples import Example

View = tuple[Example, bool]
"""An example, and whether it is mirrored."""


class Feed:
    def __init__(self, architecture: Architecture, hardware: Hardware, progress: Progress):
        self._architecture = architecture
        self._hardware = hardware
        self._progress = progress
        self._cache = ArrayCache(cache_folder() / "features", Settings.load().feature_cache_mb)
        self._frontend = Lazy(lambda progress: build_frontend(architecture, hardware, progress))

    def fill(self, views: Sequence[View]) -> None:
        """Compute the features that the cache lacks, in batches."""
        missing = [view for view in views if self._architecture.frozen and self._key(view) not in self._cache]
        if not missing:
            return
        self._frontend(self._progress)
        batch: list[tuple[View, list[Rgb]]] = []
        images = self._progress.track(ordered_map(self._pixels, missing), "Computing features", len(missing))
        for pixels, view in zip(images, missing, strict=True):
            batch.append((view, pixels))
            if len(batch) >= self._hardware.batch or view is missing[-1]:
                self._hardware.in_batches(self._compute, batch)
                batch = []

    def read(self, view: View) -> list[NDArray]:
        """One array for each scale. Any thread may call this."""
        if not self._architecture.frozen:
            return self._pixels(view)
        cached = self._cache.get(self._key(view))
        return list(cached.values()) if cached else self._compute([(view, self._pixels(view))])[0]

    def stack(self, read: Sequence[Sequence[NDArray]]) -> list[Tensor]:
        """The encoder's arguments, from what `read` gave for images of one shape."""
        device = self._hardware.device
        if not self._architecture.frozen:
            return [normalised(scale, device) for scale in zip(*read, strict=True)]
        return [torch.from_numpy(np.stack(scale)).to(device, self._hardware.dtype) for scale in zip(*read, strict=True)]

    def _pixels(self, view: View) -> list[Rgb]:
        scales = read_inputs(view[0].stimulus.path, self._architecture)
        return [scale[:, ::-1] for scale in scales] if view[1] else scales

    def _compute(self, batch: Sequence[tuple[View, list[Rgb]]]) -> list[list[NDArray]]:
        @torch.inference_mode()
        def stacked(images: list[list[Rgb]]) -> list[list[NDArray]]:
            scales = run_frontend(self._frontend(self._progress), images, self._hardware)
            return [list(arrays) for arrays in zip(*(scale.half().cpu().numpy() for scale in scales), strict=True)]

        features = by_shape(stacked, [pixels for _, pixels in batch], shapes_of)
        for (view, _), scales in zip(batch, features, strict=True):
            self._cache.put(self._key(view), {f"scale{index}": scale for index, scale in enumerate(scales)})
        return features

    def _key(self, view: View) -> str:
        architecture = self._architecture
        return f"1/{architecture.backbone}/{architecture.size}/{self._hardware.dtype}/{view[0].digest}/{view[1]}"
