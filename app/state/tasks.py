"""The session's jobs. Each imports what it needs when it runs, which keeps that off the GUI thread."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from salengine.data.dataset import Dataset
from salengine.data.images import Stimulus
from salengine.models import catalogue
from salengine.progress import Progress

from .ranking import Ranking
from .scene import Scene

if TYPE_CHECKING:
    from salengine.evaluation.results import Evaluation


def open_paths(paths: Sequence[Path], progress: Progress) -> Dataset | None:
    """None for fixation files that have no images yet."""
    from salengine.data.opening import FIXATION_SUFFIXES, open_dataset

    if all(path.is_file() and path.suffix.lower() in FIXATION_SUFFIXES for path in paths):
        return None
    return open_dataset(paths, progress=progress)


def write_samples(progress: Progress) -> Path:
    from salengine.data.samples import sample_folder

    return sample_folder()


def score(dataset: Dataset, model: str, centre_bias: str | None, progress: Progress) -> Ranking:
    from salengine.evaluation.scoring import evaluate

    return Ranking(
        evaluate(dataset, {model: catalogue.load_model(model)}, progress=progress, centre_bias=centre_bias), model
    )


def analyse(stimuli: Sequence[Stimulus], model: str, progress: Progress) -> None:
    """Fill the cache of maps, so that browsing need not wait."""
    from salengine.models.running import predict_all

    for _ in progress.track(predict_all(catalogue.load_model(model), stimuli, progress), "Making maps", len(stimuli)):
        pass


def scene(
    dataset: Dataset,
    stimulus: Stimulus,
    model: str | None,
    evaluation: Evaluation | None,
    centre_bias: str | None,
    progress: Progress,
) -> Scene:
    from .composing import compose

    return compose(dataset, stimulus, model, evaluation, centre_bias, progress)
