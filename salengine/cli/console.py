"""What all commands print: progress and notes on standard error, results on standard output."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from ..progress import Progress
from ..tables import csv_bytes
from ..training.curves import Validation

if TYPE_CHECKING:
    import pandas as pd


class ConsoleProgress(Progress):
    """A bar for each stage on a terminal; in a log, one line for each."""

    def __init__(self) -> None:
        super().__init__()
        self._stage = ""
        self._bar: tqdm | None = None

    def __enter__(self) -> ConsoleProgress:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def show(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage:
            self._close()
            self._stage = stage
            if sys.stderr.isatty():
                self._bar = tqdm(desc=stage, initial=done, leave=False, unit="")
            else:
                note(f"{stage}...")
        if self._bar is not None:
            self._bar.total = total or None
            self._bar.update(done - self._bar.n)
            if total and done == total:
                self._close()

    def publish(self, result: object) -> None:
        if isinstance(result, Validation):
            note(f"Epoch {result.epoch}: validation loss {result.loss:.3f}, IG {result.ig:.3f}, NSS {result.nss:.3f}")

    def _close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def note(*lines: str) -> None:
    for line in lines:
        tqdm.write(line, file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=1, allow_nan=False))


def print_csv(table: pd.DataFrame) -> None:
    """Always in UTF-8, since it is meant to be redirected into a file."""
    sys.stdout.flush()
    sys.stdout.buffer.write(csv_bytes(table))
    sys.stdout.buffer.flush()


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns: the first to the left, the others to the right, and a dash for None."""
    lines = [header, *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *others in lines:
        print("  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]))


def span(interval: Sequence[float] | None, decimals: int = 2) -> str | None:
    return f"{interval[0]:z.{decimals}f} to {interval[1]:z.{decimals}f}" if interval else None


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
