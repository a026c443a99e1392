"""The session's jobs. Each imports what it needs when it runs, which keeps that off the GUI thread."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from salengine.data.areas import Area, Areas
from salengine.data.dataset import Dataset
from salengine.data.filters import VIEWER, Filter, image_tags, levels
from salengine.data.fixations import Fixations
from salengine.data.images import Stimulus
from salengine.data.inputs import Inputs
from salengine.data.names import natural
from salengine.data.scanpaths import onsets_ms
from salengine.models import catalogue
from salengine.progress import Progress
from salengine.study.study import SavedStudy, result_key
from salengine.study.work import Work
from salengine.tables import write_table

from .ranking import Ranking
from .scene import Scene

if TYPE_CHECKING:
    from salengine.data.area_measures import Measures
    from salengine.evaluation.results import Evaluation

_MOST_LEVELS = 60
"""A column with more values than this holds measurements, not groups."""


@dataclass(eq=False)
class Scores:
    ranking: Ranking
    key: str | None
    model_version: str
    kept_in: SavedStudy | None


@dataclass(frozen=True)
class Choices:
    """What a data set can be filtered by."""

    columns: dict[str, list[str]]
    tags: list[str]
    timed: bool


def open_inputs(
    inputs: Inputs, px_per_degree: float | None, held: Dataset | None, progress: Progress
) -> Dataset | None:
    """None for fixation files that have no images yet. `held` is what a study has, which may be its only copy."""
    if all(path.is_file() and Inputs.is_table(path) for path in inputs.paths):
        return None
    return inputs.open_again(held, px_per_degree, progress) if held else inputs.open(px_per_degree, progress)


def narrow(imported: Dataset, work: Work, progress: Progress) -> Dataset:
    """Areas stay out, since they change without the data set doing so."""
    if not (work.filter or work.tags or work.px_per_degree or work.exclusions or work.offsets):
        return imported
    return replace(work, areas={}).select(imported)


def choices(whole: Dataset, chosen: Filter, progress: Progress) -> Choices:
    columns = {
        name: values
        for name, values in levels(whole).items()
        if name in chosen.columns
        or (name == VIEWER and chosen.without_viewers)
        or (len(values) > 1 and (name == VIEWER or len(values) <= _MOST_LEVELS))
    }
    timed = any(not np.isnan(onsets_ms(fixations)).all() for fixations in whole.fixations.values())
    return Choices(columns, sorted(set().union(*image_tags(whole).values()), key=natural), timed)


def write_samples(progress: Progress) -> Path:
    from salengine.data.samples import sample_folder

    return sample_folder()


def score(
    dataset: Dataset, name: str, centre_bias: str | None, study: SavedStudy | None, anew: bool, progress: Progress
) -> Scores:
    """Those that the study has kept, unless they are wanted `anew`."""
    from salengine.evaluation.scoring import evaluate

    model = catalogue.load_model(name)
    key = result_key(dataset, name, model, centre_bias, study)
    kept = study.evaluation(key, dataset) if study and not anew else None
    evaluation = kept or evaluate(dataset, {name: model}, progress=progress, centre_bias=centre_bias)
    return Scores(Ranking(evaluation, name), key, str(model.version), study if kept else None)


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


def measure(areas: Sequence[Area], shown: Scene, fixations: Fixations | None, progress: Progress) -> list[Measures]:
    from salengine.data.area_measures import measure_areas

    return measure_areas(areas, shown.stimulus, fixations, shown.density)


def read_areas(path: Path, stimuli: Sequence[Stimulus], progress: Progress) -> tuple[Areas, list[str]]:
    from salengine.data import area_tables

    return area_tables.read_areas(path, stimuli)


def export_areas(
    path: Path, dataset: Dataset, model: str, evaluation: Evaluation | None, centre_bias: str | None, progress: Progress
) -> None:
    from salengine.data.area_tables import area_table
    from salengine.study.attention import measure_dataset

    readouts = evaluation.models[model].readouts if evaluation else None
    measured = measure_dataset(dataset, catalogue.load_model(model), readouts, centre_bias, progress)
    write_table(area_table(dataset.areas, measured), path)


def export_areas_by_viewer(path: Path, dataset: Dataset, progress: Progress) -> None:
    import pandas as pd

    from salengine.study.attention import measure_by

    write_table(pd.DataFrame(measure_by(dataset, VIEWER, progress)), path)
