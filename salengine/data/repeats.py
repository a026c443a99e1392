"""Counting gaze once where two files hold it, as a cumulative export or a downloaded copy does."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from ..words import some
from .gaze_table import GazeTable
from .labels import relabelled

REPEATED = "another file or sheet has them too"

_COPY = re.compile(r"( ?\(\d+\)|[ _-]+(copy|kopie|copie|copia)( ?\(?\d+\)?)?)+$|^copy of ", re.IGNORECASE)
_FEWEST_SHARED = 5
"""Fixations that two files of unrelated names must share to be one viewer's."""


def repeated_rows(table: GazeTable) -> pd.Series:
    """The rows of each trial that another source holds too. Of two versions, the fuller one stays, or the earlier.

    Viewers who are named by their files, and whose files are copies, become one viewer.
    """
    rows = table.rows
    if len(table.sources) < 2:
        return pd.Series(False, rows.index)
    values = rows[["x", "y", "duration_ms"]].round(1).add(0.0).assign(image=rows["image"].cat.codes)
    keyed = rows[["source", "showing", "subject"]].assign(key=pd.util.hash_pandas_object(values, index=False))
    keyed = keyed[rows["x"].notna()].drop_duplicates()
    sizes = {name: keyed[name].value_counts() for name in ("subject", "showing")}
    keyed = keyed[keyed.duplicated("key", keep=False)]
    if names := _same_viewers(table, keyed, sizes["subject"]):
        rows["subject"] = relabelled(rows["subject"].array, names)
        keyed["subject"] = rows["subject"]
        table.remarks.append(f"{some(list(names), 3)}: this is a copy of another viewer's file.")
    repeats: set[int] = set()
    # Each showing is compared with the fullest that shares a fixation with it.
    keyed = keyed.assign(size=keyed["showing"].map(sizes["showing"]))
    keyed = keyed.sort_values(["size", "showing"], ascending=[False, True])
    fullest = keyed.groupby(["key", "subject"], observed=True)[["source", "showing"]].transform("first")
    shared = keyed.assign(other=fullest["showing"])[fullest["source"] != keyed["source"]]
    for (showing, _), count in shared.groupby(["showing", "other"]).size().items():
        if 2 * count > sizes["showing"][showing]:
            repeats.add(showing)
    return rows["showing"].isin(repeats)


def _same_viewers(table: GazeTable, shared: pd.DataFrame, sizes: pd.Series) -> dict[str, str]:
    """For each viewer who is a copy of another, that one's name. The shorter name is the original's."""
    by_file = np.array([not source.has_viewers for source in table.sources])[shared["source"]]
    shared = shared.assign(by_file=by_file, name=shared["subject"].astype(object)).drop_duplicates(["key", "name"])
    shared = shared.assign(length=shared["name"].map(len)).sort_values(["by_file", "length", "name"])
    shared["original"] = shared.groupby("key")["name"].transform("first")
    copies = shared[shared["by_file"] & (shared["name"] != shared["original"])]
    names = {}
    for (copy, original), count in copies.groupby(["name", "original"]).size().items():
        alike = _COPY.sub("", copy) == _COPY.sub("", original)
        if 2 * count > min(sizes[copy], sizes[original]) and (alike or count >= _FEWEST_SHARED):
            names[copy] = original
    return names
