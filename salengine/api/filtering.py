"""A filter from what a user names. A name that the data lack is an error, since it is most likely a slip."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from ..data.dataset import Dataset
from ..data.filters import VIEWER, Filter, image_tags, levels, spelled_as

Names: TypeAlias = str | int | Iterable[str | int]
"""One, or several."""


def listed(names: Names) -> list[str]:
    return [str(name) for name in names] if isinstance(names, Iterable) and not isinstance(names, str) else [str(names)]


def amended_filter(
    earlier: Filter,
    dataset: Dataset,
    *,
    viewers: Names,
    without_viewers: Names,
    where: Mapping[str, Names],
    tags: Names,
    from_ms: float | None,
    to_ms: float | None,
) -> Filter:
    """Each condition that is given takes the place of the earlier filter's condition on the same thing."""
    wanted = [(column, value) for column, values in [*where.items(), (VIEWER, viewers)] for value in listed(values)]
    left_out, tags = listed(without_viewers), listed(tags)
    known = {VIEWER: list[str]()} | (levels(dataset) if wanted or left_out else {})
    columns: dict[str, tuple[str, ...]] = {}
    for name, value in wanted:
        column = spelled_as(name, known, "column")
        level = spelled_as(value, known[column], "viewer" if column == VIEWER else column)
        columns[column] = (*columns.get(column, ()), level)
    columns = {**earlier.columns, **columns}
    unwanted = [name for name in earlier.without_viewers if name not in columns.get(VIEWER, ())]
    unwanted += [spelled_as(name, known[VIEWER], "viewer") for name in left_out]
    known_tags = set().union(*image_tags(dataset).values()) if tags else ()
    return Filter(
        columns,
        tuple(spelled_as(tag, known_tags, "tag") for tag in tags) or earlier.tags,
        earlier.from_ms if from_ms is None else from_ms,
        earlier.to_ms if to_ms is None else to_ms,
        tuple(dict.fromkeys(unwanted)),
    )
