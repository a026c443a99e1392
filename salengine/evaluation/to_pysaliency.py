"""Our data sets and models as pysaliency's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.fixations import Fixations
from ..data.images import Stimulus, load_image
from ..errors import UserError
from ..models.base import Model
from ..models.from_pysaliency import import_pysaliency
from ..models.running import predict


def convert_dataset(dataset: Dataset, stimuli: Sequence[Stimulus] | None = None) -> tuple[Any, Any]:
    """`FileStimuli` and `Fixations`, for all images or some. Viewers are numbered, and times are left out."""
    library = import_pysaliency()
    chosen = list(dataset.stimuli if stimuli is None else stimuli)

    class Upright(library.FileStimuli):  # type: ignore[name-defined]
        """pysaliency's own reader ignores an image's EXIF orientation and keeps its alpha channel."""

        def load_stimulus(self, n: int) -> NDArray:
            return load_image(chosen[n].path)

    shapes = [(*stimulus.shape, 3) for stimulus in chosen]
    converted = Upright([str(stimulus.path) for stimulus in chosen], cached=False, shapes=shapes)
    parts = {n: dataset.fixations[s.name] for n, s in enumerate(chosen) if s.name in dataset.fixations}
    if not parts:
        raise UserError(f"None of these images of {dataset.name} has fixations.")
    joined = Fixations.join(list(parts.values()))
    numbers = np.repeat(list(parts), [len(part) for part in parts.values()])
    viewers = np.unique(joined.subject, return_inverse=True)[1]
    return converted, library.Fixations.create_without_history(joined.x, joined.y, numbers, viewers)


def convert_model(model: Model, dataset: Dataset, converted: Any, raw: bool = False) -> Any:
    """A `pysaliency.Model` of the densities that the model ships with, for stimuli from `convert_dataset`.

    With `raw` it is a `SaliencyMapModel` of the uncalibrated maps.
    """
    read = model.raw_map if raw else model.readout(dataset).log_density
    by_path = {str(stimulus.path): stimulus for stimulus in dataset.stimuli}
    stimuli = [by_path[name] for name in converted.filenames]
    return from_function(converted, lambda n: read(predict(model, stimuli[n]).map, stimuli[n].shape), density=not raw)


def from_function(converted: Any, function: Callable[[int], NDArray], density: bool) -> Any:
    """A model whose log density or map for the stimulus at an index is the function's result."""
    library = import_pysaliency()
    known: dict[str, int] = {}
    remaining = iter(range(len(converted)))

    def values(_: object, pixels: NDArray) -> NDArray:
        # pysaliency knows an image by the hash of its pixels, and hashing means decoding.
        wanted = library.datasets.get_image_hash(pixels)
        while wanted not in known:
            if (index := next(remaining, None)) is None:
                raise UserError("This model was converted for other stimuli.")
            known.setdefault(converted.stimulus_ids[index], index)
        return np.asarray(function(known[wanted]), float)

    base, method = (library.Model, "_log_density") if density else (library.SaliencyMapModel, "_saliency_map")
    return type("SaliencyStudioModel", (base,), {method: values})(caching=False)
