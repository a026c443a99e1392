"""Scoring models on a data set, image by image."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..errors import UserError
from ..models import maps
from ..models.base import Model, Readout
from ..models.catalogue import load_model
from ..models.centerbias import CenterBias
from ..models.maps import Map
from ..models.running import predict_all
from ..models.spool import Spool
from ..parallel import ordered_map
from ..progress import SILENT, Progress
from . import metrics
from .centre_bias import Baseline, BaselineReadout
from .crossvalidation import FOLDS, MIN_IMAGES, cross_validate, fitting_images
from .gold import gold_standard
from .results import Evaluation, ModelResult, Scores
from .shuffled import ShuffledAuc


def evaluate(
    dataset: Dataset,
    models: Sequence[str] | Mapping[str, Model],
    split: str | None = None,
    progress: Progress = SILENT,
    *,
    centre_bias: str | None = None,
) -> Evaluation:
    """Score models, given by name or as a mapping from a label, on the data set's images or on one split.

    `centre_bias` picks one of a trained model's centre biases instead of the one that suits the data set.
    """
    if not isinstance(models, Mapping):
        models = {name: load_model(name) for name in models}
    stimuli = dataset.in_split(split) if split else dataset.stimuli
    scored = [stimulus for stimulus in stimuli if stimulus.name in dataset.fixations]
    if not scored:
        raise UserError(f"No image of {dataset.name} has fixations, so there is nothing to score. Add a fixation file.")
    # Images run on threads of their own, beside which the BLAS's would only wait.
    with threadpool_limits(1, "blas"):
        progress.update("Fitting the centre bias")
        baseline = Baseline(dataset)
        at_fixations = _each(baseline.at_fixations, scored, "Scoring the centre bias", progress)
        run = _Run(dataset, split, scored, baseline, at_fixations, progress)
        results = {label: run.score(model, centre_bias) for label, model in models.items()}
        gold = gold_standard(dataset, at_fixations, progress)
    return Evaluation(dataset, split, stimuli, str(baseline), gold, results)


def score_density(log_density: Map, dataset: Dataset, stimulus: Stimulus, baseline: NDArray) -> dict[str, float | None]:
    """Every metric that needs only this image, each on the map that suits it.

    `log_density` has the image's size, and `baseline` is the centre bias's at the fixations.
    """
    fixations = dataset.fixations[stimulus.name]
    pixels = fixations.pixels()
    density = np.exp(log_density)
    smooth = maps.blur(density, dataset.blur_px, dataset.blur_px)
    observed = metrics.heat_map(fixations, stimulus.shape, dataset.blur_px)
    return {
        "ig": float(metrics.information_gain(log_density[pixels], baseline)),
        "auc": metrics.auc(log_density[pixels], log_density),
        "nss": float(metrics.nss(density[pixels], density)),
        "cc": float(metrics.cc(smooth, observed)),
        "kld": float(metrics.kld(smooth, observed)),
        "sim": metrics.sim(smooth, observed),
    }


class _Run:
    """What all models of one scoring run share."""

    def __init__(
        self,
        dataset: Dataset,
        split: str | None,
        scored: Sequence[Stimulus],
        baseline: Baseline,
        at_fixations: Mapping[str, NDArray],
        progress: Progress,
    ):
        self._dataset = dataset
        self._fitting = fitting_images(dataset, split)
        self._scored = scored
        self._baseline = baseline
        self._at_fixations = at_fixations
        self._progress = progress

    def score(self, model: Model, centre_bias: str | None) -> ModelResult:
        own = model.readout(self._dataset, centre_bias)
        with closing(Spool()) as spool:
            failed = self._predict(model, spool)
            scored = [stimulus for stimulus in self._scored if stimulus.name in spool]
            if not scored:
                raise UserError(f"{model.name} has no map for any image. {next(iter(failed.values()))}")
            readouts, calibration = self._readouts(model, own, scored, spool)

            def logits(stimulus: Stimulus) -> Map:
                return readouts[stimulus.name].logits(spool[stimulus.name], stimulus.shape)

            shuffled = ShuffledAuc(self._dataset, scored, logits, self._progress)

            def score(stimulus: Stimulus) -> Scores:
                coarse = logits(stimulus)
                log_density = maps.log_density(coarse, stimulus.shape)
                scores = score_density(log_density, self._dataset, stimulus, self._at_fixations[stimulus.name])
                return scores | {"sauc": shuffled.score(stimulus, coarse, log_density)}

            per_image = _each(score, scored, f"Scoring {model.name}", self._progress)
        trained_on = frozenset(s.name for s in scored if model.trained_on and s.digest() in model.trained_on)
        return ModelResult(per_image, readouts, calibration, trained_on, failed)

    def _predict(self, model: Model, spool: Spool) -> dict[str, str]:
        wanted = dict.fromkeys([*self._scored, *(self._fitting if model.needs_calibration else ())])
        failed = {}
        predictions = predict_all(model, wanted, self._progress)
        for stimulus, result in self._progress.track(predictions, f"Running {model.name}", len(wanted)):
            if isinstance(result, UserError):
                failed[stimulus.name] = str(result)
            else:
                spool[stimulus.name] = result.map
        return failed

    def _readouts(
        self, model: Model, own: Readout, scored: Sequence[Stimulus], spool: Spool
    ) -> tuple[Mapping[str, Readout], str]:
        if isinstance(model, CenterBias):
            return {s.name: BaselineReadout(self._baseline, s) for s in scored}, "the baseline itself"
        how = str(own)
        if model.needs_calibration:
            fitting = [stimulus for stimulus in self._fitting if stimulus.name in spool]
            if len({stimulus.digest() for stimulus in fitting}) >= MIN_IMAGES:
                overlap = not set(fitting).isdisjoint(scored)
                how = f"cross-validated in {FOLDS} folds over" if overlap else "fitted outside this split, on"
                calibrations = cross_validate(self._dataset, fitting, scored, spool, self._progress)
                return calibrations, f"{how} {len(fitting)} images"
            how = f"the shipped one, since fewer than {MIN_IMAGES} images are there to fit on"
        return dict.fromkeys((stimulus.name for stimulus in scored), own), how


def _each(function: Callable, stimuli: Sequence[Stimulus], stage: str, progress: Progress) -> dict:
    results = progress.track(ordered_map(function, stimuli), stage, len(stimuli))
    return {stimulus.name: result for result, stimulus in zip(results, stimuli, strict=True)}
