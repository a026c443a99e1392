"""Scoring models on a data set, image by image."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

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
from ..models.training_images import TrainingImages, fingerprints
from ..parallel import numpy_on_one_thread, ordered_map
from ..progress import SILENT, Progress
from . import metrics
from .centre_bias import Baseline, BaselineReadout
from .crossvalidation import FOLDS, MIN_IMAGES, cross_validate, fit_calibration, fitting_images
from .gold import gold_standard
from .padding_check import refuse_padded_maps
from .results import Evaluation, ModelResult, Scores
from .shuffled import ShuffledAuc


def evaluate(
    dataset: Dataset,
    models: str | Model | Sequence[str | Model] | Mapping[str, Model],
    split: str | None = None,
    progress: Progress = SILENT,
    *,
    centre_bias: str | None = None,
    calibrate_on: Dataset | None = None,
    earlier: Evaluation | None = None,
) -> Evaluation:
    """Score models, given by name, loaded, or as a mapping from a label, on the data set's images or on one split.

    `centre_bias` picks one of a trained model's centre biases instead of the one that suits the data set.
    Plain maps are calibrated on the data set `calibrate_on`, or else by cross-validation on this one.
    An `earlier` evaluation of the same data and split lends its floor and gold standard.
    """
    if not isinstance(models, Mapping):
        listed = [models] if isinstance(models, str | Path | Model) else models
        models = dict((m.name, m) if isinstance(m, Model) else (str(m), load_model(m)) for m in listed)
    stimuli = dataset.in_split(split) if split else dataset.stimuli
    scored = [stimulus for stimulus in stimuli if stimulus.name in dataset.fixations]
    if not scored:
        raise UserError(f"No image of {dataset.name} has fixations, so there is nothing to score. Add a fixation file.")
    if earlier and not (earlier.dataset is dataset and earlier.split == split):
        earlier = None
    with numpy_on_one_thread():
        progress.update("Fitting the centre bias")
        baseline = (earlier and earlier.centre_bias) or Baseline(dataset)
        run = _Run(dataset, split, scored, baseline, calibrate_on, progress)
        results = {label: run.score(m, centre_bias) for label, m in models.items() if not isinstance(m, CenterBias)}
        floor = (earlier and earlier.floor) or run.score(CenterBias(), None)
        gold = earlier.gold if earlier else gold_standard(dataset, baseline, run.at_fixations, progress)
    results = {label: results.get(label, floor) for label in models}
    return Evaluation(dataset, split, stimuli, str(baseline), gold, results, floor, baseline)


def spool_maps(
    model: Model, stimuli: Sequence[Stimulus], spool: Spool, progress: Progress
) -> tuple[dict[str, str], dict[str, str]]:
    """Put each image's map into the spool by name. Returns those images' digests, and why the others have no map.

    Nothing reads an image after this, so one that is removed meanwhile costs only its own score.
    """
    digests, failed = {}, {}
    predictions = predict_all(model, stimuli, progress)
    for stimulus, result in progress.track(predictions, f"Running {model.name}", len(stimuli)):
        try:
            if isinstance(result, UserError):
                raise result
            digests[stimulus.name] = stimulus.digest()
        except UserError as error:
            failed[stimulus.name] = str(error)
        else:
            spool[stimulus.name] = result.map
    return digests, failed


def raw_saliency(model: Model, values: Map, stimulus: Stimulus) -> Map:
    """The uncalibrated map at the image's size, lifted to 0 if it dips below, and uniform if it is flat."""
    if np.ptp(values) == 0:  # Resizing would leave rounding noise for AUC to rank.
        return np.ones(stimulus.shape, np.float32)
    values = model.raw_map(values, stimulus.shape)
    if (low := values.min()) < 0:
        values = values - low
    return values if values.max() > 0 else np.ones_like(values)


