"""The fixations of all of an import's files in one table, for the steps that must see them together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import UserError
from .dataset import Trial
from .fixations import Fixations
from .labels import joined_labels, with_one_spelling
from .placed import NO_FIXATION, NUMBERS, OFF_IMAGE, Placed

_LONGEST_VIEWER_NAME = 150
"""Names are held as characters in every row, so one runaway cell would take gigabytes."""


@dataclass(eq=False)
class GazeTable:
    sources: Sequence[Placed]
    rows: pd.DataFrame
    """As `Placed.rows`, with each row's place in `sources` as `source`. No two sources share a `showing`."""
    extra: dict[str, pd.Categorical]
    remarks: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, sources: Sequence[Placed]) -> GazeTable:
        parts = [source.rows for source in sources]
        rows = pd.DataFrame({name: np.concatenate([part[name].to_numpy(float) for part in parts]) for name in NUMBERS})
        rows["source"] = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        rows["showing"] = np.concatenate([part["showing"].to_numpy(int) for part in parts])
        rows["showing"] = rows.groupby(["source", "showing"], sort=False).ngroup()
        for name in ("image", "subject", "trial", "dropped"):
            rows[name] = joined_labels([part[name] for part in parts])
        table = cls(sources, rows, {})
        table._check_viewer_names()
        for name in ("subject", "trial"):
            rows[name], remarks = with_one_spelling(rows[name].array, name, is_name=True)
            table.remarks += remarks
        for name, columns in _extra_columns(sources).items():
            table.extra[name], remarks = with_one_spelling(joined_labels(columns), name)
            table.remarks += remarks
        return table

    @property
    def counting(self) -> pd.Series:
        return self.rows["dropped"] == ""

    def source_name(self, where: ArrayLike) -> str:
        """The file of the first of these rows, for a message."""
        return str(self.sources[self.rows["source"].to_numpy()[np.asarray(where)][0]].report.path)

    def remove(self, unwanted: ArrayLike) -> None:
        kept = ~np.asarray(unwanted)
        self.rows = self.rows[kept].reset_index(drop=True)
        self.extra = {name: column[kept] for name, column in self.extra.items()}

    def number_trials(self) -> None:
        """Give each of a viewer's showings of one image a trial of its own."""
        showings = self.rows.drop_duplicates("showing").set_index("showing")
        earlier = showings.groupby(["subject", "image", "trial"], observed=True).cumcount()
        if not earlier.any():
            return
        labels = showings["trial"].astype(object)
        running = (showings.groupby("subject", observed=True).cumcount() + 1).astype(str)
        labels = labels.mask(labels == "", running)
        again = showings.assign(trial=labels).groupby(["subject", "image", "trial"], observed=True).cumcount()
        labels = labels.mask(again > 0, labels + " (" + (again + 1).astype(str) + ")")
        self.rows["trial"] = pd.Categorical(self.rows["showing"].map(labels))

    def fixations(self) -> dict[str, Fixations]:
        return self._by_image(self.counting.to_numpy())

    def empty_viewings(self) -> dict[str, Fixations]:
        showings = self.rows["showing"]
        empty = ~showings.isin(showings[self.counting]) & ~showings.duplicated()
        found = self._by_image(empty.to_numpy())
        for rows in found.values():
            rows.x[:] = rows.y[:] = 0
        return found

    def trials(self) -> dict[str, tuple[Trial, ...]]:
        rows = self.rows
        off_image = rows["dropped"] == OFF_IMAGE
        counts = pd.DataFrame({"recorded": self.counting | off_image, "off": off_image}).groupby(rows["showing"]).sum()
        showings = rows.drop_duplicates("showing").set_index("showing").join(counts)
        measures = showings[["data_loss", "trial_ms"]].round(4).astype(object)
        measures = measures.where(measures.notna(), None)
        columns = (showings[name].tolist() for name in ("image", "subject", "trial", "recorded", "off"))
        found: dict[str, list[Trial]] = {}
        for image, *values in zip(*columns, measures["data_loss"], measures["trial_ms"], strict=True):
            found.setdefault(image, []).append(Trial(*values))
        return {image: tuple(trials) for image, trials in found.items()}

    def counts(self) -> Iterator[tuple[int, str, int]]:
        """Each source's number, a reason for dropping rows, which is empty for those that count, and how many."""
        for (source, reason), count in self.rows.groupby(["source", "dropped"], observed=True).size().items():
            if reason != NO_FIXATION:
                yield source, reason, count

    def _check_viewer_names(self) -> None:
        names = self.rows["subject"]
        if long := next((name for name in names.cat.categories if len(name) > _LONGEST_VIEWER_NAME), None):
            raise UserError(
                f"A viewer's name in {self.source_name(names == long)} has {len(long):,} characters, and the limit is "
                f"{_LONGEST_VIEWER_NAME}. It begins {long[:40]!r}. Check that column, and look for a stray quote."
            )

    def _by_image(self, wanted: np.ndarray) -> dict[str, Fixations]:
        images = self.rows["image"].array
        chosen = np.flatnonzero(wanted)
        chosen = chosen[np.argsort(images.codes[chosen], kind="stable")]
        rows = self.rows.iloc[chosen]
        extra = {name: _texts(column[chosen]) for name, column in self.extra.items()}
        if (self.rows["trial"] != "").any():
            extra["trial"] = _texts(rows["trial"].array)
        if self.rows["onset_ms"].notna().any():
            extra["onset_ms"] = rows["onset_ms"].to_numpy()
        x, y, duration_ms = (rows[name].to_numpy(copy=True) for name in ("x", "y", "duration_ms"))
        everything = Fixations(x, y, _texts(rows["subject"].array, str), duration_ms, extra)
        counts = np.bincount(images.codes[chosen], minlength=len(images.categories))
        spans = zip(images.categories, counts, counts.cumsum(), strict=True)
        return {image: everything[end - count : end] for image, count, end in spans if count}


def _extra_columns(sources: Sequence[Placed]) -> dict[str, list[pd.Series]]:
    """By name, each source's part of a column. One file's "Group" is another's "group"."""
    names: dict[str, None] = {}
    for source in sources:
        elsewhere = {name.casefold() for name in names if name not in source.extra}
        names |= dict.fromkeys(name for name in source.extra if name.casefold() not in elsewhere)

    def part(extra: pd.DataFrame, name: str) -> pd.Series:
        alike = (own for own in extra if own.casefold() == name.casefold() and own not in names)
        own = name if name in extra else next(alike, None)
        return pd.Series("", extra.index, object) if own is None else extra[own]

    return {name: [part(source.extra, name) for source in sources] for name in names}


def _texts(labels: pd.Categorical, kind: type = object) -> np.ndarray:
    return np.array(labels.categories.tolist(), kind)[labels.codes]
