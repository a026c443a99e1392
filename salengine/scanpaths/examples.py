"""A data set's scanpaths, measured once for fitting."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.scanpaths import has_recorded_onsets
from .candidates import draw_candidates, static_log_weights
from .cues import TABLES, measurements
from .history import context
from .network import TYPICAL_DURATION_MS, Timing
from .recorded import Steps, keeps_starting_fixation, named_scanpaths, recorded_steps
from .static_map import StaticMap, Values

MIN_IMAGES = 6
MIN_STEPS = 300
_MOST_STEPS = 100_000
"""Of one data set. Each takes 2 kB, and more would add little."""
_CANDIDATES = 32
_HELD_OUT_EVERY = 8
_LONGEST_GAP_MS = 600
"""A longer time between two fixations means that the tracker lost the eye."""


@dataclass(frozen=True, eq=False)
class StepTable:
    """A row for each step. Its first place is the recorded fixation, and the others are candidates."""

    context: Values
    points: NDArray[np.float16]
    """(steps, tables, places, 2): the column and the row, in 0..1, at which each table is read."""
    log_weights: Values
    """(steps, places)."""
    log_duration: Values
    """Of the present fixation, as the network gives it. NaN where unknown."""
    held_out: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.context)

    @classmethod
    def join(cls, parts: Sequence[StepTable]) -> StepTable:
        return cls(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls)))


@dataclass(frozen=True, eq=False)
class Examples:
    name: str
    kind: str
    """That of most of its images."""
    steps: StepTable
    timing: Timing
    digests: frozenset[str]

    @staticmethod
    def pooled_timing(sets: Sequence[Examples]) -> Timing:
        return Timing(*np.mean([astuple(one.timing) for one in sets], 0).tolist())


def gather_examples(dataset: Dataset, images: Iterable[tuple[Stimulus, StaticMap, str]]) -> Examples | None:
    """From images with their static maps and kinds. None if there are too few fixations in a known order to learn from.

    Every eighth image is held out, to tell when the fit should stop.
    """
    random, keeps_start = np.random.default_rng(0), keeps_starting_fixation(dataset)
    tables: list[StepTable] = []
    used, kinds, count = [], [], 0
    for stimulus, static, kind in images:
        if steps := recorded_steps(dataset.fixations[stimulus.name], static, keeps_start):
            tables.append(_measure(steps, static, len(tables) % _HELD_OUT_EVERY == 1, random))
            used.append(stimulus)
            kinds.append(kind)
            count += len(steps)
        if count > _MOST_STEPS and len(used) >= MIN_IMAGES:
            break
    if len(used) < MIN_IMAGES or count < MIN_STEPS:
        return None
    digests = frozenset(stimulus.digest() for stimulus in used)
    return Examples(dataset.name, mode(kinds), StepTable.join(tables), _timing(dataset, used, keeps_start), digests)


def _measure(steps: Steps, static: StaticMap, held_out: bool, random: np.random.Generator) -> StepTable:
    histories = steps.histories
    places = np.column_stack([steps.targets, draw_candidates(histories, static, _CANDIDATES, random)])
    measured = measurements(histories, places, static)
    points = np.stack([np.stack(measured[table.name][::-1], -1) for table in TABLES], 1).clip(0, 1)
    log_weights = static_log_weights(histories, places, static)
    # A fixation on the image's very edge can round to a place off it.
    log_weights[:, 0] = log_weights[:, 0].clip(-20)
    durations = np.where(steps.present_ms > 0, steps.present_ms, np.nan)
    log_duration = np.log(durations / TYPICAL_DURATION_MS).astype(np.float32)
    return StepTable(
        context(histories, static), points.astype(np.float16), log_weights, log_duration, np.full(len(steps), held_out)
    )


def _timing(dataset: Dataset, stimuli: Sequence[Stimulus], keeps_start: bool) -> Timing:
    """From recorded onsets. What they do not tell keeps its usual value."""
    latencies, gaps = [], []
    for fixations in filter(has_recorded_onsets, (dataset.fixations[stimulus.name] for stimulus in stimuli)):
        for rows in named_scanpaths(fixations):
            onsets, durations = fixations.extra["onset_ms"][rows], fixations.duration_ms[rows]
            latencies += list(onsets[int(keeps_start) :][:1])
            gaps += [gap for gap in np.diff(onsets) - durations[:-1] if 0 <= gap < _LONGEST_GAP_MS]
    usual = Timing()
    # No saccade is as quick as 80 ms. Such a clock starts at the first fixation, and not with the image.
    latency = float(np.median(latencies)) if latencies and np.median(latencies) > 80 else usual.latency_ms
    return Timing(latency, float(np.mean(gaps)) if gaps else usual.gap_ms)
