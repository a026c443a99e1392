"""Grouping examples into batches, and reading them: pixels, or a frozen backbone's cached features."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ..models.device import Hardware
from ..models.factorized.architecture import Architecture
from ..models.factorized.features import Features
from ..models.factorized.inputs import input_sizes, read_inputs
from ..models.factorized.network import shapes_of, stack
from ..parallel import ordered_map
from ..progress import Progress
from .examples import Example
from .recipe import Recipe


@dataclass(frozen=True, eq=False)
class View:
    """An example as the network is shown it."""

    example: Example
    mirrored: bool = False


Loaded = tuple[View, list[NDArray]]
"""A view with its input, which is one array for each scale."""


def epoch_batches(examples: Sequence[Example], recipe: Recipe, epoch: int) -> list[list[View]]:
    """Every example once, in a seeded order. A batch holds images of one shape, so that it takes one pass.

    Every epoch has the same number of batches.
    """
    random = np.random.default_rng([recipe.seed, epoch])
    by_size: dict[tuple[int, int], list[View]] = {}
    for index in random.permutation(len(examples)):
        stimulus = examples[index].stimulus
        size = input_sizes(stimulus.width, stimulus.height, recipe.architecture)[0]
        by_size.setdefault(size, []).append(View(examples[index], recipe.mirror and random.random() < 0.5))
    batches = [
        views[start : start + recipe.batch]
        for views in by_size.values()
        for start in range(0, len(views), recipe.batch)
    ]
    return [batches[index] for index in random.permutation(len(batches))]


class Loader:
    """Reads the inputs of views. Any thread may use it."""

    def __init__(self, architecture: Architecture, hardware: Hardware, progress: Progress):
        self.hardware = hardware
        self._architecture, self._progress = architecture, progress
        self._features = Features(architecture, hardware) if architecture.frozen else None

    def cache_features(self, views: Sequence[View]) -> None:
        """Run a frozen backbone over the views now, in batches, rather than one by one when they are first read."""
        if self._features:
            self._features.fill([(view.example.stimulus, view.mirrored) for view in views], self._progress)

    def load(self, view: View) -> Loaded:
        stimulus = view.example.stimulus
        if self._features:
            return view, self._features.read((stimulus, view.mirrored), self._progress)
        return view, read_inputs(stimulus.path, self._architecture, view.mirrored)

    def stacked(self, batch: Sequence[Loaded], limit: int) -> Iterator[tuple[list[View], list[Tensor]]]:
        """The views with the network's arguments, in groups of one shape and at most `limit` images."""
        groups: dict[tuple, list[Loaded]] = {}
        for view, arrays in batch:
            groups.setdefault(shapes_of(arrays), []).append((view, arrays))
        for group in groups.values():
            for start in range(0, len(group), limit):
                views, arrays = zip(*group[start : start + limit], strict=True)
                yield list(views), stack(arrays, self.hardware)

    def each(self, examples: Iterable[Example]) -> Iterator[tuple[Example, list[Tensor]]]:
        """Each example with the network's arguments, as a batch of one."""
        for view, arrays in ordered_map(self.load, map(View, examples)):
            yield view.example, stack([arrays], self.hardware)
