"""How numbers are written, on screen and on paper."""

from __future__ import annotations

import math
from collections.abc import Sequence

NONE = "–"


def number(value: float | None, decimals: int = 3) -> str:
    return NONE if value is None or math.isnan(value) else f"{value:z,.{decimals}f}".replace("-", "−")


def span(interval: Sequence[float] | None, decimals: int = 2) -> str:
    return f"{number(interval[0], decimals)} to {number(interval[1], decimals)}" if interval else NONE


def share(value: float | None, decimals: int = 0) -> str:
    return NONE if value is None or math.isnan(value) else f"{number(100 * value, decimals)}%"


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else number(p)
