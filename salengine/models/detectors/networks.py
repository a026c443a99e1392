"""Each detector's network, loaded once, and the cache of what they have found."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any

from numpy.typing import NDArray

from ...data.images import Stimulus
from ...progress import Progress
from ...settings import Settings, cache_folder
from ..base import Lazy
from ..cache import shared_cache

LONGEST_SIDE = 2048
"""Larger images are shrunk to this before a detector sees them."""
_CACHE_MB = 512

Arrays = Mapping[str, NDArray]


def network(module: str, name: str, progress: Progress) -> Any:
    """The one instance of a class in a module of this package. Importing that module loads torch."""
    settings = Settings.load()
    progress.check()
    return _lazy_network(module, name, settings.device, settings.precision)(progress)


def cached(what: str, stimulus: Stimulus, compute: Callable[[], Arrays]) -> Arrays:
    """`compute` runs only once for each content of an image. `what` names all else that its result depends on."""
    store = shared_cache(cache_folder() / "detections", _CACHE_MB)
    key = f"{what} {Settings.load().precision} {stimulus.digest()}"
    if (arrays := store.get(key)) is None:
        store.put(key, arrays := dict(compute()))
    return arrays


@cache
def _lazy_network(module: str, name: str, _device: str, _precision: str) -> Lazy[Any]:
    return Lazy(getattr(import_module(f".{module}", __package__), name))
