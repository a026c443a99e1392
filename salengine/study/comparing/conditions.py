"""Dividing data into the conditions that are compared."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...comparison.conditions import MAX_CONDITIONS, Conditions, Factor, as_numbers, check_count
from ...data.dataset import Dataset
from ...data.filters import Filter, apply_filter, image_tags, levels, spelled_as
from ...data.fixations import Fixations
from ...data.names import natural
from ...data.viewings import VIEWER
from ...errors import UserError
from ...words import some

TAG, TIME = "tag", "time"
"""What can be compared besides a column's values."""
DEFAULT_EDGES_MS = (0.0, 500.0, 3000.0)
_FEWEST_IN_A_GROUP = 3


def ways_to_divide(dataset: Dataset) -> list[str]:
    """The values of `by` that would give a comparison."""
    columns = [
        name
        for name, values in levels(dataset).items()
        if 2 <= len(set(values) - {""}) <= MAX_CONDITIONS or is_continuous(dataset, name, values)
    ]
    tags = [TAG] if len(comparable_tags(dataset)) >= 2 else []
    return [*columns, *tags, TIME]


def is_continuous(dataset: Dataset, column: str, values: Sequence[str]) -> bool:
    """Whether a column with these values holds numbers such as ages, and not numbered groups.

    Numbers stand for groups if there are few of them, and several viewers have each.
    """
    values = [value for value in values if value]
    if column == VIEWER or len(values) < 3 or np.isnan(as_numbers(values)).any():
        return False
    if len(values) > MAX_CONDITIONS:
        return True
    viewers = defaultdict(set)
    for found in dataset.fixations.values():
        if column in found.extra:
            for value, viewer in set(zip(found.extra[column].tolist(), found.subject.tolist(), strict=True)):
                viewers[value].add(viewer)
    return min(len(viewers[value]) for value in values) < min(_FEWEST_IN_A_GROUP, len(dataset.viewers))


def divide(
    dataset: Dataset,
    by: str,
    chosen: Sequence[str] = (),
    edges_ms: Sequence[float] = (),
    *,
    crossed_with: str = "",
    continuous: bool = False,
) -> Conditions:
    """By a column of the fixations, by `TAG` of the images, or by `TIME` windows between the edges.

    `chosen` picks and orders the levels. A column of that name goes before `TAG` and `TIME`. With `crossed_with`, each
    level is divided again by that. A column of numbers such as ages is kept whole, for a slope.
    """
    if not dataset.fixations:
        raise UserError(f"{dataset.name} has no fixations, so there is nothing to compare. Add a fixation file.")
    columns = levels(dataset)
    by = spelled_as(by, {*columns, TAG, TIME}, "column")
    if continuous or (not chosen and is_continuous(dataset, by, columns.get(by, ()))):
        _check_slope(by, columns.get(by, ()), crossed_with or chosen)
        return Conditions(by, {by: dataset}, continuous=True)
    first = _filters(dataset, by, chosen, edges_ms)
    if not crossed_with:
        return Conditions(by, {name: apply_filter(dataset, one) for name, one in first.items()})

    other = spelled_as(crossed_with, {*columns, TAG, TIME} - {by}, "second column")
    second, title = _filters(dataset, other, (), edges_ms), f"{by} × {other}"
    check_count(title, [f"{a}, {b}" for a in first for b in second])
    if not first.keys().isdisjoint(second):
        # Levels such as 1 and 2 in both columns would make their contrasts look alike.
        first = {f"{by} {name}": one for name, one in first.items()}
        second = {f"{other} {name}": one for name, one in second.items()}
    parts = {f"{a}, {b}": apply_filter(apply_filter(dataset, first[a]), second[b]) for a in first for b in second}
    return Conditions(title, parts, crossed=(Factor(by, list(first)), Factor(other, list(second))))


def of_datasets(datasets: Mapping[str, Dataset]) -> Conditions:
    """Each data set is a condition. Its viewers are taken to be other people, even where their names repeat."""
    return Conditions("data set", {name: _with_own_viewers(name, dataset) for name, dataset in datasets.items()})


def comparable_tags(dataset: Dataset) -> list[str]:
    """A split is a tag too, but is compared only where there is no other."""
    tags = {tag for name, found in image_tags(dataset).items() if name in dataset.fixations for tag in found}
    return sorted(tags - set(dataset.splits.values()) or tags, key=natural)


def _filters(dataset: Dataset, by: str, chosen: Sequence[str], edges_ms: Sequence[float]) -> dict[str, Filter]:
    """What each level keeps, by its name."""
    columns = levels(dataset)
    if by == TIME and by not in columns:
        windows = pairwise(edges_ms or DEFAULT_EDGES_MS)
        return {f"{start / 1000:g}–{end / 1000:g} s": Filter(from_ms=start, to_ms=end) for start, end in windows}
    known = [value for value in columns[by] if value] if by in columns else comparable_tags(dataset)
    names = list(dict.fromkeys(spelled_as(name, known, f"{by} named") for name in chosen)) or known
    check_count(by, names)
    if by in columns:
        return {name: Filter({by: (name,)}) for name in names}
    if any(len(tags & set(names)) > 1 for image, tags in image_tags(dataset).items() if image in dataset.fixations):
        raise UserError(f"Some images have several of the tags {', '.join(names)}. Name tags that do not overlap.")
    return {name: Filter(tags=(name,)) for name in names}


def _check_slope(column: str, values: Sequence[str], divided_further: object) -> None:
    if words := [value for value, number in zip(values, as_numbers(values), strict=True) if value and np.isnan(number)]:
        raise UserError(f"A slope needs numbers, and {column} has {some(words, 3)}.")
    if len(set(values) - {""}) < 2:
        raise UserError(f"A slope needs a column with several different numbers, which {column} is not.")
    if divided_further:
        raise UserError(
            f"{column} is continuous, so it has no levels to choose or to cross. Filter the data to one condition, "
            "and compare within that."
        )


def _with_own_viewers(name: str, dataset: Dataset) -> Dataset:
    def renamed(by_image: Mapping[str, Fixations]) -> dict[str, Fixations]:
        return {
            image: replace(rows, subject=np.where(rows.subject == "", "", np.char.add(f"{name}/", rows.subject)))
            for image, rows in by_image.items()
        }

    trials = {
        image: tuple(one._replace(subject=one.subject and f"{name}/{one.subject}") for one in recorded)
        for image, recorded in dataset.trials.items()
    }
    fixations, empty = renamed(dataset.fixations), renamed(dataset.empty_viewings)
    return replace(dataset, fixations=fixations, empty_viewings=empty, trials=trials)
