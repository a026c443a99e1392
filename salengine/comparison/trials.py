"""The trials of all conditions in one list, with who saw what."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.trial_measures import TrialGaze, trial_gaze
from ..data.viewings import VIEWER
from .conditions import as_numbers
from .random_effects import Layout

VIEWERS, IMAGES, BOTH = "viewers", "images", "viewers and images"


@dataclass(frozen=True, eq=False)
class Showing:
    """The trials of one condition on one image."""

    dataset: Dataset
    stimulus: Stimulus
    gaze: TrialGaze
    rows: slice
    """Their place among all trials."""


@dataclass(frozen=True, eq=False)
class Trials:
    layout: Layout
    images: Sequence[Sequence[Showing]]
    """For each image, a showing for each condition that has it."""
    viewers: Sequence[str]
    """Their names; none if they cannot be identified. The layout then has one stand-in viewer for each condition."""

    def __len__(self) -> int:
        return len(self.layout.viewer)

    @cached_property
    def showings(self) -> list[Showing]:
        return [showing for image in self.images for showing in image]

    @cached_property
    def fixations(self) -> NDArray[np.float64]:
        """How many each trial has."""
        return np.concatenate([showing.gaze.counts for showing in self.showings])

    @cached_property
    def unit(self) -> str | None:
        """What a test generalises over, or None if no test is possible."""
        layout = self.layout
        fewest_viewers, fewest_images = (_fewest(layout.condition, units) for units in (layout.viewer, layout.image))
        if fewest_viewers > 1:
            return BOTH if fewest_images > 1 else VIEWERS
        own_images = all(len(showings) == 1 for showings in self.images) and layout.condition.any()
        same_viewer = len(self.viewers) == 1
        return IMAGES if fewest_images > 1 and (same_viewer or (own_images and not self.viewers)) else None


def list_trials(parts: Iterable[Dataset], continuous_column: str = "") -> Trials:
    """Of a data set for each condition, image after image. Two share an image if they have the same file."""
    by_file: dict[Path, list[tuple[int, Dataset, Stimulus]]] = {}
    for condition, part in enumerate(parts):
        for stimulus in part.viewed:
            by_file.setdefault(stimulus.path.resolve(), []).append((condition, part, stimulus))
    images: list[list[Showing]] = []
    cells: list[tuple[int, int]] = []
    for image, shown in enumerate(by_file.values()):
        images.append([])
        for condition, part, stimulus in shown:
            gaze = trial_gaze(part, stimulus.name)
            images[-1].append(Showing(part, stimulus, gaze, slice(len(cells), len(cells) + len(gaze))))
            cells += [(image, condition)] * len(gaze)
    image_codes, condition_codes = np.array(cells, np.intp).T
    gazes = [showing.gaze for showings in images for showing in showings]
    viewers, viewer_codes = np.unique(np.concatenate([gaze.columns[VIEWER] for gaze in gazes]), return_inverse=True)
    predictor = np.full(len(cells), np.nan)
    if continuous_column:
        predictor = as_numbers(np.concatenate([g.columns.get(continuous_column, np.full(len(g), "")) for g in gazes]))
    if not are_identified(viewers, viewer_codes, image_codes):
        viewers, viewer_codes = viewers[:0], condition_codes
    return Trials(Layout(viewer_codes, image_codes, condition_codes, predictor), images, viewers.tolist())


def are_identified(names: NDArray, viewer: NDArray, image: NDArray) -> bool:
    """A name that is never on two images stands for one scanpath, and says nothing of whose it is."""
    pairs = len(np.unique(viewer * (image.max() + 1) + image))
    return "" not in names and (not image.any() or pairs > len(names))


def _fewest(condition: NDArray, units: NDArray) -> int:
    """The smallest number of different units that a condition has."""
    return min(len(np.unique(units[condition == one])) for one in np.unique(condition))
