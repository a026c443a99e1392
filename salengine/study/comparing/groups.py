"""Running a comparison. The window, the command line and the API all come through here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ...comparison.analysis import Analysis
from ...comparison.conditions import Conditions, sampling_unit
from ...comparison.design import build_design
from ...comparison.models import align_alike, compare_models, retrain_and_compare
from ...comparison.question import Question
from ...comparison.results import Comparison
from ...data.dataset import Dataset
from ...errors import UserError
from ...models.catalogue import DEFAULT_MODEL, lasting_name, load_model, model_title
from ...parallel import numpy_on_one_thread
from ...progress import SILENT, Progress
from ...report.commands import command, model_words
from ...report.provenance import describe_data, describe_model
from ...semantics.alignment import required_alignment, with_bases
from ...settings import data_folder
from ...training.recipe import preset
from .conditions import divide, of_datasets, ways_to_divide


def compare(conditions: Conditions, model: str = DEFAULT_MODEL, progress: Progress = SILENT) -> Comparison:
    """Compare conditions over the concepts of `model`, which must be aligned."""
    loaded, _ = with_bases(load_model(model))
    alignment = required_alignment(loaded)
    design = build_design(loaded, conditions, progress)
    analysis = Analysis(design, list(conditions.parts), alignment, sampling_unit(conditions), progress)
    with numpy_on_one_thread():
        return analysis.comparison(conditions.by, lasting_name(model), loaded)


def run_comparison(
    data: Dataset | Mapping[str, Dataset],
    question: Question,
    progress: Progress = SILENT,
    data_words: Sequence[str] | None = None,
) -> Comparison:
    """Divide one data set as the question says, or take several by name as the conditions, and compare.

    `data_words` name the data on the command line. With them, the result holds the command that repeats it.
    """
    conditions = _conditions(data, question)
    origin, options = _origin(data), question.options()
    if how := question.retraining:
        recipe = preset(how.architecture, how.preset)
        result = retrain_and_compare(conditions, recipe, how.folder or _models_folder(), how.regions, progress)
    else:
        result = compare(conditions, question.model, progress)
        origin.append(f"{model_title(question.model)}. {describe_model(question.model, load_model(question.model))}")
        options += model_words([question.model])
    return replace(result, origin=origin, command=command("compare", *data_words, *options) if data_words else "")


def run_model_comparison(
    models: Mapping[str, str],
    align_on: Dataset | None = None,
    regions: Sequence[Path] = (),
    progress: Progress = SILENT,
) -> Comparison:
    """Compare models, given by the titles to show. With `align_on`, all are first aligned anew on its images."""
    origin = [f"{title}. {describe_model(name, load_model(name))}" for title, name in models.items()]
    if align_on is None:
        repeated_by = command("compare", *model_words(list(models.values())))
        return replace(compare_models(models), origin=origin, command=repeated_by)
    labels = ", ".join(path.name for path in regions) or "model-labelled regions"
    origin += [f"All were aligned with {labels} on these images:", *describe_data(align_on)]
    aligned = align_alike(models, align_on.stimuli, regions, _models_folder(), progress)
    return replace(compare_models(aligned), origin=origin)


def _conditions(data: Dataset | Mapping[str, Dataset], question: Question) -> Conditions:
    if not isinstance(data, Dataset):
        if question.by:
            raise UserError("--by goes with one data set. Several are compared with each other as they are.")
        return of_datasets(data)
    if not question.by:
        raise UserError(f"Say what to compare with --by: {', '.join(ways_to_divide(data))}.")
    return divide(data, question.by, question.levels, question.windows_ms)


def _origin(data: Dataset | Mapping[str, Dataset]) -> list[str]:
    if isinstance(data, Dataset):
        return describe_data(data)
    return [sentence for name, dataset in data.items() for sentence in (f"{name}:", *describe_data(dataset))]


def _models_folder() -> Path:
    """Outside the library, which would fill up with the models that comparisons make."""
    return data_folder() / "comparisons"
