"""Dividing data into the conditions that are compared, and finding the unit that a test may shuffle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...data.dataset import Dataset
from ...data.filters import Filter, apply_filter, image_tags, levels, spelled_as
from ...data.names import natural
from ...errors import UserError

TAG, TIME = "tag", "time"
"""What can be compared besides a column's values."""
VIEWERS, IMAGES = "viewers", "images"
MAX_CONDITIONS = 8
DEFAULT_EDGES_MS = (0.0, 500.0, 3000.0)


@dataclass(frozen=True, eq=False)
class Conditions:
    by: str
    parts: Mapping[str, Dataset]

    def __post_init__(self) -> None:
        if not 2 <= len(self.parts) <= MAX_CONDITIONS:
            some = ", ".join(list(self.parts)[:MAX_CONDITIONS]) or "none"
            raise UserError(
                f"A comparison needs 2 to {MAX_CONDITIONS} conditions, and {self.by} has {len(self.parts)} ({some}). "
                "Choose another column, or name the levels to compare."
            )
        for name, part in self.parts.items():
            if not part.fixations:
                raise UserError(f"There are no fixations in the condition {name}.")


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


def sampling_unit(conditions: Conditions) -> str | None:
    """`IMAGES` where each image is in one condition, else `VIEWERS`, or None where they cannot be told apart."""
    of_image, of_viewer, seen_by = defaultdict(set), defaultdict(set), defaultdict(set)
    for name, part in conditions.parts.items():
        for stimulus in part.fixated:
            of_image[stimulus.path.resolve()].add(name)
            for viewer in set(part.fixations[stimulus.name].subject.tolist()):
                of_viewer[viewer].add(name)
                seen_by[viewer].add(stimulus.name)
    # A name that is never on two images stands for one scanpath, of who knows whom.
    identified = "" not in of_viewer and (len(of_image) == 1 or any(len(images) > 1 for images in seen_by.values()))
    if all(len(names) == 1 for names in of_image.values()):
        # Where the viewers differ as well, the fewer of the two limit what can be concluded.
        nested = identified and all(len(names) == 1 for names in of_viewer.values())
        return VIEWERS if nested and len(of_viewer) < len(of_image) else IMAGES
    return VIEWERS if identified else None


def comparable_tags(dataset: Dataset) -> list[str]:
    """A split is a tag too, but is compared only where there is no other."""
    tags = {tag for name, found in image_tags(dataset).items() if name in dataset.fixations for tag in found}
    return sorted(tags - set(dataset.splits.values()) or tags, key=natural)
