"""Scoring a result again with pysaliency, the library of the MIT/Tuebingen benchmark.

It gets our densities, raw maps and centre bias, and does the rest itself: pixels, blurs, heat maps, negatives, metrics.
Only sAUC's divisor, the model's mean density, is ours too, since pysaliency resamples it in another way.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..figures.bars import Bar, Row
from ..figures.colours import AHEAD
from ..models import maps
from ..models.catalogue import FLOOR
from ..models.centerbias import CenterBias
from ..models.from_pysaliency import import_pysaliency
from ..models.running import predict
from ..progress import SILENT, Progress
from ..results import Result
from ..words import counted, text_table
from .gains import Densities
from .metrics import EPSILON, METRICS
from .results import Scores
from .scoring import raw_saliency
from .shuffled import ShuffledAuc
from .to_pysaliency import convert_dataset, from_function

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TOLERANCE = 1e-4
IMAGES = 20
"""pysaliency takes a second or two for each."""


@dataclass(frozen=True)
class Check:
    metric: str
    """Its title, after "raw " for the uncalibrated map."""
    ours: float
    theirs: float
    largest_difference: float
    """On any one image."""

    @property
    def agrees(self) -> bool:
        return self.largest_difference < TOLERANCE


@dataclass(frozen=True, repr=False)
class Verification(Result):
    """Our scores of one model beside pysaliency's. `Scoreboard.verify` returns one."""

    model: str
    images: int
    checks: tuple[Check, ...]

    def conclusion(self) -> str:
        if off := [check.metric for check in self.checks if not check.agrees]:
            return (
                f"pysaliency differs by {TOLERANCE:g} or more in {', '.join(off)}, on {counted(self.images, 'image')}."
            )
        return f"pysaliency agrees within {TOLERANCE:g} in every metric, on {counted(self.images, 'image')}."

    def summary(self) -> str:
        rows = ([c.metric, f"{c.ours:.6f}", f"{c.theirs:.6f}", f"{c.largest_difference:.1e}"] for c in self.checks)
        return f"{text_table([self.model, 'Ours', 'pysaliency', 'Largest difference'], rows)}\n{self.conclusion()}"

    def to_frame(self) -> pd.DataFrame:
        """A row for each metric: our mean, pysaliency's, and the largest difference on any one image."""
        return pd.DataFrame(self.checks)

    def draw(self, width_mm: float) -> Figure:
        from ..figures.charts import Panel, bars

        rows = [Row(c.metric, [Bar(c.largest_difference, AHEAD)], f"{c.largest_difference:.1e}") for c in self.checks]
        return bars([Panel("Largest difference from pysaliency", rows, marks=[TOLERANCE])], (), width_mm)


def verify(densities: Densities, model: str, images: int = IMAGES, progress: Progress = SILENT) -> Verification:
    """Rescore some of a model's images, at even steps through the data set."""
    evaluation, result = densities.evaluation, densities.evaluation.result(model)
    scored = [stimulus for stimulus in evaluation.stimuli if stimulus.name in result.per_image]
    progress.update("Loading pysaliency")
    scorer = PysaliencyScorer(densities, model, scored, progress)
    chosen = spread_sample(list(range(len(scored))), images)
    theirs, raw = {}, {}
    for index in progress.track(chosen, "Scoring with pysaliency"):
        theirs[scored[index].name] = scorer.density(index)
        if result.raw:
            raw[scored[index].name] = scorer.raw(index)
    return Verification(model, len(chosen), (*_checks("", result.per_image, theirs), *_checks("raw ", result.raw, raw)))


class PysaliencyScorer:
    def __init__(self, densities: Densities, model: str, scored: Sequence[Stimulus], progress: Progress = SILENT):
        self._library = import_pysaliency()
        self._densities, self._model, self._scored = densities, model, scored
        dataset = densities.evaluation.dataset
        self._sigma = dataset.blur_px
        self._stimuli, self._fixations = convert_dataset(dataset, scored)
        provider = self._library.saliency_map_models.FullShuffledNonfixationProvider
        self._negatives = provider(self._stimuli, self._fixations, len(self._fixations.x))
        loaded = densities.model(model)
        map_of = None if isinstance(loaded, CenterBias) else lambda stimulus: predict(loaded, stimulus).map
        readouts = densities.evaluation.result(model).readouts
        self._shuffled = ShuffledAuc(dataset, scored, readouts, map_of, progress)

    def density(self, index: int) -> Scores:
        stimulus, (stimuli, fixations) = self._scored[index], self._alone(index)
        logits = self._densities.logits(self._model, stimulus)
        log_density = maps.log_density(logits, stimulus.shape)
        model = from_function(stimuli, lambda _: log_density, density=True)
        density = self._library.saliency_map_models.DensitySaliencyMapModel(model)
        smooth = self._library.saliency_map_models.BluringSaliencyMapModel(density, self._sigma)
        shuffled = from_function(stimuli, lambda _: self._shuffled.map(stimulus, logits, log_density), density=False)
        return self._score(index, stimuli, fixations, model, density, shuffled, smooth)

    def raw(self, index: int) -> Scores:
        """Without IG, which pysaliency takes only from densities."""
        stimulus, (stimuli, fixations) = self._scored[index], self._alone(index)
        model = self._densities.model(self._model)
        values = raw_saliency(model, predict(model, stimulus).map, stimulus)
        plain = from_function(stimuli, lambda _: values, density=False)
        return self._score(index, stimuli, fixations, None, plain, plain, plain)

    def _alone(self, index: int) -> tuple[Any, Any]:
        """pysaliency's metrics go through all the stimuli that they are given."""
        stimuli, fixations = convert_dataset(self._densities.evaluation.dataset, [self._scored[index]])
        return self._library.Stimuli([stimuli.stimuli[0]]), fixations

    @np.errstate(divide="ignore")  # pysaliency takes the log of the heat map's zeros.
    def _score(
        self, index: int, stimuli: Any, fixations: Any, model: Any, plain: Any, shuffled: Any, smooth: Any
    ) -> Scores:
        stimulus = self._scored[index]
        floor = from_function(
            stimuli, lambda _: maps.log_density(self._densities.logits(FLOOR, stimulus), stimulus.shape), True
        )
        observed = self._library.FixationMap(stimuli, fixations, self._sigma)
        scores: dict[str, NDArray | None] = {
            "ig": model and model.information_gains(stimuli, fixations, floor),
            "auc": plain.AUCs(stimuli, fixations),
            "sauc": shuffled.AUCs(stimuli, fixations, lambda *_: self._negatives.nonfixations_for_image(index))
            if len(self._scored) > 1
            else None,
            "nss": plain.NSSs(stimuli, fixations),
            "cc": smooth.CCs(stimuli, observed),
            "kld": smooth.KLDivs(stimuli, observed, 0, EPSILON, EPSILON),
            "sim": smooth.SIMs(stimuli, observed),
        }
        return {key: None if values is None else float(np.mean(values)) for key, values in scores.items()}


def _checks(prefix: str, ours: Mapping[str, Scores], theirs: Mapping[str, Scores]) -> list[Check]:
    checks = []
    for metric in METRICS if theirs else ():
        a, b = (np.array([scores[name][metric.key] for name in theirs], float) for scores in (ours, theirs))
        if (known := np.isfinite(a + b)).any():
            a, b = a[known], b[known]
            checks.append(Check(prefix + metric.title, float(a.mean()), float(b.mean()), float(np.abs(a - b).max())))
    return checks
