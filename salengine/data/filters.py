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
from ..words import some
from .dataset import Dataset
from .fixations import Fixations
from .names import natural
from .scanpaths import has_recorded_onsets, onsets_ms

VIEWER = "subject"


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
    """Leave these out. Unlike a list of those to keep, it lets in viewers who are added later."""

    def __post_init__(self) -> None:
        if not 0 <= (self.from_ms or 0) < (math.inf if self.to_ms is None else self.to_ms):
            raise UserError(
                f"The time window {self._window} is empty. It must start at 0 or later, and end after that."
            )

    def __bool__(self) -> bool:
        return bool(self.columns or self.tags or self.timed or self.without_viewers)

    def __str__(self) -> str:
        parts = [f"{_title(name)} {some([v or '(none)' for v in kept], 4)}" for name, kept in self.columns.items()]
        parts += [f"without viewer {some([v or '(none)' for v in self.without_viewers], 30)}"] * bool(
            self.without_viewers
        )
        parts += [f"images tagged {' or '.join(self.tags)}"] * bool(self.tags)
        return "; ".join(parts + [f"onsets {self._window}"] * self.timed)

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

    Images go only by their tags; one that loses all its fixations stays, without any.
    """
    if not chosen:
        return dataset
    stimuli = dataset.stimuli
    if chosen.tags:
        tags = image_tags(dataset)
        stimuli = tuple(stimulus for stimulus in stimuli if not tags[stimulus.name].isdisjoint(chosen.tags))
        if not stimuli:
            raise UserError(f"No image is tagged {' or '.join(chosen.tags)}.")
    fixations = {s.name: dataset.fixations[s.name] for s in stimuli if s.name in dataset.fixations}
    remarks: list[str] = []
    if chosen.columns or chosen.timed or chosen.without_viewers:
        fixations = _sift(fixations, chosen, remarks)
    counts = {
        "fixations": [sum(map(len, found.values())) for found in (fixations, dataset.fixations)],
        "images": [len(stimuli), len(dataset.stimuli)],
    }
    kept = " and ".join(f"{part:,} of {whole:,} {what}" for what, (part, whole) in counts.items() if part < whole)
    summary = f"The filter ({chosen}) keeps {kept or 'everything'}."
    splits = {s.name: dataset.splits[s.name] for s in stimuli if s.name in dataset.splits}
    filtered = (*dataset.filtered, summary, *remarks)
    return replace(dataset, stimuli=stimuli, fixations=fixations, splits=splits, filtered=filtered)


def _sift(fixations: Mapping[str, Fixations], chosen: Filter, remarks: list[str]) -> dict[str, Fixations]:
    kept, untimed = {}, 0
    for image, found in fixations.items():
        keep, texts, onsets = ~np.isin(found.subject, chosen.without_viewers), text_columns(found), onsets_ms(found)
        for name, values in chosen.columns.items():
            keep &= np.isin(texts.get(name, ""), values)
        if chosen.timed:
            untimed += int(np.isnan(onsets[keep]).sum())
            keep &= (onsets >= (chosen.from_ms or 0)) & (onsets < (chosen.to_ms or math.inf))
        if keep.any():
            # Onsets that come from summed durations could not be told once some fixations are gone.
            timing = {} if np.isnan(onsets).all() else {"onset_ms": onsets}
            kept[image] = replace(found, extra={**found.extra, **timing})[keep]
    if untimed:
        remarks.append(f"{untimed:,} fixations have neither onsets nor durations, so no time window holds them.")
    if not kept:
        raise UserError(" ".join([f"No fixation passes the filter ({chosen}).", *remarks]))
    if chosen.timed and not all(map(has_recorded_onsets, fixations.values())):
        remarks.append("Onsets that were not recorded are sums of the earlier durations, without the saccades.")
    return kept


def text_columns(fixations: Fixations) -> dict[str, NDArray]:
    return {VIEWER: fixations.subject} | {name: c for name, c in fixations.extra.items() if c.dtype.kind != "f"}


def _title(column: str) -> str:
    return "viewer" if column == VIEWER else column
