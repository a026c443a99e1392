"""Scoring models on a study."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ..data.dataset import Dataset
from ..data.inputs import Inputs
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from ..progress_bars import reporting
from ..study.store import study_folder
from ..study.study import SavedStudy
from .arguments import ModelsArgument, PathArgument, load_models
from .study_data import StudyData

if TYPE_CHECKING:
    from ..evaluation.scoreboard import Scoreboard


def evaluate(
    study: StudyData,
    models: ModelsArgument = DEFAULT_MODEL,
    *,
    split: str | None = None,
    centre_bias: str | Mapping[str, str | None] | None = None,
    calibrate_on: StudyData | PathArgument | None = None,
    anew: bool = False,
    progress: Progress | bool = True,
) -> Scoreboard:
    """Score models against the fixations, image by image.

    Args:
        models: One or a list of anything that `load_model` takes, or a mapping from the names to show.
        split: Score only this split of the data set's split.csv.
        centre_bias: One of a trained model's centre biases, for all models or by model.
        calibrate_on: Calibrate plain maps on these other data, in place of cross-validation on this study's.
        anew: Score again even if the saved study holds these very scores.
        progress: See `Study`.
    """
    from ..evaluation.scoreboard import Scoreboard
    from ..study.scoring import score_models

    loaded = load_models(models)
    with reporting(progress) as progress:
        study.last_scores = score_models(
            study.dataset,
            loaded,
            study.saved,
            split=split,
            centre_biases=centre_bias if isinstance(centre_bias, Mapping) else dict.fromkeys(loaded, centre_bias),
            calibrate_on=None if calibrate_on is None else _as_dataset(calibrate_on, progress),
            earlier=study.last_scores,
            anew=anew,
            progress=progress,
        )
    return Scoreboard(study.last_scores)


def _as_dataset(data: StudyData | PathArgument, progress: Progress) -> Dataset:
    """Other data that a verb needs as they are."""
    if isinstance(data, StudyData):
        return data.dataset
    if folder := study_folder(Path(data)):
        saved = SavedStudy.open(folder, progress=progress)
        return saved.work.select(saved.imported.require_images())
    return Inputs((Path(data),)).open(progress=progress)
