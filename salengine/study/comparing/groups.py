"""Running a comparison. The window, the command line and the API all come through here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ...comparison.comparison import SCAN, Comparison, data_fingerprint
from ...comparison.conditions import Conditions
from ...comparison.models import align_alike, compare_models, retrain_and_compare
from ...comparison.of_areas import compare_on_areas
from ...comparison.of_concepts import compare_on_concepts
from ...comparison.question import Question
from ...data.dataset import Dataset
from ...errors import UserError
from ...models.catalogue import DEFAULT_MODEL, load_model, model_title
from ...progress import SILENT, Progress
from ...report.commands import command, model_words
from ...report.provenance import describe_data, identify_model
from ...settings import data_folder
from ...training.recipe import preset
from .conditions import divide, of_datasets, ways_to_divide


def compare(conditions: Conditions, model: str = DEFAULT_MODEL, progress: Progress = SILENT) -> Comparison:
    """Scan the concepts of `model` for differences between conditions."""
    return _answer(conditions, Question(model=model), progress)


def run_comparison(
    data: Dataset | Mapping[str, Dataset],
    question: Question,
    progress: Progress = SILENT,
    data_words: Sequence[str] | None = None,
) -> Comparison:
    """Divide one data set as the question says, or take several by name as the conditions, and compare.

    `data_words` name the data on the command line. With them, the result holds the command that repeats it.
    """
    result = _answer(conditions_of(data, question), question, progress)
    origin, options = _origin(data), question.options()
    if {"--areas", "--find"} & set(data_words or ()) and result.measured == SCAN:
        options.append("--concept")
    if not question.retraining:
        origin.append(f"{model_title(question.model)}. {identify_model(question.model, load_model(question.model))}")
        options += model_words([question.model])
    # Of several data sets, the first is the one that is open.
    own = data if isinstance(data, Dataset) else next(iter(data.values()))
    return replace(
        result,
        origin=origin,
        question=replace(question, model=DEFAULT_MODEL, retraining=None),
        command=command("compare", *data_words, *options) if data_words else "",
        fingerprint=data_fingerprint(own, result.areas()),
    )


def run_model_comparison(
    models: Mapping[str, str],
    align_on: Dataset | None = None,
    regions: Sequence[Path] = (),
    progress: Progress = SILENT,
) -> Comparison:
    """Compare models, given by the titles to show. With `align_on`, all are first aligned anew on its images."""
    origin = [f"{title}. {identify_model(name, load_model(name))}" for title, name in models.items()]
    if align_on is None:
        repeated_by = command("compare", *model_words(list(models.values())))
        return replace(compare_models(models), origin=origin, command=repeated_by)
    labels = ", ".join(path.name for path in regions) or "model-labelled regions"
    origin += [f"All were aligned with {labels} on these images:", *describe_data(align_on)]
    aligned = align_alike(models, align_on.stimuli, regions, _models_folder(), progress)
    return replace(compare_models(aligned), origin=origin)


def _answer(conditions: Conditions, question: Question, progress: Progress) -> Comparison:
    if how := question.retraining:
        if conditions.continuous:
            raise UserError(f"{conditions.by} is continuous, so it has no conditions to train models on.")
        recipe = preset(how.architecture, how.preset)
        return retrain_and_compare(conditions, recipe, how.folder or _models_folder(), how.regions, progress)
    return (compare_on_areas if question.areas else compare_on_concepts)(conditions, question, progress)


def conditions_of(data: Dataset | Mapping[str, Dataset], question: Question) -> Conditions:
    """The data as the question divides them."""
    if not isinstance(data, Dataset):
        if question.by or question.crossed_with:
            raise UserError("--by goes with one data set. Several are compared with each other as they are.")
        return of_datasets(data)
    if not question.by:
        raise UserError(f"Say what to compare with --by: {', '.join(ways_to_divide(data))}.")
    return divide(
        data,
        question.by,
        question.levels,
        question.windows_ms,
        crossed_with=question.crossed_with,
        continuous=question.continuous,
    )


def _origin(data: Dataset | Mapping[str, Dataset]) -> list[str]:
    if isinstance(data, Dataset):
        return describe_data(data)
    return [sentence for name, dataset in data.items() for sentence in (f"{name}:", *describe_data(dataset))]


def _models_folder() -> Path:
    """Outside the library, which would fill up with the models that comparisons make."""
    return data_folder() / "comparisons"
