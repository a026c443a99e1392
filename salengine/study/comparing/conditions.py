"""Dividing data into the conditions that are compared."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...comparison.conditions import MAX_CONDITIONS, Conditions
from ...data.dataset import Dataset
from ...data.filters import Filter, apply_filter, image_tags, levels, spelled_as
from ...data.names import natural
from ...errors import UserError

TAG, TIME = "tag", "time"
"""What can be compared besides a column's values."""
DEFAULT_EDGES_MS = (0.0, 500.0, 3000.0)


def ways_to_divide(dataset: Dataset) -> list[str]:
    """The values of `by` that would give a comparison."""
    columns = [name for name, values in levels(dataset).items() if 2 <= len(set(values) - {""}) <= MAX_CONDITIONS]
    return [*columns, *[TAG] * (len(comparable_tags(dataset)) >= 2), TIME]


def divide(dataset: Dataset, by: str, chosen: Sequence[str] = (), edges_ms: Sequence[float] = ()) -> Conditions:
    """By a column of the fixations, by `TAG` of the images, or by `TIME` windows between the edges.

    `chosen` picks and orders the levels. A column of that name goes before `TAG` and `TIME`.
    """
    if not dataset.fixations:
        raise UserError(f"{dataset.name} has no fixations, so there is nothing to compare. Add a fixation file.")
    columns = levels(dataset)
    by = spelled_as(by, {*columns, TAG, TIME}, "column")
    if by == TIME and by not in columns:
        filters = {
            f"{start / 1000:g}–{end / 1000:g} s": Filter(from_ms=start, to_ms=end)
            for start, end in pairwise(edges_ms or DEFAULT_EDGES_MS)
        }
    else:
        known = [value for value in columns[by] if value] if by in columns else comparable_tags(dataset)
        names = [spelled_as(name, known, f"{by} named") for name in chosen] or known
        Conditions(by, dict.fromkeys(names, dataset))
        filters = {name: Filter({by: (name,)}) if by in columns else Filter(tags=(name,)) for name in names}
    parts = {name: apply_filter(dataset, one) for name, one in filters.items()}
    if by == TAG and by not in columns:
        seen = [name for part in parts.values() for name in part.fixations]
        if len(seen) > len(set(seen)):
            raise UserError(f"Some images have several of the tags {', '.join(parts)}. Name tags that do not overlap.")
    return Conditions(by, parts)


def of_datasets(datasets: Mapping[str, Dataset]) -> Conditions:
    """Each data set is a condition. Its viewers are taken to be other people, even where their names repeat."""

    def apart(name: str, dataset: Dataset) -> Dataset:
        fixations = {
            image: replace(found, subject=np.where(found.subject == "", "", np.char.add(f"{name}/", found.subject)))
            for image, found in dataset.fixations.items()
        }
        return replace(dataset, fixations=fixations)

    return Conditions("data set", {name: apart(name, dataset) for name, dataset in datasets.items()})


def comparable_tags(dataset: Dataset) -> list[str]:
    """A split is a tag too, but is compared only where there is no other."""
    tags = {tag for name, found in image_tags(dataset).items() if name in dataset.fixations for tag in found}
    return sorted(tags - set(dataset.splits.values()) or tags, key=natural)
