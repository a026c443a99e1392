"""Maps made elsewhere, as a model."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..errors import UserError
from ..files import protect_inputs
from ..progress import Progress
from .base import IdentityReadout, Prediction, Readout
from .catalogue import MAPS
from .map_files import MapFile
from .map_index import MapIndex
from .map_padding import Frame, UnclearPadding, image_box, without_blank_border
from .map_values import as_log_density, as_plain_map, looks_like_density
from .maps import Map
from .tuning import PlainModel

_ASKED_FOR_KIND = 5
_ASKED_FOR_PADDING = 100
"""How many of the maps are read to settle each question."""


class ExternalMaps(PlainModel):
    """Either all maps are densities, which are scored as they are, or none is."""

    version = None
    by_name = True

    def __init__(self, location: str):
        self.name, self._path = MAPS + location, Path(location).expanduser()
        if not location or not self._path.exists():
            raise UserError(f"There is no folder or file {location!r}. Give maps made elsewhere as {MAPS}DIR.")
        self._index = MapIndex(self._path)
        self._frames_in = cache(self._read_frames)
        self.paths = [file.path for file in self._index.files]
        protect_inputs(self)

    @cached_property
    def needs_calibration(self) -> bool:  # type: ignore[override]
        # Pictures are often only previews of the numbers beside them.
        numbers = [file for file in self._index.files if not file.picture]
        votes = []
        for file in spread_sample(numbers or self._index.files, _ASKED_FOR_KIND):
            with suppress(UserError):
                values = file.read()
                votes.append(looks_like_density(values) or looks_like_density(without_blank_border(values)))
        return 2 * sum(votes) <= len(votes)

    def prepare(self, stimulus: Stimulus) -> Map:
        file = self._index.find(stimulus)
        whole = file.read()
        if _transposed(whole.shape, stimulus):
            raise UserError(
                f"{file} is {whole.shape[1]} wide and {whole.shape[0]} high, and its image the reverse. "
                "Save it as (rows, columns), the way up that the image was shown."
            )
        part = self._image_part(whole, file, stimulus)
        if self.needs_calibration:
            return as_plain_map(whole[part])
        # A program may have normalised its map before padding it, or after.
        if (logs := as_log_density(whole[part], stimulus.shape)) is not None:
            return logs
        if (logs := as_log_density(whole, stimulus.shape)) is not None:
            return logs[part]
        raise UserError(
            f"These maps look like densities or their logs, but {file} does not sum to 1. Normalise the maps, "
            "or scale them all to run from 0 to 255 to have them calibrated."
        )

    def compute(self, prepared: Sequence[Map], progress: Progress) -> list[Prediction]:
        return [Prediction(values) for values in prepared]

    def readout(self, dataset: Dataset | None = None, centre_bias: str | None = None) -> Readout:
        return super().readout() if self.needs_calibration else IdentityReadout()

    def _image_part(self, values: NDArray, file: MapFile, stimulus: Stimulus) -> tuple[slice, slice]:
        """The rows and columns of the map that cover the image."""

        def neighbours() -> Iterator[Frame]:
            yield from self._frames_in(stimulus.path.parent)

        if values.shape == stimulus.shape:
            return slice(None), slice(None)
        try:
            box = image_box(Frame.of(values, stimulus.shape, file.lossy), neighbours())
        except UnclearPadding as error:
            raise UserError(
                f"{file} has another shape than its image and is blank along its sides, so it may be either padded or "
                f"stretched. Crop or resize each map to its image's shape, here {stimulus.width} x {stimulus.height}."
            ) from error
        return box.slices if box else (slice(None), slice(None))

    def _read_frames(self, folder: Path) -> list[Frame]:
        """Of the maps for a sample of a folder's images."""
        frames = []
        for image in spread_sample(self._index.images_with_maps(folder), _ASKED_FOR_PADDING):
            with suppress(UserError):
                file = self._index.find(image)
                frames.append(Frame.of(file.read(), Stimulus.open(image.path).shape, file.lossy))
        return frames


def _transposed(shape: tuple[int, ...], stimulus: Stimulus) -> bool:
    """Many models stretch every image to one wide size, so a tall image's map is transposed only at its very size."""
    tall = shape[0] > 1.1 * shape[1]
    image_reversed = math.isclose(shape[0] / shape[1], stimulus.width / stimulus.height, rel_tol=0.02)
    return (tall and image_reversed) or shape == stimulus.shape[::-1] != stimulus.shape
