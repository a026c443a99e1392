"""What a bar chart shows, whether matplotlib or the window draws it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Bar:
    value: float
    colour: str
    interval: Sequence[float] | None = None


@dataclass(frozen=True)
class Row:
    """Of a bar chart, in a figure or in the window."""

    label: str
    bars: Sequence[Bar]
    text: str = ""
    """At the right."""
