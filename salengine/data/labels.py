"""One spelling for each viewer, group and condition, however programs and people have written it."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..words import some
from .import_settings import AUTOMATIC, ImportSettings
from .readers.tables import key

_GROUP = (
    r"(subject|participant|viewer|age|clinical)?(group|grp|gruppe|groupe|grupo|cohort|population|diagnosis)(name|id)?"
)
_DESIGN = r".*(condition|session|block|task).*|cond|run|day|visit|phase|repetition|bedingung"
_MISSING = {"na", "n/a", "#n/a", "#nv", "#null!", "nan", "<na>", "null", "."}
_DECIMAL = re.compile(r"([-+]?\d+)[.,](\d+)")
_MOST_LEVELS = 5000
"""A column with more distinct values holds measurements, which are left as they are."""


def group_column(names: Sequence[str], settings: ImportSettings = AUTOMATIC) -> str | None:
    """The column, if any, that says which group of people a viewer belongs to."""
    wanted = _GROUP if settings.viewers_within == "auto" else re.escape(key(settings.viewers_within))
    return next((name for name in names if re.fullmatch(wanted, key(name))), None)


def is_design_column(name: str) -> bool:
    """Whether the column tells apart the occasions on which one viewer saw one image."""
    return bool(re.fullmatch(_DESIGN, key(name)))


def joined_labels(parts: Sequence[pd.Series]) -> pd.Categorical:
    """Columns of any kind, one after another, as categories of text. A missing value is empty text."""
    codes = []
    cells: list[str] = []
    for part in parts:
        own_codes, own_cells = pd.factorize(part)
        codes.append(np.where(own_codes < 0, len(own_cells), own_codes) + len(cells))
        cells += [*map(str, own_cells.tolist()), ""]
    merged, names = pd.factorize(np.array(cells, object))
    return pd.Categorical.from_codes(merged[np.concatenate(codes)], names).remove_unused_categories()


def relabelled(labels: pd.Categorical, names: dict[str, str]) -> pd.Categorical:
    """Several labels may get the same name."""
    merged, distinct = pd.factorize(np.array([names.get(label, label) for label in labels.categories], object))
    return pd.Categorical.from_codes(merged[labels.codes], distinct)


def label_key(label: str) -> str:
    """What the spellings of one label share. Spreadsheets turn 007 into 7, and some programs write that as 7.0."""
    plain = " ".join(unicodedata.normalize("NFC", label).casefold().split())
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", plain)


def with_one_spelling(labels: pd.Categorical, column: str, is_name: bool = False) -> tuple[pd.Categorical, list[str]]:
    """The labels, and a sentence on those that were changed. A name may be NA, and 1.10 is another name than 1.1."""
    if len(labels.categories) > _MOST_LEVELS and not is_name:
        return labels, []
    tidy = {label: _tidy(label, is_name) for label in labels.categories}
    missing = [repr(label) for label, tidied in tidy.items() if label and not tidied]
    remarks = [f"{some(missing, 3)} in the column {column!r} counts as an empty cell."] if missing else []
    labels = relabelled(labels, tidy)
    spellings = defaultdict(list)
    for label in pd.Series(labels).value_counts().index:
        spellings[label_key(label)].append(label)
    twins = [found for found in spellings.values() if len(found) > 1]
    if twins:
        pairs = some([" and ".join(repr(label[:40]) for label in found[:3]) for found in twins], 3)
        remarks.append(f"{pairs} in the column {column!r} count as the same.")
    return relabelled(labels, {label: found[0] for found in twins for label in found}), remarks


def _tidy(label: str, is_name: bool) -> str:
    if not is_name and label.casefold() in _MISSING:
        return ""
    if not (number := _DECIMAL.fullmatch(label)):
        return label
    whole, fraction = number[1], number[2].rstrip("0")
    # 1,000 may be a thousand, and 1,5 is not.
    if "," in label and len(number[2]) == 3:
        return label
    if not fraction:
        return whole
    return label if is_name else f"{whole}.{fraction}"
