"""Small tables that say more about viewers or images: splits, groups, conditions and tags."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import UserError
from .dataset import Dataset, FileReport
from .fixations import Fixations
from .names import ImageIndex, near_twins, split_tags
from .readers.plain import IMAGE, SUBJECT
from .readers.tables import Table, open_texts, read_columns

_KEYS = {"subject": SUBJECT, "image": IMAGE}
_MOST_LEVELS = 50
_SPLITS = {"training": "train", "valid": "val", "validation": "val", "testing": "test"}


def read_splits(path: Path, index: ImageIndex) -> dict[str, str]:
    """The split of each image that has one."""
    table = read_columns(path, {"image": IMAGE, "split": ("split", "set|subset|partition")})[["image", "split"]]
    table["split"] = table["split"].str.lower().replace(_SPLITS)
    return _keyed(path, _our_images(table[table["split"] != ""], index), ["image"])["split"].to_dict()


def read_tags(path: Path, index: ImageIndex) -> dict[str, tuple[str, ...]]:
    """From a table of images alone: what a column of tags lists, and "column: value" for columns of few values."""
    if _keys(path) != ["image"]:
        return {}
    table = _keyed(path, _our_images(read_columns(path, {"image": IMAGE}), index), ["image"])
    tags: dict[str, tuple[str, ...]] = dict.fromkeys(table.index, ())
    for name, column in table.items():
        if name.casefold() in ("tag", "tags"):
            tags = {image: (*tags[image], *split_tags(cell)) for image, cell in column.items()}
        elif column.nunique() <= _MOST_LEVELS:
            tags = {image: tags[image] + (f"{name}: {cell}",) * bool(cell) for image, cell in column.items()}
    return tags


def add_tables(dataset: Dataset, paths: Sequence[Path]) -> Dataset:
    """With the columns and tags of tables of viewers or images, and a report on each table."""
    index = ImageIndex(dataset.stimuli)
    for path in paths:
        tags = {image: dataset.tags.get(image, ()) + more for image, more in read_tags(path, index).items() if more}
        fixations, problems = join(path, dataset.fixations, index)
        before = {name for found in dataset.fixations.values() for name in found.extra}
        added = dict.fromkeys(name for found in fixations.values() for name in found.extra if name not in before)
        report = FileReport(path, remarks=("Its columns were joined to the fixations.",), joined=tuple(added))
        dataset = replace(
            dataset,
            fixations=fixations,
            tags={**dataset.tags, **tags},
            problems=(*dataset.problems, *problems),
            files=(*dataset.files, report),
        )
    return dataset


def join(path: Path, fixations: Mapping[str, Fixations], index: ImageIndex) -> tuple[dict[str, Fixations], list[str]]:
    """The fixations with the columns of a table of viewers, images or both, and sentences on its flaws."""
    keys = _keys(path)
    table = read_columns(path, {role: _KEYS[role] for role in keys})
    if "image" in keys:
        table = _our_images(table, index)
    if "subject" in keys:
        table["subject"] = table["subject"].map(_viewer_key)
    table = _keyed(path, table, keys).drop(columns=["x", "y", "duration_ms", "onset_ms"], errors="ignore")
    places = {key if isinstance(key, tuple) else (key,): place for place, key in enumerate(table.index)}
    columns = {name: np.array([*column, ""], object) for name, column in table.items()}
    joined, missing, total = {}, 0, 0
    for image, old in fixations.items():
        viewers, which = np.unique(old.subject, return_inverse=True)
        wanted = [{"image": image, "subject": _viewer_key(viewer)} for viewer in viewers]
        rows = np.array([places.get(tuple(entry[role] for role in keys), -1) for entry in wanted])[which]
        added = {name: np.where(rows < 0, old.extra.get(name, ""), column[rows]) for name, column in columns.items()}
        joined[image] = replace(old, extra={**old.extra, **added})
        missing, total = missing + int((rows < 0).sum()), total + len(rows)
    if total and missing == total:
        raise UserError(f"No {' and '.join(keys)} in {path} is among those of the fixations.")
    remarks = [f"{path.name}: {one}" for name, column in table.items() for one in near_twins(name, column.unique())]
    remarks += [f"{path.name} has no row for the {' and '.join(keys)} of {missing:,} fixations."] * bool(missing)
    return joined, remarks


def _keys(path: Path) -> list[str]:
    headers = (Table.find(text, lambda table: table.column(*SUBJECT, *IMAGE)) for text in open_texts(path))
    if not (header := next(filter(None, headers), None)):
        raise UserError(f"{path} needs a column named subject or image, and columns to add.")
    return [role for role, patterns in _KEYS.items() if header.column(*patterns)]


def _viewer_key(name: str) -> str:
    # Spreadsheets turn 007 into 7.
    return re.sub(r"^0+(?=\d+$)", "", name.casefold())


def _our_images(table: pd.DataFrame, index: ImageIndex) -> pd.DataFrame:
    ours = {name: images[0] for name, images in index.match(table["image"]).items() if len(images) == 1}
    return table.assign(image=table["image"].map(ours)).dropna(subset="image")


def _keyed(path: Path, table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    table = table[(table[keys] != "").all(axis=1)].drop_duplicates()
    if (again := table.duplicated(keys)).any():
        line = again.idxmax()
        raise UserError(f"{path}, line {line} contradicts an earlier line about {', '.join(table.loc[line, keys])}.")
    return table.set_index(keys)
