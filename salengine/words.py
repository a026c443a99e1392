"""Wording that messages, the window and reports share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def some(names: Sequence[str], most: int) -> str:
    """The first few, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def joined(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def unused(name: str, taken: Callable[[str], bool], form: str = "{} ({})") -> str:
    """The name, or if it is taken, with the lowest number from 2 that makes it free."""
    found, number = name, 1
    while taken(found):
        number += 1
        found = form.format(name, number)
    return found


def printable(text: str) -> str:
    """File names can hold control characters and undecodable bytes, which no XML file may."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)


def text_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns for a terminal: the first to the left, the others to the right, and a dash for None."""
    lines = [header, *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligned = ([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])] for first, *others in lines)
    return "\n".join(map("  ".join, aligned))


def interval_text(interval: Sequence[float] | None, decimals: int = 2) -> str | None:
    return f"{interval[0]:z.{decimals}f} to {interval[1]:z.{decimals}f}" if interval else None


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else str(value)
