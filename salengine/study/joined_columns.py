"""Columns from a table of viewers, which often lists e-mail addresses and birth dates beside the groups.

A study keeps a copy only of those that the user takes up. It reads the others from the table each time it is opened.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from ..data.dataset import Dataset
from ..data.fixations import Fixations
from ..errors import UserError
from .work import Work

TIMING = ("trial", "onset_ms")
_ALWAYS_TAKEN_UP = ("group", "condition")


def extra_columns(fixations: Mapping[str, Fixations]) -> set[str]:
    return {name for found in fixations.values() for name in found.extra}


def joined_columns(dataset: Dataset) -> set[str]:
    """Those that the data set has now."""
    listed = {name for report in dataset.files for name in report.joined}
    return listed and listed & extra_columns(dataset.fixations)


def is_taken_up(column: str, work: Work) -> bool:
    return column in work.columns or column in work.filter.columns or column.casefold() in _ALWAYS_TAKEN_UP


def private_columns(dataset: Dataset, work: Work) -> frozenset[str]:
    """The joined columns of which a study keeps no copy."""
    return frozenset(name for name in joined_columns(dataset) if not is_taken_up(name, work))


def shareable_columns(dataset: Dataset, work: Work) -> dict[str, bool]:
    """The extra columns that a copy for sharing can have, and whether it has each unless the user says otherwise."""
    return {name: is_taken_up(name, work) for name in sorted(extra_columns(dataset.fixations) - set(TIMING))}


def without_columns(dataset: Dataset, columns: Collection[str]) -> Dataset:
    """Also without the notes on those columns, which quote their values."""

    def stripped(by_image: Mapping[str, Fixations]) -> dict[str, Fixations]:
        return {
            image: replace(rows, extra={name: column for name, column in rows.extra.items() if name not in columns})
            for image, rows in by_image.items()
        }

    def unrelated(notes: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(note for note in notes if not any(repr(name) in note for name in columns))

    return replace(
        dataset,
        fixations=stripped(dataset.fixations),
        empty_viewings=stripped(dataset.empty_viewings),
        problems=unrelated(dataset.problems),
        files=tuple(replace(report, remarks=unrelated(report.remarks)) for report in dataset.files),
    )


def with_private_columns(saved: Dataset) -> Dataset:
    """A saved data set with the columns that it has no copy of, from those tables that can still be read."""
    for report in saved.files:
        if not report.joined or not (wanted := set(report.joined) - extra_columns(saved.fixations)):
            continue
        from ..data.joins import add_tables  # Most studies open without pandas.

        with suppress(UserError, OSError):
            joined = add_tables(saved, [report.path])
            saved = replace(
                saved,
                fixations=_with_columns(saved.fixations, joined.fixations, wanted),
                empty_viewings=_with_columns(saved.empty_viewings, joined.empty_viewings, wanted),
            )
    return saved


def _with_columns(
    saved: Mapping[str, Fixations], joined: Mapping[str, Fixations], wanted: Collection[str]
) -> dict[str, Fixations]:
    return {
        image: replace(rows, extra={**rows.extra, **{n: c for n, c in joined[image].extra.items() if n in wanted}})
        for image, rows in saved.items()
    }
