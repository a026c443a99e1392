"""A comparison as the window and reports both show it: its bars, its tables and what they mean."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from ..comparison import presenting
from ..comparison.comparison import Comparison
from ..comparison.results import Condition, Difference
from ..data.names import unique_names
from ..figures.bars import Row
from .document import INTERVAL, TEXT, Column, P, Table

GAIN = "How closely each condition's gaze follows the model's map, where 1 is their mean. Noisy gaze has a low gain."
PREDICTION = (
    "How well a density fitted to each condition (rows) predicts the gaze of each (columns), as information gain on "
    "held-out images, in bits per fixation. Compare within a column."
)
AXES = {"weight": "Weight", "effect": "Effect (bits)"}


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
        means=[replace(one, condition=named(one.condition)) for one in comparison.means],
        time_courses=[replace(one, condition=named(one.condition)) for one in comparison.time_courses],
        prediction={named(a): {named(b): v for b, v in row.items()} for a, row in comparison.prediction.items()},
    )


def grouped_rows(
    comparison: Comparison, measure: str, *, categories: bool = False, most: int | None = None
) -> list[Row]:
    """From the highest mean down, with a star where effects differ. `most` keeps the rows at both ends."""
    values = [_values(one, measure, categories) for one in comparison.conditions]
    tested = comparison.category_differences if categories else comparison.differences
    rows = presenting.grouped_rows(comparison.conditions, values, tested if measure == "effect" else ())
    return rows[: most - most // 2] + rows[len(rows) - most // 2 :] if most and len(rows) > most else rows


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
    return Table("conditions", "The data of each condition.", columns, rows).without_empty_columns()


def differences_table(comparison: Comparison, *, categories: bool = False, most: int | None = None) -> Table:
    what = "category" if categories else "concept"
    columns = [Column(title, TEXT) for title in (what.title(), "Category", "A", "B")]
    columns += [Column(title, decimals=2) for title in ("Effect in A", "Effect in B", "A − B")]
    columns += [Column("95% interval", INTERVAL, 2), Column("Adjusted p", P)]
    effects = {one.name: _values(one, "effect", categories) for one in comparison.conditions}
    rows = [
        [
            *(one.concept, None if categories else one.category, one.a, one.b),
            *(
                *(effects.get(name, {}).get(one.concept) for name in (one.a, one.b)),
                one.difference,
                one.interval,
                one.p_adjusted,
            ),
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
