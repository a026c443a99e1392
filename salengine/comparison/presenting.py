"""The colours and bars of a comparison, which figures and the window share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ..figures.bars import Bar, Row
from ..figures.colours import AHEAD, BEHIND, SERIES
from ..figures.numbers import number
from .results import Condition, Difference


def colours(conditions: Sequence[Condition]) -> dict[str, str]:
    return dict(zip((condition.name for condition in conditions), SERIES, strict=False))


def contrast_colours(conditions: Sequence[Condition], a: str, b: str) -> tuple[str, str]:
    """For values below and above 0 of `a` minus `b`: the colour of the condition that has more, where it has one."""
    own = colours(conditions)
    return (own[b], own[a]) if a in own and b in own else (BEHIND, AHEAD)


def difference_rows(conditions: Sequence[Condition], differences: Sequence[Difference]) -> list[Row]:
    """With a star for an adjusted p below 0.05."""
    rows = []
    for one in differences:
        colour = contrast_colours(conditions, one.a, one.b)[one.difference > 0]
        text = number(one.difference, 3 if one.is_slope else 2) + " *" * one.significant
        rows.append(Row(one.concept, [Bar(one.difference, colour, one.interval)], text))
    return rows


def gain_rows(conditions: Sequence[Condition]) -> list[Row]:
    colour = colours(conditions)
    known = [(one, one.gain) for one in conditions if one.gain is not None]
    return [Row(one.name, [Bar(gain, colour[one.name], one.gain_interval)], number(gain, 2)) for one, gain in known]


def grouped_rows(
    conditions: Sequence[Condition], values: Sequence[Mapping[str, float]], differences: Sequence[Difference]
) -> list[Row]:
    """A bar for each condition's value of each concept, from the highest mean down, with a star where they differ."""
    shared = [name for name in values[0] if all(name in own for own in values) and any(own[name] for own in values)]
    shared.sort(key=lambda name: -sum(own[name] for own in values))
    starred, series = {one.concept for one in differences if one.significant}, colours(conditions).values()
    return [
        Row(name, [Bar(own[name], colour) for own, colour in zip(values, series, strict=True)], "*" * (name in starred))
        for name in shared
    ]


def jitter(count: int) -> NDArray[np.float64]:
    """Sideways shifts within 0.14 of 0, which keep points apart and are the same every time."""
    return 0.28 * ((np.arange(count) * 0.618034 + 0.5) % 1 - 0.5)
