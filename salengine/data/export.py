"""A data set's fixations and areas as tables, which read back the same."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from ..errors import UserError
from .dataset import Dataset
from .fixations import Fixations
from .scanpaths import onsets_ms

# A name such as 007, or a code too long for a float, would not come back as it was.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d*[1-9])?")


def fixation_table(dataset: Dataset, *, times: bool = False) -> pd.DataFrame:
    """A row for each fixation: image, subject, x, y, duration_ms and the extra columns.

    The columns trial and onset_ms are there only with `times`.
    """
    joined = Fixations.join(list(dataset.fixations.values()))
    images = pd.Categorical(list(dataset.fixations)).repeat([len(found) for found in dataset.fixations.values()])
    extra = {name: column for name, column in joined.extra.items() if times or name not in ("trial", "onset_ms")}
    columns = {"image": images, "subject": joined.subject, "x": joined.x, "y": joined.y}
    return pd.DataFrame(columns | {"duration_ms": joined.duration_ms} | extra).round(6)


def with_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Columns such as age become numbers and empty text becomes missing, as a statistics program expects."""
    typed = {}
    for name in table.select_dtypes(exclude="number").columns.difference(["image", "subject"]):
        column = table[name].where(table[name] != "")
        is_numeric = all(map(_PLAIN_NUMBER.fullmatch, column.dropna().unique()))
        typed[name] = column.astype(float) if is_numeric else column
    return table.assign(**typed)


def pymovements_events(dataset: Dataset) -> Any:
    """The fixations as pymovements' Events, with `location` in image pixels and times in ms."""
    try:
        import polars
        import pymovements
    except ImportError as error:
        raise UserError(
            'pymovements is not installed. Add it with: pip install "saliency-studio[pymovements]"'
        ) from error
    table = fixation_table(dataset, times=True)
    onsets = np.concatenate([onsets_ms(found) for found in dataset.fixations.values()])
    offsets = onsets + table["duration_ms"].to_numpy()
    if np.isnan(offsets).any():
        raise UserError(f"pymovements needs each fixation's duration, and some in {dataset.name} have none.")
    labels = table.drop(columns=["x", "y", "duration_ms", "onset_ms", "name", "duration"], errors="ignore")
    columns = {name: column.astype(str).tolist() for name, column in labels.items()}
    columns |= {
        "name": "fixation",
        "onset": onsets,
        "offset": offsets,
        "location": table[["x", "y"]].to_numpy().tolist(),
    }
    trial_columns = [name for name in ("subject", "image", "trial") if name in labels]
    return pymovements.Events(polars.DataFrame(columns), trial_columns=trial_columns)
