"""Scoring models on a study's data, with the scores that the study has stored."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ..data.dataset import Dataset
from ..evaluation import scoring
from ..evaluation.results import Evaluation, ModelResult
from ..models.base import Model
from ..progress import SILENT, Progress
from .study import SavedStudy, result_key


def score_models(
    dataset: Dataset,
    models: Mapping[str, Model],
    saved: SavedStudy | None,
    *,
    split: str | None = None,
    centre_biases: Mapping[str, str | None],
    calibrate_on: Dataset | None = None,
    earlier: Evaluation | None = None,
    anew: bool = False,
    progress: Progress = SILENT,
) -> Evaluation:
    """A model is scored only if `saved` has no scores of it on these very data, or if they are wanted `anew`.

    An `earlier` evaluation of the same data lends its floor and gold standard.
    """
    results: dict[str, ModelResult] = {}
    for name, model in models.items():
        centre_bias = centre_biases.get(name)
        # A key knows nothing of a split or of another data set, so such scores are never stored.
        storable = not split and not (calibrate_on and model.needs_calibration)
        key = result_key(dataset, name, model, centre_bias, saved) if storable else None
        stored = saved.evaluation(key, dataset) if saved and key and not anew else None
        earlier = stored or scoring.evaluate(
            dataset, {name: model}, split, progress, centre_bias=centre_bias, calibrate_on=calibrate_on, earlier=earlier
        )
        results[name] = replace(earlier.models[name], model=model, key=key)
    assert earlier, "There must be a model to score."
    return earlier.with_models(results)


def stored_models(
    dataset: Dataset, models: Mapping[str, Model], saved: SavedStudy | None, centre_biases: Mapping[str, str | None]
) -> dict[str, Model]:
    """Those of the models whose scores on these very data are stored."""
    keys = {result.key for result in saved.results} if saved else set()
    return {
        name: model
        for name, model in models.items()
        if keys and result_key(dataset, name, model, centre_biases.get(name), saved) in keys
    }


def keep_scores(saved: SavedStudy, evaluation: Evaluation, progress: Progress = SILENT, *, anew: bool = False) -> None:
    """Store each model's scores that can be stored. Those that are there already are replaced only `anew`."""
    for name, result in evaluation.models.items():
        present = any(stored.key == result.key for stored in saved.results)
        if result.key and result.model and (anew or not present):
            saved.keep(result.key, evaluation.with_models({name: result}), str(result.model.version), progress)
