"""Tuning a model with a plain map: a grid search for its cues' scales (Bertram 2025, 5.3), then its calibration."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..errors import UserError
from ..figures.bars import Bar, Row
from ..figures.colours import AHEAD
from ..models import maps
from ..models.base import Model
from ..models.blend import Blend
from ..models.calibration import GRID, Calibration, coarse
from ..models.running import predict_all
from ..models.training_images import fingerprint
from ..models.tuned import Tuned
from ..models.tuning import Tuning
from ..progress import SILENT, Progress
from ..results import Result
from ..words import text_table
from .crossvalidation import MIN_IMAGES
from .fitting import CalibrationFitter, Example
from .metrics import auc, log_likelihood

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CRITERIA = {"auc": "raw AUC", "ig": "calibrated bits per fixation over a uniform density"}
_STEPS = (0, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10)
"""A cue's scale, in units that give it the first cue's typical peak."""
_AUC_TIE = 2e-4
_LISTED = 12
_MAX_IMAGES = 650
"""Every image's cues stay in memory."""


@dataclass(frozen=True, repr=False)
class Search(Result):
    """What `tune` chose, and what else it tried."""

    tuning: Tuning
    images: int
    tried: Sequence[tuple[Mapping[str, float], float]]
    """Scales with their scores, the chosen ones first and then from the best down."""
    criterion: str = "auc"

    def summary(self) -> str:
        if not self.tried:
            return f"The calibration of {self.tuning.model} was fitted on {self.images:,} images."
        rows = ([f"{score:.4f}", *map("{:g}".format, scales.values())] for scales, score in self.tried[:_LISTED])
        table = text_table([CRITERIA[self.criterion], *self.tuning.scales], rows)
        return f"{table}\nThe first row was chosen, on {self.images:,} images."

    def to_frame(self) -> pd.DataFrame:
        """A row for each set of scales that was tried, with its score."""
        return pd.DataFrame([{**scales, self.criterion: score} for scales, score in self.tried])

    def draw(self, width_mm: float) -> Figure:
        from ..figures.charts import Panel, bars

        scales = self.tuning.scales or {self.tuning.model: 1.0}
        rows = [Row(cue, [Bar(scale, AHEAD)], f"{scale:g}") for cue, scale in scales.items()]
        return bars([Panel("Chosen scale", rows)], (), width_mm)


def tuning_images(dataset: Dataset, splits: Sequence[str] = ()) -> list[Stimulus]:
    """The images with fixations in the named splits, or else in all but `test`."""
    chosen = (
        dataset.in_split(*splits) if splits else [s for s in dataset.stimuli if dataset.splits.get(s.name) != "test"]
    )
    return [stimulus for stimulus in chosen if stimulus.name in dataset.fixations]


def tune(
    model: Model,
    data: Sequence[tuple[Dataset, Sequence[Stimulus]]],
    by: str | None = "auc",
    progress: Progress = SILENT,
) -> Search:
    """Fit the model to some images of some data sets. `by` is a key of `CRITERIA`, or None to keep the scales."""
    if by and by not in CRITERIA:
        raise UserError(f"A model cannot be tuned by {by!r}; use {' or '.join(CRITERIA)}.")
    name = model.name
    # A model that is tuned again starts from scales that its earlier images chose.
    earlier_images = model.trained_on.records
    if isinstance(model, Tuned):
        name, model = model.base, model.parts[0]
    if not model.needs_calibration:
        raise UserError(f"{name} gives a density of its own, so it has no scales or calibration to tune.")
    samples = _samples(model, data, progress)
    if len(samples) < MIN_IMAGES:
        raise UserError(f"Tuning {name} takes {MIN_IMAGES} images with fixations and a map; there are {len(samples)}.")
    scales = model.scales if isinstance(model, Blend) else {}
    best, tried = tuple(scales.values()) or (1.0,), []
    if by and len(scales) > 1:
        peaks = _typical_peaks(samples)
        scores = _search(samples, peaks, by, progress)
        ranked = sorted(scores, key=lambda one: -scores[one])
        if by == "auc":
            # AUC only ranks, so it is level over wide ranges, at whose ends one cue would flatten the others.
            level = (one for one in ranked if scores[one] >= scores[ranked[0]] - _AUC_TIE)
            balanced = min(level, key=lambda one: np.log(np.multiply(one, peaks) + 1e-3).var())
            ranked.sort(key=lambda one: one != balanced)
        best, tried = ranked[0], [(dict(zip(scales, one, strict=True)), scores[one]) for one in ranked]
    progress.update("Calibrating")
    calibration = _calibrate(_examples(samples, best), progress)
    images = tuple(sorted({*earlier_images, *(sample.fingerprint for sample in samples)}))
    return Search(
        Tuning(name, dict(zip(scales, best, strict=False)), calibration, images), len(samples), tried, by or "auc"
    )


