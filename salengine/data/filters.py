"""Narrowing a data set to some viewers, groups, images or moments."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from ..words import counted, some
from .dataset import Dataset
from .fixations import Fixations
from .names import natural
from .scanpaths import has_recorded_onsets, onsets_ms, with_onsets
from .viewings import VIEWER, keep_fixations, keep_viewings, text_columns


@dataclass(frozen=True)
class Filter:
    """All of its conditions must hold. It is false if it has none."""

    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The values to keep, for `VIEWER` or for an extra column such as a group."""
    tags: tuple[str, ...] = ()
    """Keep the images that have any of these."""
    from_ms: float | None = None
    to_ms: float | None = None
    """Keep the fixations that begin at `from_ms` or later, and before `to_ms`."""
    without_viewers: tuple[str, ...] = ()
    """Leave these out for one analysis. A study keeps them as exclusions, which outlast its filter."""

    def __post_init__(self) -> None:
        if not 0 <= (self.from_ms or 0) < (math.inf if self.to_ms is None else self.to_ms):
            raise UserError(
                f"The time window {self._window} is empty. It must start at 0 or later, and end after that."
            )

    def __bool__(self) -> bool:
        return bool(self.columns or self.tags or self.timed or self.without_viewers)

    def __str__(self) -> str:
        return self.describe(name_viewers=True)

    def describe(self, *, name_viewers: bool) -> str:
        """Reports only count the viewers, whose names may be those of the participants."""

        def listed(column: str, values: tuple[str, ...]) -> str:
            if column == VIEWER and not name_viewers:
                return counted(len(values), "viewer")
            return f"{'viewer' if column == VIEWER else column} {some([value or '(none)' for value in values], 4)}"

        parts = [listed(column, kept) for column, kept in self.columns.items()]
        if self.without_viewers:
            parts.append(f"without {listed(VIEWER, self.without_viewers)}")
        if self.tags:
            parts.append(f"images tagged {' or '.join(self.tags)}")
        if self.timed:
            parts.append(f"onsets {self._window}")
        return "; ".join(parts)

    @property
    def timed(self) -> bool:
        return self.from_ms is not None or self.to_ms is not None

    @property
    def _window(self) -> str:
        return f"from {self.from_ms or 0:g} " + ("ms on" if self.to_ms is None else f"to {self.to_ms:g} ms")

    def to_json(self) -> dict[str, Any]:
        columns = {name: list(kept) for name, kept in self.columns.items()}
        return {
            "columns": columns,
            "without_viewers": list(self.without_viewers),
            "tags": list(self.tags),
            "from_ms": self.from_ms,
            "to_ms": self.to_ms,
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Filter:
        columns = {name: tuple(map(str, kept)) for name, kept in saved["columns"].items()}
        return cls(
            columns,
            tuple(map(str, saved["tags"])),
            saved["from_ms"],
            saved["to_ms"],
            tuple(map(str, saved.get("without_viewers", ()))),
        )


EVERYTHING = Filter()


def levels(dataset: Dataset) -> dict[str, list[str]]:
    """The sorted values of `VIEWER` and of each extra column of text."""
    found: dict[str, set[str]] = defaultdict(set)
    for fixations in dataset.fixations.values():
        for name, column in text_columns(fixations).items():
            found[name].update(column.tolist())
    return {name: sorted(values, key=natural) for name, values in found.items()}


def image_tags(dataset: Dataset) -> dict[str, set[str]]:
    """Each image's tags: those given, its split, and its folder's name where the images lie in several."""
    folders = [stimulus.path.parts[-2:-1] for stimulus in dataset.stimuli]
    several = len(set(folders)) > 1
    return {
        s.name: {*dataset.tags.get(s.name, ()), dataset.splits.get(s.name, ""), *(folder * several)} - {""}
        for s, folder in zip(dataset.stimuli, folders, strict=True)
    }


def spelled_as(value: str, known: Collection[str], what: str) -> str:
    """The one of `known` that the user means, whatever its case."""
    fitting = [value] if value in known else [one for one in known if one.casefold() == value.casefold()]
    if len(fitting) != 1:
        have = f"use one of {some(sorted(known, key=natural), 20)}" if known else "the data has none"
        raise UserError(f"There is no {what} {value!r}; {have}.")
    return fitting[0]


def apply_filter(dataset: Dataset, chosen: Filter) -> Dataset:
    """What passes, with sentences in `filtered` on what did not. It is an error if nothing passes.

    Images go only by their tags. A viewer with no fixation in the time window still counts as having seen the image.
    """
    if not chosen:
        return dataset
    passed = dataset
    remarks: list[str] = []
    if chosen.tags:
        tags = image_tags(dataset)
        passed = dataset.with_images([s for s in dataset.stimuli if not tags[s.name].isdisjoint(chosen.tags)])
        if not passed.stimuli:
            raise UserError(f"No image is tagged {' or '.join(chosen.tags)}.")
    if chosen.columns or chosen.without_viewers or chosen.timed:
        passed, remarks = _filter_gaze(passed, chosen)
    counts = {
        "fixations": (passed.fixation_count, dataset.fixation_count),
        "images": (len(passed.stimuli), len(dataset.stimuli)),
    }
    kept = " and ".join(f"{part:,} of {whole:,} {what}" for what, (part, whole) in counts.items() if part < whole)
    summary = f"The filter ({chosen.describe(name_viewers=False)}) keeps {kept or 'everything'}."
    return replace(passed, filtered=(*dataset.filtered, summary, *remarks))


def _filter_gaze(dataset: Dataset, chosen: Filter) -> tuple[Dataset, list[str]]:
    start, end = chosen.from_ms or 0, chosen.to_ms or math.inf

    def in_groups(_image: str, rows: Fixations) -> NDArray[np.bool_]:
        keep, texts = ~np.isin(rows.subject, chosen.without_viewers), text_columns(rows)
        for name, values in chosen.columns.items():
            keep &= np.isin(texts.get(name, ""), values)
        return keep

    def has_onset(_image: str, rows: Fixations) -> NDArray[np.bool_]:
        return ~np.isnan(onsets_ms(rows))

    def in_window(_image: str, rows: Fixations) -> NDArray[np.bool_]:
        onsets = onsets_ms(rows)
        return (onsets >= start) & (onsets < end)

    remarks = []
    timed = {image: with_onsets(found) for image, found in dataset.fixations.items()}
    passed = keep_viewings(replace(dataset, fixations=timed), in_groups)
    if chosen.timed:
        # Whether a viewer without any times looked within the window is unknown, so they do not count at all.
        known = replace(keep_viewings(passed, has_onset), empty_viewings=passed.empty_viewings)
        if untimed := passed.fixation_count - known.fixation_count:
            remarks.append(f"{untimed:,} fixations have neither onsets nor durations, so no time window holds them.")
        passed = replace(keep_fixations(known, in_window), window_ms=(start, end))
    if not passed.fixations:
        raise UserError(" ".join([f"No fixation passes the filter ({chosen}).", *remarks]))
    if chosen.timed and not all(map(has_recorded_onsets, dataset.fixations.values())):
        remarks.append("Onsets that were not recorded are sums of the earlier durations, without the saccades.")
    return passed, remarks
