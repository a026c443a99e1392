"""A comparison as the window and reports both show it: its bars, its tables and what they mean."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from ..comparison.results import Comparison, Condition, Difference
from ..data.dataset import Dataset
from ..data.names import unique_names
from ..errors import UserError
from ..figures.bars import Bar, Row
from ..figures.colours import SERIES, Colours
from ..figures.numbers import number
from .document import INTERVAL, TEXT, Column, P, Table

GAIN = (
    "How strongly each condition follows the preferences, where 1 is the conditions' mean. A noisier group has a lower "
    "gain. It is taken out before preferences are compared."
)
PREDICTION = (
    "How well the read-out fitted to each condition (rows) predicts the gaze of each (columns), as information gain on "
    "held-out images, in bits per fixation. Compare within a column."
)
AXES = {"effect": "Effect (bits)", "weight": "Weight"}


@dataclass(frozen=True, eq=False)
class Compared:
    """A comparison keeps its own history, since it can outlast the filter and the model that it was made with."""

    comparison: Comparison
    origin: tuple[str, ...] = ()
    """Sentences on the data and models behind it, where those may not be the report's."""
    command: str = ""
    """The `salengine compare` that gives it."""
    selection: str = ""
    """`selection_of` the data that were open, if it was made from those."""

    def outdated(self, dataset: Dataset) -> bool:
        return self.selection not in ("", selection_of(dataset))

    def as_json(self) -> dict[str, Any]:
        return {
            "comparison": self.comparison.as_json(),
            "origin": list(self.origin),
            "command": self.command,
            "selection": self.selection,
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Compared:
        comparison = Comparison.from_json(saved["comparison"])
        _check(comparison)
        return cls(
            comparison,
            tuple(map(str, saved.get("origin", ()))),
            str(saved.get("command", "")),
            str(saved.get("selection", "")),
        )


def selection_of(dataset: Dataset) -> str:
    """A checksum of the gaze, its columns and the images' tags, whatever the images' names and order."""
    total = 0
    for image, found in dataset.fixations.items():
        checksum = zlib.crc32(ascii(sorted(dataset.tags.get(image, ()))).encode())
        extra = [found.extra[name] for name in sorted(found.extra)]
        for column in (found.x, found.y, found.duration_ms, found.subject, *extra):
            cells = np.nan_to_num(column).tobytes() if column.dtype.kind == "f" else ascii(column.tolist()).encode()
            checksum = zlib.crc32(cells, checksum)
        total += checksum
    return f"{total:x}"


def without_folders(comparison: Comparison) -> Comparison:
    """Conditions that are named by whole paths keep only as much of them as tells them apart."""
    paths = [one.name for one in comparison.conditions if PureWindowsPath(one.name).root]
    short = dict(zip(paths, unique_names([Path(path.replace("\\", "/")) for path in paths]), strict=True))

    def named(name: str) -> str:
        return short.get(name, name)

    def renamed(differences: list[Difference]) -> list[Difference]:
        return [replace(one, a=named(one.a), b=named(one.b)) for one in differences]

    return replace(
        comparison,
        conditions=[replace(one, name=named(one.name)) for one in comparison.conditions],
        differences=renamed(comparison.differences),
        category_differences=renamed(comparison.category_differences),
        prediction={named(a): {named(b): v for b, v in row.items()} for a, row in comparison.prediction.items()},
    )


def colours(comparison: Comparison) -> dict[str, str]:
    return dict(zip((condition.name for condition in comparison.conditions), SERIES, strict=False))


def difference_colours(comparison: Comparison, a: str, b: str) -> Colours:
    """For a map of `a` minus `b`, so that a place has the colour of the condition that prefers it."""
    return colours(comparison)[b], colours(comparison)[a]


def gain_rows(comparison: Comparison) -> list[Row]:
    colour = colours(comparison)
    return [
        Row(c.name, [Bar(c.gain, colour[c.name], c.gain_interval)], number(c.gain, 2)) for c in comparison.conditions
    ]


def difference_rows(comparison: Comparison, differences: Sequence[Difference]) -> list[Row]:
    """Each bar has the colour of the condition that prefers the concept, and a star if that is significant."""
    colour = colours(comparison)
    return [
        Row(
            one.concept,
            [Bar(one.difference, colour[one.a if one.difference > 0 else one.b], one.interval)],
            number(one.difference, 2) + " *" * one.significant,
        )
        for one in differences
    ]


def grouped_rows(
    comparison: Comparison, measure: str, *, categories: bool = False, most: int | None = None
) -> list[Row]:
    """From the highest mean down, with a star where effects differ. `most` keeps the rows at both ends."""
    colour = colours(comparison)
    values = {one.name: _values(one, measure, categories) for one in comparison.conditions}
    first, *others = values.values()
    names = [name for name in first if all(name in other for other in others)]
    names = [name for name in names if measure == "effect" or any(one[name] for one in values.values())]
    names.sort(key=lambda name: -sum(one[name] for one in values.values()))
    if most and len(names) > most:
        names = names[: most - most // 2] + names[len(names) - most // 2 :]
    tested = comparison.category_differences if categories else comparison.differences
    starred = {one.concept for one in tested if one.significant and measure == "effect"}
    return [
        Row(name, [Bar(one[name], colour[condition]) for condition, one in values.items()], "*" * (name in starred))
        for name in names
    ]


def stars(comparison: Comparison) -> str:
    """What the marks beside the differences mean."""
    lines = "Lines are 95% intervals. " * any(one.interval for one in comparison.differences)
    return lines + (
        f"*\N{NO-BREAK SPACE}Adjusted p < 0.05, over {comparison.unit}." if comparison.unit else "Nothing was tested."
    )


def conditions_table(comparison: Comparison) -> Table:
    columns = [Column("Condition", TEXT), *(Column(title, decimals=0) for title in ("Fixations", "Images", "Viewers"))]
    columns += [Column("Gain", decimals=2), Column("95% interval", INTERVAL, 2)]
    rows = [[c.name, c.fixations, c.images, c.viewers, c.gain, c.gain_interval] for c in comparison.conditions]
    return Table("conditions", "The conditions and their overall gains.", columns, rows).without_empty_columns()


def differences_table(comparison: Comparison, *, categories: bool = False, most: int | None = None) -> Table:
    what = "category" if categories else "concept"
    columns = [Column(title, TEXT) for title in (what.title(), "Category", "A", "B")]
    columns += [Column(title, decimals=2) for title in ("Effect in A", "Effect in B", "A − B")]
    columns += [Column("95% interval", INTERVAL, 2), Column("Adjusted p", P)]
    effects = {one.name: _values(one, "effect", categories) for one in comparison.conditions}
    rows = [
        [
            *(one.concept, None if categories else one.category, one.a, one.b),
            *(effects[one.a][one.concept], effects[one.b][one.concept], one.difference, one.interval, one.p_adjusted),
        ]
        for one in (comparison.category_differences if categories else comparison.differences)
    ]
    caption = f"Differences in effect by {what}, in bits on the common scale, the clearest first."
    caption += " They are descriptive." * (comparison.unit is None)
    return Table(f"{what}-differences", caption, columns, rows, most).without_empty_columns()


def prediction_table(comparison: Comparison) -> Table | None:
    if not (names := list(comparison.prediction)):
        return None
    rows = [[fitted, *(comparison.prediction[fitted][name] for name in names)] for fitted in names]
    return Table("cross-prediction", PREDICTION, [Column("Fitted to", TEXT), *map(Column, names)], rows)


def _values(condition: Condition, measure: str, categories: bool) -> Mapping[str, float]:
    return getattr(condition, f"{'category_' * categories}{measure}s")


def _check(comparison: Comparison) -> None:
    """A file that was edited or cut short should fail here, and not halfway through a report."""
    try:
        tables = conditions_table(comparison), prediction_table(comparison)
        for table in (*tables, *(differences_table(comparison, categories=kind) for kind in (False, True))):
            if table:
                table.shown()
        for measure in AXES:
            grouped_rows(comparison, measure), grouped_rows(comparison, measure, categories=True)
        " ".join([comparison.by, comparison.method, *comparison.notes])
        if not (2 <= len(comparison.conditions) <= len(SERIES) and comparison.differences):
            raise ValueError
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise UserError("The comparison is incomplete. Make it again with `salengine compare --json`.") from error