@dataclass(frozen=True, eq=False)
class _Sample:
    cues: NDArray
    """(cues, GRID, GRID)."""
    stimulus: Stimulus
    points: NDArray
    fingerprint: str


def _samples(model: Model, data: Sequence[tuple[Dataset, Sequence[Stimulus]]], progress: Progress) -> list[_Sample]:
    pairs = spread_sample([(dataset, s) for dataset, stimuli in data for s in stimuli], _MAX_IMAGES)
    parts = model.parts if isinstance(model, Blend) else (model,)
    streams = [predict_all(part, [stimulus for _, stimulus in pairs], progress) for part in parts]
    samples = []
    for (dataset, stimulus), *results in progress.track(
        zip(pairs, *streams, strict=True), f"Running {model.name}", len(pairs)
    ):
        predictions = [result for _, result in results if not isinstance(result, UserError)]
        if len(predictions) == len(parts):
            cues = model.cue_maps(predictions) if isinstance(model, Blend) else [predictions[0].map]
            grids = np.stack([maps.resize(cue, (GRID, GRID)) for cue in cues])
            points = dataset.fixations[stimulus.name].relative(stimulus.shape)
            samples.append(_Sample(grids, stimulus, points, fingerprint(stimulus)))
    return samples


def _typical_peaks(samples: Sequence[_Sample]) -> list[float]:
    """Of each cue, on the images where it is present; 0 if it never is."""
    peaks = np.array([sample.cues.max((1, 2)) for sample in samples])
    return [float(np.median(column[column > 0])) if column.any() else 0.0 for column in peaks.T]


def _search(
    samples: Sequence[_Sample], peaks: Sequence[float], by: str, progress: Progress
) -> dict[tuple[float, ...], float]:
    """The first cue's scale stays 1. Two others get the whole grid; more, or the dearer criterion, a walk over it."""
    ladders = [
        [float(f"{step * (peaks[0] or 1) / peak:.2g}") if peak else 0.0 for step in _STEPS] for peak in peaks[1:]
    ]
    scores = {}

    @cache
    def score(cell: tuple[int, ...]) -> float:
        progress.check()
        scales = (1.0, *(ladder[index] for ladder, index in zip(ladders, cell, strict=True)))
        examples = _examples(samples, scales)
        scores[scales] = _raw_auc(examples) if by == "auc" else _likelihood(examples, progress)
        return scores[scales]

    if by == "auc" and len(ladders) <= 2:
        for cell in progress.track(list(product(range(len(_STEPS)), repeat=len(ladders))), "Searching scales"):
            score(cell)
        return scores
    progress.update("Searching scales")
    best, previous = (_STEPS.index(1),) * len(ladders), None
    while best != previous:
        previous = best
        for axis, step in product(range(len(ladders)), (-1, 1)):
            while 0 <= best[axis] + step < len(_STEPS):
                moved = (*best[:axis], best[axis] + step, *best[axis + 1 :])
                if score(moved) <= score(best):
                    break
                best = moved
    return scores


def _examples(samples: Sequence[_Sample], scales: Sequence[float]) -> list[Example]:
    weights = np.array(scales, np.float32)
    return [Example(coarse(np.einsum("c,cij->ij", weights, s.cues)), s.stimulus.shape, s.points) for s in samples]


def _calibrate(examples: Sequence[Example], progress: Progress) -> Calibration:
    return CalibrationFitter(examples, progress).fit(range(len(examples)))


def _raw_auc(examples: Sequence[Example]) -> float:
    return float(np.mean([auc(one.grid[maps.cells(one.points, one.grid.shape)], one.grid) for one in examples]))


def _likelihood(examples: Sequence[Example], progress: Progress) -> float:
    calibration = _calibrate(examples, progress)
    densities = (maps.log_density(calibration.logits(one.grid, one.shape), (GRID, GRID)) for one in examples)
    bits = [log_likelihood(maps.sample(values, one.points)) for values, one in zip(densities, examples, strict=True)]
    return float(np.mean(bits) + 2 * np.log2(GRID))
