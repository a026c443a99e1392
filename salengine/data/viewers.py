"""Telling apart viewers who share a number, as when each group counts its own from 1."""

from __future__ import annotations

import re

import pandas as pd

from ..words import some
from .gaze_table import GazeTable
from .import_errors import SettingNeeded
from .import_settings import ImportSettings
from .labels import group_column, is_design_column

_SITTING = re.compile(
    r"sess?ion|\bses\b|day|week|run|block|part\b|task|phase|visit|wave|trial|cond|\bpre|\bpost|before|after|retest"
    r"|first|second|export|copy|sheet|tag\b|sitzung"
)
"""Words in the names of files that hold the same people on different occasions."""


def separate_viewers(table: GazeTable, settings: ImportSettings) -> None:
    """Where one name stands for several people, put each one's group before it."""
    choice = settings.viewers_within
    column = group_column(list(table.extra), settings)
    if choice == "none":
        return
    if column and (choice != "auto" or len(_in_several(table, pd.Series(table.extra[column])))):
        _rename(table, pd.Series(table.extra[column]), repr(column))
    elif choice == "file":
        files = _file_labels(table)
        if "group" not in table.extra:
            table.extra["group"] = files.array
        _rename(table, files, "file")
    elif choice != "auto":
        cause = f"There is no column {choice!r} in which viewers could be numbered."
        raise SettingNeeded(cause, "Choose another for {viewers_within}.")
    elif len(table.sources) > 1:
        _refuse_unexplained(table)


def _in_several(table: GazeTable, groups: pd.Series) -> pd.DataFrame:
    """A row for each group of each viewer and image that occur in several."""
    seen = table.rows[["subject", "image"]].assign(group=groups)
    seen = seen[(seen["subject"] != "") & (seen["group"] != "")].drop_duplicates()
    return seen[seen.duplicated(["subject", "image"], keep=False)]


def _rename(table: GazeTable, groups: pd.Series, what: str) -> None:
    pairs = pd.DataFrame({"group": groups, "subject": table.rows["subject"]})
    names = [f"{group}-{name}" if group and name else name for group, name in pairs.drop_duplicates().to_numpy()]
    codes = pairs.groupby(["group", "subject"], observed=True, sort=False).ngroup()
    table.rows["subject"] = pd.Categorical(names)[codes.to_numpy()]
    example = next(filter(None, names), "")
    table.remarks.append(
        f"Viewers' numbers restart in each {what}, so they count as different people, as in {example}."
    )


def _file_labels(table: GazeTable) -> pd.Series:
    """For each row, what sets its file's path apart from the others."""
    paths = [(*source.file.parts, source.sheet) for source in table.sources]
    common = set.intersection(*map(set, paths))
    labels = ["/".join(part for part in parts if part and part not in common) for parts in paths]
    return pd.Series(pd.Categorical(labels)[table.rows["source"].to_numpy()])


def _refuse_unexplained(table: GazeTable) -> None:
    """Two files with the same viewers on the same images hold either two groups or two sessions."""
    clashes = _in_several(table, _file_labels(table))
    if clashes["subject"].nunique() < 2:
        return
    first = clashes[(clashes[["subject", "image"]] == clashes[["subject", "image"]].iloc[0]).all(axis=1)]
    if any(is_design_column(name) and len(set(column[first.index])) > 1 for name, column in table.extra.items()):
        return
    names = [str(name).casefold() for name in first["group"]]
    words = {re.sub(r"[\W\d_]+", " ", name).strip() for name in names}
    only_numbered = len(words) == 1 and not re.search("gr(ou|up)p|cohort|site|lab", names[0])
    if only_numbered or any(map(_SITTING.search, words)):
        return
    raise SettingNeeded(
        f"The viewers {some(list(clashes['subject'].unique()), 3)} look at the same images in both "
        f"{first['group'].iloc[0]} and {first['group'].iloc[1]}.",
        "If each file numbers its own viewers, use {viewers_within:file}. If they are the same people, use "
        "{viewers_within:none}.",
    )
