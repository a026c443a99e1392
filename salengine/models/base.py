"""What every model offers."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..progress import Progress
from . import maps
from .maps import Map, Shape
from .stitching import screen_by_screen
from .training_images import TrainingImages

if TYPE_CHECKING:
    from .detectors.detection import Detection

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's output at the model's own resolution. A `Readout` turns `map` into a density."""

    map: Map
    layers: Mapping[str, Map] = field(default_factory=dict)
    """Intermediate maps in 0..1, by a name fit for display."""
    features: NDArray | None = None
    """(rows, columns, channels), such as a factorized model's V."""
    boxes: tuple[Detection, ...] | None = None
    """What the model's detectors found, if it has any."""
    screens: tuple[Prediction, ...] = ()
    """For a long page or a panorama, the predictions that this one is stitched from."""


class Readout(ABC):
    """The step from a model's map to a density. It needs no network, so it is applied after the cache."""

    @abstractmethod
    def logits(self, values: Map, shape: Shape) -> Map:
        """The log density, up to a constant and at a coarse size, for an image of (height, width)."""

    def __str__(self) -> str:
        return "the model's own density"

    def for_map(self, values: Map) -> Readout:
        """The readout that serves the image with this map. Only a trained model's differs from image to image."""
        return self

    def log_density(self, values: Map, shape: Shape) -> Map:
        """The natural-log density at `shape`."""
        return maps.log_density(self.logits(values, shape), shape)


class IdentityReadout(Readout):
    """For a map that is a log density already."""

    @screen_by_screen
    def logits(self, values: Map, shape: Shape) -> Map:
        return values


class Model(ABC):
    """Making one is cheap: networks load when a map is first computed. Any thread may use it."""

    name: str
    version: str | None
    """Changes whenever the maps would, because it keys the cache. None for maps that are not worth caching."""
    needs_calibration: bool = False
    """Whether the map is not a log density, so that scoring fits a calibration to the data."""
    trained_on: TrainingImages = TrainingImages()
    """The images whose fixations the model has learned from."""
    by_name: bool = False
    """Whether an image's map goes by its file's name rather than by its pixels."""
    whole_images: bool = False
    """Whether it must be given a long page whole, as when it may only look its maps up."""
    in_memory: bool = False
    """Whether it is an object of the user's program, so that no name can load it again."""
    paths: Sequence[Path] = ()
    """The user's files that its maps are read from."""
    parts: tuple[Model, ...] = ()
    """Models whose predictions `compute` takes in place of a prepared image. Several models can share a part."""

    @abstractmethod
    def prepare(self, stimulus: Stimulus) -> Any:
        """Read one image into what `compute` takes. This runs ahead, on another thread."""

    @abstractmethod
    def compute(self, prepared: Sequence[Any], progress: Progress) -> list[Prediction]: ...

    @abstractmethod
    def readout(self, dataset: Dataset | None = None, centre_bias: str | None = None) -> Readout:
        """The readout that the model ships with, for images of `dataset` or of no known data set.

        `centre_bias` picks one of `centre_biases`; a model that has none ignores it.
        """

    @property
    def centre_biases(self) -> tuple[str, ...]:
        """The names of the centre biases that a user can choose from."""
        return ()

    def batch_size(self, progress: Progress) -> int:
        return 1

    def raw_map(self, values: Map, shape: Shape) -> Map:
        """The uncalibrated map at the image's size."""
        return maps.resize(values, shape)


class Lazy(Generic[T]):
    """A network that loads once, at its first use."""

    def __init__(self, load: Callable[[Progress], T]):
        self._load = load
        self._value: T | None = None
        self._lock = threading.Lock()

    def __call__(self, progress: Progress) -> T:
        # A job that waits for another's download can still be cancelled.
        while not self._lock.acquire(timeout=0.1):
            progress.check()
        try:
            if self._value is None:
                self._value = self._load(progress)
            return self._value
        finally:
            self._lock.release()
