"""Recognising the images that a model has learned from, also when they were resized or saved in another format."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..data.images import Stimulus, load_image
from ..errors import UserError
from ..parallel import ordered_map

_CELLS = 8
_READ_AT = 256
_TOLERANCE = 0.07
"""How far a copy's colour layout may be from the original's, as a share of its length.

Among 1,862 photos and web pages, copies in other formats and sizes lie about 0.01 away, and other images 0.16 or more.
"""
_LEAD = 12
"""How many times nearer a copy must be to its original than to the other images."""
_FLAT = 0.01
"""An image whose cells differ by fewer grey levels has no layout to know it by."""


def fingerprint(stimulus: Stimulus) -> str:
    """What a model records of an image: the file's SHA-256, a colon, and its colour layout in base 64."""
    digest = stimulus.digest()
    layout = _colour_layout(stimulus.path, digest)
    return f"{digest}:{base64.b64encode(layout.tobytes()).decode()}"


def fingerprints(stimuli: Iterable[Stimulus]) -> tuple[str, ...]:
    """Of many images, in their order."""
    return tuple(ordered_map(fingerprint, stimuli))


class TrainingImages:
    """The images whose fixations a model has learned from. Ask `stimulus in model.trained_on`.

    `records` come from `fingerprint`. A bare SHA-256, as in models of format 1, recognises only the very same file.
    `names` is a regular expression for file names, for a published training set that we have no copy of.
    """

    def __init__(self, records: Iterable[str] = (), names: str = ""):
        self.records = sorted(set(records))
        self._digests = {record.partition(":")[0] for record in self.records}
        self._names = names

    def __len__(self) -> int:
        return len(self._digests)

    def __contains__(self, stimulus: Stimulus) -> bool:
        if self._names and re.fullmatch(self._names, stimulus.path.name):
            return True
        if not self._digests:
            return False
        digest = stimulus.digest()
        return digest in self._digests or (len(self._layouts) > 0 and self._has_copy(stimulus.path, digest))

    def among(self, stimuli: Iterable[Stimulus]) -> frozenset[str]:
        """The names of those that the model has learned from. One that cannot be read is not among them."""

        def learned_name(stimulus: Stimulus) -> str:
            try:
                return stimulus.name if stimulus in self else ""
            except UserError:
                return ""

        return frozenset(ordered_map(learned_name, stimuli)) - {""}

    def _has_copy(self, path: Path, digest: str) -> bool:
        layout = _colour_layout(path, digest)
        distances = np.sort(np.linalg.norm(self._layouts - layout, axis=1))
        if distances[0] >= _TOLERANCE * np.linalg.norm(layout):
            return False
        # Displays that share a template are all near each other, so a copy must be much nearer to one (Lowe's ratio
        # test). The comparison is with the third nearest, since a training set may hold an image twice.
        return len(distances) < 3 or _LEAD * distances[0] < distances[2]

    @cached_property
    def _layouts(self) -> NDArray[np.float32]:
        """(images, values), for the records that have a layout."""
        size = _CELLS * _CELLS * 3
        encoded = re.findall(rf":([A-Za-z0-9+/]{{{size * 4 // 3}}})$", "\n".join(self.records), re.MULTILINE)
        return np.frombuffer(base64.b64decode("".join(encoded)), np.int8).reshape(-1, size).astype(np.float32)


@lru_cache(maxsize=1 << 15)
def _colour_layout(path: Path, _digest: str) -> NDArray[np.int8]:
    """The mean colours of an 8 x 8 grid, less the image's mean colour, scaled to -127..127 and flattened."""
    channels = Image.fromarray(load_image(path, _READ_AT)).split()
    # In floats, since all that sets a sparse display apart may be a fraction of a grey level.
    grids = [channel.convert("F").resize((_CELLS, _CELLS), Image.Resampling.BILINEAR) for channel in channels]
    cells = np.array(grids, np.float32).reshape(3, -1)
    cells -= cells.mean(1, keepdims=True)
    peak = np.abs(cells).max()
    scaled = cells * (127 / peak) if peak > _FLAT else np.zeros_like(cells)
    return scaled.round().astype(np.int8).ravel()
