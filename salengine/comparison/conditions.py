"""The conditions that are compared, and the contrasts between them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.filters import spelled_as
from ..errors import UserError
from ..words import some

MAX_CONDITIONS = 8
DIFFERENCE, INTERACTION, SLOPE = "difference", "interaction", "slope"
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")


@dataclass(frozen=True)
class Factor:
    name: str
    levels: Sequence[str]


@dataclass(frozen=True, eq=False)
class Contrast:
    """`a` minus `b`. For a slope, `a` is the continuous column and `b` is empty."""

    kind: str
    a: str
    b: str
    weights: NDArray
    """Of each condition's mean."""


@dataclass(frozen=True, eq=False)
class Conditions:
    by: str
    parts: Mapping[str, Dataset]
    """By the conditions' names."""
    crossed: tuple[Factor, Factor] | None = None
    """If the parts are the cells of two factors. The levels of the second change fastest."""
    continuous: bool = False
    """Whether `by` is a column of numbers. There is then one part, which holds all the data."""

    def __post_init__(self) -> None:
        if not self.continuous:
            check_count(self.by, list(self.parts))
        for name, part in self.parts.items():
            if not part.fixations:
                raise UserError(f"There are no fixations in the condition {name}.")

    @property
    def continuous_column(self) -> str:
        return self.by if self.continuous else ""

    def contrasts(self) -> list[Contrast]:
        """Every pair of conditions; or each factor's pairs, averaged over the other factor, and their interactions."""
        if self.continuous:
            return [Contrast(SLOPE, self.by, "", np.ones(1))]
        if not self.crossed:
            return _pairs(list(self.parts))
        first, second = (_pairs(factor.levels) for factor in self.crossed)
        over_first, over_second = (np.full(len(factor.levels), 1 / len(factor.levels)) for factor in self.crossed)
        contrasts = [Contrast(DIFFERENCE, one.a, one.b, np.kron(one.weights, over_second)) for one in first]
        contrasts += [Contrast(DIFFERENCE, one.a, one.b, np.kron(over_first, one.weights)) for one in second]
        for one in first:
            for other in second:
                a, b = (f"{level} ({other.a} − {other.b})" for level in (one.a, one.b))
                contrasts.append(Contrast(INTERACTION, a, b, np.kron(one.weights, other.weights)))
        return contrasts


def check_count(by: str, names: Sequence[str]) -> None:
    if not 2 <= len(names) <= MAX_CONDITIONS:
        raise UserError(
            f"A comparison needs 2 to {MAX_CONDITIONS} conditions, and {by} has {len(names)} "
            f"({some(names, MAX_CONDITIONS) or 'none'}). Choose another column, or name the levels to compare."
        )


def names_of_areas(datasets: Sequence[Dataset], chosen: Sequence[str] = ()) -> list[str]:
    """The chosen names in the data's own spelling, or all that are on an image which someone saw."""
    names = {area.name: None for one in datasets for s in one.viewed for area in one.areas.get(s.name, ())}
    if not names:
        raise UserError(
            "There are no areas of interest on the images that were viewed. Draw or find some in the window, or give "
            "a table of them with --areas FILE."
        )
    return list(dict.fromkeys(spelled_as(name, names, "area") for name in chosen) or names)


def as_numbers(texts: Iterable[str]) -> NDArray[np.float64]:
    """Of a column's cells, which may have decimal commas. NaN for whatever is no number."""
    return np.array([text.replace(",", ".") if _NUMBER.fullmatch(text) else "nan" for text in texts], float)


def _pairs(levels: Sequence[str]) -> list[Contrast]:
    unit = np.eye(len(levels))
    pairs = combinations(range(len(levels)), 2)
    return [Contrast(DIFFERENCE, levels[a], levels[b], unit[a] - unit[b]) for a, b in pairs]
