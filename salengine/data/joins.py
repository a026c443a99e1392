"""Small tables that say more about viewers or images: splits, groups, conditions and tags."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import UserError
from .dataset import Dataset, FileReport
from .fixations import Fixations
from .labels import group_column, label_key, with_one_spelling
from .names import ImageIndex, split_tags
from .readers.columns import IMAGE, SUBJECT
from .readers.tables import Table, read_columns
from .readers.text import Text, open_texts

_KEYS: dict[str, tuple[str, ...]] = {"subject": SUBJECT, "image": IMAGE}
_ID = ("id|code|kennung",)
_MOST_LEVELS = 50
_SPLITS = {"training": "train", "valid": "val", "validation": "val", "testing": "test"}
_OUR_COLUMNS = ["x", "y", "duration_ms", "onset_ms", "trial"]


def read_splits(path: Path, index: ImageIndex) -> dict[str, str]:
    """The split of each image that has one."""
    table = read_columns(path, {"image": IMAGE, "split": ("split", "set|subset|partition")})[["image", "split"]]
    table["split"] = table["split"].str.lower().replace(_SPLITS)
    return _keyed(path, _our_images(table[table["split"] != ""], index), ["image"])["split"].to_dict()


def add_tables(dataset: Dataset, paths: Iterable[Path]) -> Dataset:
    """With the columns of tables of viewers, of images or of both. A table of images alone also tags them."""
    for path in paths:
        dataset = _add_table(dataset, path)
    return dataset


def lists_viewers(report: FileReport) -> bool:
    """Whether a table that held no gaze looks like a list of viewers with their groups."""
    header = Table(Text(report.path, b""), ",", 1, report.header)
    return (
        bool(report.error)
        and not report.format
        and len(report.header) > 1
        and list(_key_columns(header)) == ["subject"]
    )


def _key_columns(table: Table) -> dict[str, tuple[str, ...]]:
    """The patterns that find a table's column of viewers, of images, or both. It is empty if there is neither."""
    keys = {role: patterns for role, patterns in _KEYS.items() if table.column(*patterns)}
    return keys or ({"subject": _ID} if table.column(*_ID) else {})


def _add_table(dataset: Dataset, path: Path) -> Dataset:
    table, remarks = _read(path, dataset)
    keys = list(table.index.names)
    fixations, missing = _joined(dataset.fixations, table)
    if missing and missing == dataset.fixation_count:
        raise UserError(f"No {' and '.join(keys)} in {path} is among those of the fixations.")
    problems = [f"{path.name} has no row for the {' and '.join(keys)} of {missing:,} fixations."] if missing else []
    before = {name for found in dataset.fixations.values() for name in found.extra}
    added = tuple(name for name in table if name not in before)
    report = FileReport(path, remarks=("Its columns were joined to the fixations.", *remarks), joined=added)
    tags = _tags(table) if keys == ["image"] else {}
    return replace(
        dataset,
        fixations=fixations,
        empty_viewings=_joined(dataset.empty_viewings, table)[0],
        tags={**dataset.tags, **{image: dataset.tags.get(image, ()) + more for image, more in tags.items() if more}},
        files=(*dataset.files, report),
        problems=(*dataset.problems, *problems),
    )


def _read(path: Path, dataset: Dataset) -> tuple[pd.DataFrame, list[str]]:
    """The table by our images' names and our viewers' `label_key`, and sentences on its spellings."""
    headers = (Table.find(text, _key_columns) for text in open_texts(path))
    if not (header := next(filter(None, headers), None)):
        raise UserError(f"{path} needs a column named subject or image, and columns to add.")
    keys = _key_columns(header)
    table = read_columns(path, keys).drop(columns=_OUR_COLUMNS, errors="ignore")
    remarks = []
    for name in table.columns.difference(list(keys), sort=False):
        labels, more = with_one_spelling(pd.Categorical(table[name]), name)
        table[name] = np.asarray(labels, object)
        remarks += more
    if "image" in keys:
        table = _our_images(table, ImageIndex(dataset.stimuli))
    if "subject" in keys:
        table["subject"] = _viewer_keys(table, dataset)
    return _keyed(path, table, list(keys)), remarks


def _viewer_keys(table: pd.DataFrame, dataset: Dataset) -> pd.Series:
    """Viewers whose numbers restart in each group have been given their group's name, as in control-1."""
    plain = table["subject"].map(label_key)
    if group := group_column(list(table)):
        with_group = (table[group] + "-" + table["subject"]).map(label_key)
        return with_group.where(with_group.isin(set(map(label_key, dataset.viewers))), plain)
    return plain


def _tags(table: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """What a column of tags lists, and "column: value" for columns of few values."""
    tags: dict[str, tuple[str, ...]] = dict.fromkeys(table.index, ())
    for name, column in table.items():
        is_list = name.casefold() in ("tag", "tags")
        if is_list or column.nunique() <= _MOST_LEVELS:
            for image, cell in column[column != ""].items():
                tags[image] += split_tags(cell) if is_list else (f"{name}: {cell}",)
    return tags


def _joined(fixations: Mapping[str, Fixations], table: pd.DataFrame) -> tuple[dict[str, Fixations], int]:
    """The fixations with the table's columns, and how many it has no row for."""
    keys = list(table.index.names)
    places = {key if isinstance(key, tuple) else (key,): place for place, key in enumerate(table.index)}
    columns = {name: np.array([*column, ""], object) for name, column in table.items()}
    joined, missing = {}, 0
    for image, old in fixations.items():
        viewers, which = np.unique(old.subject, return_inverse=True)
        wanted = [{"image": image, "subject": label_key(viewer)} for viewer in viewers]
        rows = np.array([places.get(tuple(entry[role] for role in keys), -1) for entry in wanted])[which]
        added = {name: np.where(rows < 0, old.extra.get(name, ""), column[rows]) for name, column in columns.items()}
        joined[image] = replace(old, extra={**old.extra, **added})
        missing += int((rows < 0).sum())
    return joined, missing


def _our_images(table: pd.DataFrame, index: ImageIndex) -> pd.DataFrame:
    ours = {name: images[0] for name, images in index.match(table["image"]).items() if len(images) == 1}
    return table.assign(image=table["image"].map(ours)).dropna(subset="image")


def _keyed(path: Path, table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    table = table[(table[keys] != "").all(axis=1)].drop_duplicates()
    if (again := table.duplicated(keys)).any():
        line = again.idxmax()
        raise UserError(f"{path}, line {line} contradicts an earlier line about {', '.join(table.loc[line, keys])}.")
    return table.set_index(keys)
