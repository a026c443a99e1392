"""A data set's fixations as a CSV table that reads back the same."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import BinaryIO

import numpy as np
import pandas as pd

from .dataset import Dataset
from .fixations import Fixations
from .readers.tables import FORMULA


def write_fixations(dataset: Dataset, file: BinaryIO, *, times: bool = False) -> None:
    """UTF-8 with image, subject, x, y, duration_ms and the extra columns; trial and onset_ms only with `times`."""
    joined = Fixations.join(list(dataset.fixations.values()))
    images = pd.Categorical(list(dataset.fixations)).repeat([len(found) for found in dataset.fixations.values()])
    extra = {name: column for name, column in joined.extra.items() if times or name not in ("trial", "onset_ms")}
    columns = {"image": images, "subject": joined.subject, "x": joined.x, "y": joined.y}
    cells = {inert(name): _cells(c) for name, c in (columns | {"duration_ms": joined.duration_ms} | extra).items()}
    pd.DataFrame(cells).to_csv(file, index=False, float_format="%.12g", lineterminator="\n")
    file.flush()


def _cells(column: np.ndarray | pd.Categorical) -> np.ndarray | pd.Categorical:
    if column.dtype.kind == "f":
        return np.round(column, 6)
    return pd.Categorical(column).map(inert, na_action=None)


def inert(text: str) -> str:
    """Text that a spreadsheet does not run as a formula."""
    return f"'{text}" if FORMULA.match(text) else text


def rows_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """With the columns that all rows have."""
    names = [name for name in rows[0] if all(name in row for row in rows)] if rows else []
    cells = [[inert(one) if isinstance(one := row[name], str) else one for name in names] for row in rows]
    return pd.DataFrame(cells, columns=list(map(inert, names))).to_csv(
        index=False, float_format="%.8g", lineterminator="\n"
    )
