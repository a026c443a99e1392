"""Gaze that a script holds in memory. It is written as CSV, so that it passes the same checks as a file."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from ...errors import UserError
from .text import Text


def as_text(table: object, name: Path) -> Text:
    if not isinstance(table, pd.DataFrame):
        raise UserError(f"Fixations cannot be read from a {name}. Give a path or a pandas DataFrame.")
    # Viewers and images are often in the index, after a groupby or a concat with keys.
    levels = [level for level in table.index.names if level is not None and level not in table.columns]
    table = table.reset_index(levels) if levels else table
    spans = table.select_dtypes("timedelta")
    in_ms = {f"{column} [ms]": span / pd.Timedelta(milliseconds=1) for column, span in spans.items()}
    table = table.drop(columns=spans.columns).assign(**in_ms)
    return Text(name, table.to_csv(index=False, lineterminator="\n").encode(errors="replace"))
