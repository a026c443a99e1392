"""Running a model over images, through the cache of maps."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby, tee
from pathlib import Path
from typing import Any

import numpy as np

from ..data.images import Stimulus
from ..data.screens import Screen, screen_images, screens_of
from ..errors import UserError
from ..parallel import ordered_map
from ..progress import SILENT, Progress
from ..settings import Settings, cache_folder
from .base import Model, Prediction
from .cache import ArrayCache, Sweep, shared_cache
from .stitching import StitchedMap, stitch

_LAYER = "layer:"
_CACHE_FORMAT = 2
"""Maps of format 1 may come from weights that were never checked."""


@dataclass
class _Item:
    stimulus: Stimulus
    key: str = ""
    prepared: Any = None
    result: Prediction | UserError | None = None


def predict_all(
    model: Model, stimuli: Iterable[Stimulus], progress: Progress = SILENT
) -> Iterator[tuple[Stimulus, Prediction | UserError]]:
    """Each image with its prediction, or with the reason why it could not be read, in order and in bounded memory.

    A long page or a panorama is predicted screen by screen, unless the model only looks up maps of whole images.
    """
    for cut, alike in groupby(stimuli, lambda stimulus: bool(screens_for(model, stimulus))):
        if cut:
            yield from ((stimulus, _from_screens(model, stimulus, progress)) for stimulus in alike)
        else:
            yield from (_from_parts if model.parts else _from_images)(model, alike, progress)


def screens_for(model: Model, stimulus: Stimulus) -> tuple[Screen, ...]:
    """Those that the model is given one by one. There are none if it gets the image whole."""
    screens = () if model.by_name or model.whole_images else screens_of(stimulus)
    return screens if len(screens) > 1 else ()


def _from_screens(model: Model, stimulus: Stimulus, progress: Progress) -> Prediction | UserError:
    try:
        screens, images = screens_of(stimulus), screen_images(stimulus)
    except UserError as error:
        return error
    each = []
    for _, result in predict_all(model, images, progress):
        if isinstance(result, UserError):
            return result
        each.append(result)
    layers = {name: stitch(screens, [one.layers[name] for one in each]) for name in each[0].layers}
    features = [one.features for one in each if one.features is not None]
    boxes = tuple(
        replace(box, x0=box.x0 + at.left, y0=box.y0 + at.top, x1=box.x1 + at.left, y1=box.y1 + at.top, landmarks=())
        for at, one in zip(screens, each, strict=True)
        for box in one.boxes or ()
    )
    return Prediction(
        StitchedMap.of(screens, [one.map for one in each]),
        layers,
        stitch(screens, features) if features else None,
        None if each[0].boxes is None else boxes,
        tuple(each),
    )


def _from_parts(
    model: Model, stimuli: Iterable[Stimulus], progress: Progress
) -> Iterator[tuple[Stimulus, Prediction | UserError]]:
    copies = tee(stimuli, len(model.parts))
    streams = (predict_all(part, copy, progress) for part, copy in zip(model.parts, copies, strict=True))
    for pairs in zip(*streams, strict=True):
        results = [result for _, result in pairs]
        error = next((result for result in results if isinstance(result, UserError)), None)
        yield pairs[0][0], error or model.compute([results], progress)[0]


def _from_images(
    model: Model, stimuli: Iterable[Stimulus], progress: Progress
) -> Iterator[tuple[Stimulus, Prediction | UserError]]:
    cached = bool(model.version)
    cache, prefix = _cache(model)
    sweep = Sweep(cache)

    def fetch(stimulus: Stimulus) -> _Item:
        item = _Item(stimulus)
        try:
            if cached:
                item.key = prefix + stimulus.digest()
                if arrays := cache.get(item.key):
                    item.result = _unpack(arrays)
                    return item
            item.prepared = model.prepare(stimulus)
        except UserError as error:
            item.result = error
        return item

    def finish(items: list[_Item]) -> Iterator[tuple[Stimulus, Prediction | UserError]]:
        missing = [item for item in items if item.result is None]
        computed = model.compute([item.prepared for item in missing], progress) if missing else []
        for item, prediction in zip(missing, computed, strict=True):
            item.result = prediction
            if item.key:
                sweep.put(item.key, arrays := _pack(prediction))
                item.result = _unpack(arrays)  # A first run gives exactly what later ones do.
        for item in items:
            assert item.result is not None
            yield item.stimulus, item.result

    # The batch's size is known once the network has loaded. The next batch is then read while this one runs.
    waiting: list[_Item] = []
    batch_size = 1
    for item in ordered_map(fetch, stimuli, ahead=lambda: batch_size):  # noqa: B023 (its latest value is meant)
        progress.check()
        waiting.append(item)
        if waiting[0].result is None:
            batch_size = model.batch_size(progress)
        if waiting[0].result is not None or len(waiting) >= batch_size:
            yield from finish(waiting)
            waiting = []
    yield from finish(waiting)


def predict(model: Model, image: Stimulus | Path | str, progress: Progress = SILENT) -> Prediction:
    """One image's prediction."""
    [(_, result)] = predict_all(model, [image if isinstance(image, Stimulus) else Stimulus.open(image)], progress)
    if isinstance(result, UserError):
        raise result
    return result


def predictions_so_far(model: Model, stimuli: Iterable[Stimulus]) -> Iterator[tuple[Stimulus, Prediction]]:
    """Those of the images whose predictions are in the cache, with them. No network runs."""
    cache, prefix = _cache(model)
    for stimulus in stimuli:
        with suppress(UserError):
            if arrays := cache.get(prefix + stimulus.digest()):
                yield stimulus, _unpack(arrays)


def _cache(model: Model) -> tuple[ArrayCache, str]:
    """The cache of maps, and how the model's keys start."""
    settings = Settings.load()
    cache = shared_cache(cache_folder() / "maps", settings.map_cache_mb)
    return cache, f"{_CACHE_FORMAT}/{model.version}/{settings.precision}/"


def _pack(prediction: Prediction) -> dict[str, np.ndarray]:
    layers = {_LAYER + name: layer.astype(np.float16) for name, layer in prediction.layers.items()}
    features = {} if prediction.features is None else {"features": prediction.features}
    return {"map": prediction.map, **layers, **features}


def _unpack(arrays: dict[str, np.ndarray]) -> Prediction:
    layers = {n.removeprefix(_LAYER): a.astype(np.float32) for n, a in arrays.items() if n.startswith(_LAYER)}
    return Prediction(arrays["map"], layers, arrays.get("features"))
