"""Giving a model that has just been saved a scanpath model of its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..data.sampling import spread_sample
from ..errors import UserError
from ..models.factorized.folder import SCANPATH
from ..models.factorized.model import FactorizedModel
from ..models.running import predict_all
from ..progress import Progress
from ..scanpaths.examples import Examples, gather_examples
from ..scanpaths.fitting import adapt_scanpath_model, fit_scanpath_model
from ..scanpaths.network import save_scanpath_model
from ..scanpaths.predictor import ScanpathPredictor, predictor_from_map, scanpath_model_of
from ..scanpaths.recorded import has_scanpaths

_MOST_IMAGES = 1000
"""Of one data set."""


def train_scanpath_part(folder: Path, datasets: Sequence[Dataset], seed: int, progress: Progress) -> None:
    """Fit a new one. With too few fixations in a known order the model gets none, and the shipped one serves it."""
    model = FactorizedModel(folder)
    sets = [examples for dataset in datasets if (examples := _examples(model, dataset, progress))]
    if sets:
        save_scanpath_model(fit_scanpath_model(sets, seed, progress), folder / SCANPATH)


def adapt_scanpath_part(folder: Path, original: FactorizedModel, dataset: Dataset, progress: Progress) -> None:
    """Adapt the original model's. With too few fixations in a known order, it is kept as it is."""
    scanpath_model = scanpath_model_of(original)
    if examples := _examples(FactorizedModel(folder), dataset, progress):
        scanpath_model = adapt_scanpath_model(scanpath_model, examples, progress=progress)
    save_scanpath_model(scanpath_model, folder / SCANPATH)


def _examples(model: FactorizedModel, dataset: Dataset, progress: Progress) -> Examples | None:
    """From the images that the model has learned from, so that those held out from it stay held out."""
    if not has_scanpaths(dataset):
        return None
    learned = model.trained_on.among(dataset.fixated)
    stimuli = [s for s in dataset.fixated if s.name in learned and dataset.splits.get(s.name) != "test"]
    stimuli, readout = spread_sample(stimuli, _MOST_IMAGES), model.readout(dataset)

    def predictors() -> Iterator[tuple[Stimulus, ScanpathPredictor]]:
        predictions = predict_all(model, stimuli, progress)
        for stimulus, prediction in progress.track(predictions, "Reading the scanpaths", len(stimuli)):
            if isinstance(prediction, UserError):
                raise prediction
            yield stimulus, predictor_from_map(model, readout, prediction.map, stimulus.shape)

    return gather_examples(dataset, ((stimulus, one.static, one.kind) for stimulus, one in predictors()))
