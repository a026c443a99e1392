"""Who saw each image. A viewing is one viewer's one trial on it, even if none of its fixations is left."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .dataset import Dataset
from .fixations import Fixations
from .scanpaths import viewing_numbers

VIEWER = "subject"
Rule = Callable[[str, Fixations], NDArray[np.bool_]]
"""Given an image's name and rows on it, says which rows to keep."""


@dataclass(frozen=True, eq=False)
class Viewings:
    """The viewings of one image. Their number is the denominator of every mean and share over viewers."""

    columns: Mapping[str, NDArray]
    """`VIEWER` and the extra columns of text, such as `trial` or a group, with one entry a viewing."""
    of_fixation: NDArray[np.intp]
    """For each of the image's fixations, the index of its viewing."""

    def __len__(self) -> int:
        return len(self.columns[VIEWER])


def text_columns(fixations: Fixations) -> dict[str, NDArray]:
    return {VIEWER: fixations.subject} | {name: c for name, c in fixations.extra.items() if c.dtype.kind != "f"}


def viewings_of(dataset: Dataset, image: str) -> Viewings:
    parts = [rows[image] for rows in (dataset.fixations, dataset.empty_viewings) if image in rows]
    if not parts:
        return Viewings({VIEWER: np.array([], str)}, np.array([], np.intp))
    rows = Fixations.join(parts)
    numbers = viewing_numbers(rows)
    first_rows = np.unique(numbers, return_index=True)[1]
    return Viewings(text_columns(rows[first_rows]), numbers[: len(dataset.fixations.get(image, ()))])


def keep_viewings(dataset: Dataset, rule: Rule) -> Dataset:
    """Narrow by viewer, group or trial. What the rule rejects no longer counts as having been seen."""
    return replace(
        dataset, fixations=_kept(dataset.fixations, rule), empty_viewings=_kept(dataset.empty_viewings, rule)
    )


def keep_fixations(dataset: Dataset, rule: Rule) -> Dataset:
    """Narrow by time or place. A viewing that loses all its fixations still counts, as an empty one."""
    fixations, empty = {}, dict(dataset.empty_viewings)
    for image, found in dataset.fixations.items():
        keep = rule(image, found)
        if keep.all():
            fixations[image] = found
            continue
        if keep.any():
            fixations[image] = found[keep]
        numbers = viewing_numbers(found)
        first_rows = np.unique(numbers, return_index=True)[1]
        if len(emptied := np.delete(first_rows, numbers[keep])):
            earlier = [empty[image]] if image in empty else []
            empty[image] = Fixations.join([*earlier, found[emptied]])
    return replace(dataset, fixations=fixations, empty_viewings=empty)


def _kept(by_image: Mapping[str, Fixations], rule: Rule) -> dict[str, Fixations]:
    masks = {image: rule(image, rows) for image, rows in by_image.items()}
    return {
        image: by_image[image] if keep.all() else by_image[image][keep] for image, keep in masks.items() if keep.any()
    }
