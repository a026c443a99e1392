"""Numbers and times as tables spell them."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

MISSING = ("", ".", "-", "--", "–", "?", "NA", "N/A", "n/a", "#N/A", "#NV", "NaN", "nan", "NULL", "null", "None")
MS_PER_UNIT = {"s": 1e3, "ms": 1.0, "us": 1e-3, "ns": 1e-6}
SHORTEST_STEP_MS = 0.2
"""Between gaze samples, with a margin: the fastest trackers take 0.5."""

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_MARKED = re.compile(r"[-+]?[\d.,' \xa0\u202f’]*([.,])\d+([eE][-+]?\d+)?")
_UNITS = {
    "ms": r"ms|msecs?|millis(econds?)?",
    "us": r"[uµμ]s|[uµμ]secs?|micros(econds?)?",
    "ns": r"ns|nanoseconds?",
    "s": r"s|secs?|seconds?",
}


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def to_float(cell: str) -> float:
    """One number with either decimal mark, or NaN."""
    return float(cell.replace(",", ".")) if is_number(cell) else float("nan")


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most cells prove to be the decimal one. 1,234 proves nothing; 0,234 and 1,23 do."""
    votes = {".": 0, ",": 0}
    for cell in map(str.strip, cells):
        if (marked := _MARKED.fullmatch(cell)) and not _GROUPED.fullmatch(cell):
            mark = marked[1]
            votes[mark if cell.count(mark) == 1 else ".,".replace(mark, "")] += 1
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def doubtful(cells: pd.Series) -> str | None:
    """A cell such as 1,024 that may hold thousands, as all others do or are whole numbers below 1000."""
    grouped, small = cells.str.fullmatch(_GROUPED.pattern), cells.str.fullmatch(r"[-+]?\d{1,3}")
    return str(cells[grouped].iloc[0]) if grouped.any() and small.any() else None


def parse(cells: pd.Series, mark: str) -> pd.Series:
    """Floats from stripped text with this decimal mark and any grouping of thousands; NaN for anything else."""
    group = re.escape(".,".replace(mark, "")) + " '’\xa0\u202f"
    cells = cells.str.replace("−", "-").str.removeprefix("'")
    grouped = cells.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}([{group}]\d{{3}})+({re.escape(mark)}\d*)?")
    cells = cells.mask(grouped, cells[grouped].str.replace(f"[{group}]", "", regex=True))
    return pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)


def stated_unit(header: str) -> str | None:
    """The unit of time that ends a column's name, as in "Duration [ms]", "duration_s" or "durationMs"."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())
    return next((unit for unit, spelling in _UNITS.items() if words[1:] and re.fullmatch(spelling, words[-1])), None)


def plausible_unit(spans: pd.Series, shortest_ms: float) -> str:
    """The unit in which the median span is from `shortest_ms` to a thousand times that. Only one unit can be."""
    positive = spans[spans > 0]
    typical = np.median(positive) if len(positive) else shortest_ms
    return next((unit for unit in ("ns", "us", "ms") if typical * MS_PER_UNIT[unit] >= shortest_ms), "s")
