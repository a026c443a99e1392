"""What all commands print: progress and notes on standard error, results on standard output."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from ..tables import csv_bytes
from ..words import text_table

if TYPE_CHECKING:
    import pandas as pd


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
    print(text_table(header, rows))
