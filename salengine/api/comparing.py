"""Comparing groups, conditions, studies and models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import fspath
from pathlib import Path
from typing import Any

from ..comparison.comparison import Comparison
from ..comparison.conditions import names_of_areas
from ..comparison.question import AUTO, DEFAULT_MEASURES, Question, Retraining
from ..data.filters import levels as study_columns
from ..data.names import unique_names
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from ..progress_bars import reporting
from .arguments import PathArgument
from .filtering import Names, listed
from .study_data import StudyData


def compare(
    study: StudyData,
    by: str | Question = "",
    *,
    levels: Names = (),
    windows_ms: Sequence[float] = (),
    crossed_with: str = "",
    continuous: bool = False,
    areas: Names | bool = (),
    measures: Names = DEFAULT_MEASURES,
    concepts: Names = (),
    offsets: str = AUTO,
    model: PathArgument = DEFAULT_MODEL,
    retraining: Retraining | None = None,
    progress: Progress | bool = True,
) -> Comparison:
    """Test whether groups or conditions differ in where they look, with viewers and images as random.

    With neither `areas` nor `concepts`, it scans all concepts that are in the images.

    Args:
        by: A column of the fixations, "tag" for the images' tags, or "time". A column of numbers such as age gives a
            slope. A `Question` takes the place of all other arguments.
        levels: The values of `by` to compare, in order.
        windows_ms: The edges of the time windows, such as `[0, 500, 3000]`.
        crossed_with: A second column, "tag" or "time". Both main effects and their interaction are tested.
        continuous: Fit a slope even if `by` has only a few different numbers.
        areas: The areas of interest to compare, or True for all.
        measures: What to measure in the areas, such as "dwell_ms" or "latency_ms".
        concepts: The concepts to compare, such as "face".
        offsets: "auto", "correct" or "keep": whether trackers' offsets are corrected first.
        model: The model against which offsets and noise are estimated. An aligned one brings its own concepts.
        retraining: Train a whole model for each condition, and compare those.
        progress: See `Study`.
    """
    from ..study.comparing.groups import run_comparison

    question = by
    if not isinstance(question, Question):
        question = Question(
            question,
            listed(levels),
            windows_ms,
            crossed_with,
            continuous,
            _chosen_areas([study], areas),
            listed(measures),
            listed(concepts),
            offsets,
            fspath(model),
            retraining,
        )
    with reporting(progress) as progress:
        result = run_comparison(study.dataset, question, progress, study.command_words())
    study.work = study.work.take_up(*(name for name in study_columns(study.dataset) if question.uses(name)))
    return result


def compare_studies(
    studies: Sequence[StudyData] | Mapping[str, StudyData],
    question: Question | None = None,
    *,
    areas: Names | bool = (),
    progress: Progress | bool = True,
    **options: Any,
) -> Comparison:
    """Compare whole studies with each other. Their viewers are taken to be different people.

    Args:
        studies: A list of them, or a mapping from the names to show.
        question: In place of `areas` and the `options`.
        areas: As for `Study.compare`.
        progress: See `Study`.
        **options: `measures`, `concepts`, `offsets`, `model` or `retraining`, as for `Study.compare`.
    """
    from ..study.comparing.groups import run_comparison

    named = dict(studies) if isinstance(studies, Mapping) else dict(zip(_names(studies), studies, strict=True))
    options |= {name: listed(options[name]) for name in ("measures", "concepts") if name in options}
    question = replace(question or Question(areas=_chosen_areas(list(named.values()), areas)), **options)
    # The command line applies its options to every data set, so it can repeat only the plainest case.
    words = [study.command_words() or [] for study in named.values()]
    data_words = [own[0] for own in words] if all(len(own) == 1 for own in words) else None
    with reporting(progress) as progress:
        return run_comparison({name: study.dataset for name, study in named.items()}, question, progress, data_words)


def compare_models(
    models: Sequence[PathArgument] | Mapping[str, PathArgument],
    *,
    align_on: StudyData | None = None,
    regions: Sequence[PathArgument] = (),
    progress: Progress | bool = True,
) -> Comparison:
    """Compare the concepts that aligned models prefer. The result is descriptive, as each is one training run.

    Args:
        models: Their names or folders, or a mapping from the names to show.
        align_on: First align all of them on this study's images, which makes their effects comparable.
        regions: Annotations of those images. Without any, the regions are model-labelled.
        progress: See `Study`.
    """
    from ..study.comparing.groups import run_model_comparison

    pairs = models.items() if isinstance(models, Mapping) else ((fspath(model), model) for model in models)
    named = {title: fspath(model) for title, model in pairs}
    with reporting(progress) as progress:
        return run_model_comparison(named, align_on.dataset if align_on else None, list(map(Path, regions)), progress)


def area_names(study: StudyData) -> list[str]:
    """The names of the areas of interest on the images that were viewed. It is an error if there are none."""
    return names_of_areas([study.dataset])


def _chosen_areas(studies: Sequence[StudyData], areas: Names | bool) -> Sequence[str]:
    if isinstance(areas, bool):
        return names_of_areas([study.dataset for study in studies]) if areas else ()
    return listed(areas)


def _names(studies: Sequence[StudyData]) -> list[str]:
    """Their own, or where those repeat, as much of their paths as tells them apart."""
    names = [study.dataset.name for study in studies]
    if len(set(names)) == len(names):
        return names
    places = [study.saved.folder if study.saved else next(iter(study.inputs.paths), Path()) for study in studies]
    places = [place.resolve() for place in places]
    if len(set(places)) == len(places):
        return unique_names(places)
    return [f"{name} ({number})" for number, name in enumerate(names, 1)]