class _Run:
    """What all models of one scoring run share."""

    def __init__(
        self,
        dataset: Dataset,
        split: str | None,
        scored: Sequence[Stimulus],
        baseline: Baseline,
        calibrate_on: Dataset | None,
        progress: Progress,
    ):
        self._dataset = dataset
        self._fitting = () if calibrate_on else fitting_images(dataset, split)
        self._scored = scored
        self._baseline = baseline
        self._calibrate_on = calibrate_on
        self._progress = progress
        self.at_fixations: Mapping[str, NDArray] = self._each(baseline.at_fixations, scored, "Fitting the centre bias")

    def score(self, model: Model, centre_bias: str | None) -> ModelResult:
        with closing(Spool()) as spool:
            wanted = list(dict.fromkeys([*self._scored, *(self._fitting if model.needs_calibration else ())]))
            digests, reasons = spool_maps(model, wanted, spool, self._progress)
            failed = {s.name: reasons[s.name] for s in self._scored if s.name in reasons}
            scored = [stimulus for stimulus in self._scored if stimulus.name in spool]
            if not scored:
                raise UserError(f"{model.name} has no map for any image. {next(iter(failed.values()))}")
            if model.by_name:
                refuse_padded_maps(model.name, self._dataset, scored, spool)
            trained_on = model.trained_on.among(scored)
            own = model.readout(self._dataset, centre_bias)
            readouts, calibration = self._readouts(model, own, scored, spool, digests)

            def map_of(stimulus: Stimulus) -> Map:
                return spool[stimulus.name]

            is_floor = isinstance(model, CenterBias)
            shuffled = ShuffledAuc(self._dataset, scored, readouts, None if is_floor else map_of, self._progress)

            def score(stimulus: Stimulus) -> tuple[Scores, Scores | None]:
                image = _Image(self._dataset, stimulus, self.at_fixations[stimulus.name], shuffled)
                values = map_of(stimulus)
                raw = raw_saliency(model, values, stimulus) if model.needs_calibration else None
                logits = readouts[stimulus.name].logits(values, stimulus.shape)
                return image.score_density(logits), None if raw is None else image.score_map(raw)

            both = self._each(score, scored, f"Scoring {model.name}")
        per_image = {name: scores for name, (scores, _) in both.items()}
        raw = {name: scores for name, (_, scores) in both.items() if scores}
        return ModelResult(per_image, readouts, calibration, trained_on, failed, raw, model)

    def _readouts(
        self, model: Model, own: Readout, scored: Sequence[Stimulus], spool: Spool, digests: Mapping[str, str]
    ) -> tuple[Mapping[str, Readout], str]:
        names = [stimulus.name for stimulus in scored]
        if isinstance(model, CenterBias):
            return {s.name: BaselineReadout(self._baseline, s) for s in scored}, "the baseline itself"
        if not model.needs_calibration:
            return dict.fromkeys(names, own), str(own)
        if self._calibrate_on:
            calibration, how = self._fit_elsewhere(model, self._calibrate_on, scored)
            return dict.fromkeys(names, calibration), how
        fitting = [stimulus for stimulus in self._fitting if stimulus.name in spool]
        if len({digests[s.name] for s in fitting}) < MIN_IMAGES:
            # Maps made elsewhere often cover only the split that is scored.
            fitting = list(scored)
        if len({digests[s.name] for s in fitting}) < MIN_IMAGES:
            return dict.fromkeys(names, own), f"{own}, since fewer than {MIN_IMAGES} images are there to fit on"
        overlap = not set(fitting).isdisjoint(scored)
        how = f"cross-validated in {FOLDS} folds over" if overlap else "fitted outside this split, on"
        readouts = cross_validate(self._dataset, fitting, scored, spool, digests, self._progress)
        return readouts, f"{how} {len(fitting)} images"

    def _fit_elsewhere(self, model: Model, other: Dataset, scored: Sequence[Stimulus]) -> tuple[Readout, str]:
        # Another experiment's images may have the same names as these, and maps made elsewhere go by name.
        taken = {stimulus.name for stimulus in self._dataset.stimuli} if model.by_name else ()
        wanted = [s for s in fitting_images(other, None) if s.name not in taken]
        with closing(Spool()) as spool:
            spool_maps(model, wanted, spool, self._progress)
            copies = TrainingImages(fingerprints(scored)).among(wanted)
            fitting = [s for s in wanted if s.name in spool and s.name not in copies]
            if len(fitting) < MIN_IMAGES:
                raise UserError(
                    f"Calibrating {model.name} on {other.name} takes {MIN_IMAGES} images that have fixations and a "
                    f"map and are not among those scored; there are {len(fitting)}."
                )
            calibration = fit_calibration(other, fitting, spool, self._progress)
        return calibration, f"fitted on {len(fitting)} images of {other.name}"

    def _each(self, function: Callable, stimuli: Sequence[Stimulus], stage: str) -> dict:
        results = self._progress.track(ordered_map(function, stimuli), stage, len(stimuli))
        return {stimulus.name: result for result, stimulus in zip(results, stimuli, strict=True)}


class _Image:
    """One image's fixations, in the forms that the metrics take."""

    def __init__(self, dataset: Dataset, stimulus: Stimulus, baseline: NDArray, shuffled: ShuffledAuc):
        self._stimulus, self._baseline, self._shuffled = stimulus, baseline, shuffled
        self._sigma = dataset.blur_px
        self._pixels = dataset.fixations[stimulus.name].pixels()
        self._observed = metrics.heat_map(dataset.fixations[stimulus.name], stimulus.shape, self._sigma)

    def score_density(self, logits: Map) -> Scores:
        """Each metric on the map that suits it."""
        log_density = maps.log_density(logits, self._stimulus.shape)
        density = np.exp(log_density)
        gain = float(metrics.information_gain(log_density[self._pixels], self._baseline))
        smooth = maps.blur(density, self._sigma, self._sigma)
        return self._score(gain, log_density, self._shuffled.map(self._stimulus, logits, log_density), density, smooth)

    def score_map(self, values: Map) -> Scores:
        """Every metric on the same non-negative map."""
        gain = metrics.map_information_gain(values[self._pixels], values, self._baseline)
        return self._score(gain, values, values, values, values)

    def _score(self, gain: float, for_auc: Map, for_sauc: Map, for_nss: Map, smooth: Map) -> Scores:
        return {
            "ig": gain,
            "auc": metrics.auc(for_auc[self._pixels], for_auc),
            "sauc": self._shuffled.score(self._stimulus, for_sauc),
            "nss": float(metrics.nss(for_nss[self._pixels], for_nss)),
            "cc": float(metrics.cc(smooth, self._observed)),
            "kld": float(metrics.kld(smooth, self._observed)),
            "sim": metrics.sim(smooth, self._observed),
        }
