"""Test whether groups, conditions, time windows or data sets differ in where they look; or compare models."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

import salengine as sal

from ..comparison.question import AUTO, DEFAULT_MEASURES, OFFSET_CHOICES, Question, Retraining
from ..data.trial_measures import MEASURES
from ..errors import UserError
from ..models.catalogue import DEFAULT_MODEL
from ..models.factorized.architecture import ARCHITECTURES
from ..progress import Progress
from ..training.recipe import PRESETS
from .console import note, print_csv, print_json
from .options import add_area_options, add_data_options, open_data, prepare_areas


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, nargs="*", metavar="DATA", help="one with --by; several are compared")
    parser.add_argument(
        "--model", nargs="+", metavar="M", help="whose concepts to use; without DATA, models to compare"
    )
    add_area_options(parser)
    parser.add_argument("--split", metavar="NAME", help="compare only on this split of the data set's split.csv")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print everything as JSON")
    output.add_argument("--csv", action="store_true", help="print a row for each test as CSV")
    add_condition_options(parser)
    add_data_options(parser)
    retraining = parser.add_argument_group("training a whole model for each condition, as Chen et al. do")
    retraining.add_argument("--retrain", type=Path, metavar="DIR", help="where the models go")
    retraining.add_argument("--arch", choices=ARCHITECTURES, default="dinov2", help="default: %(default)s")
    retraining.add_argument("--preset", choices=PRESETS, default="quick", help="default: %(default)s")
    retraining.add_argument(
        "--regions", type=Path, action="append", default=[], metavar="PATH", help="default: automatic labels"
    )


def add_condition_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("conditions").add_argument
    add("--by", metavar="COLUMN", help="a column of the fixations; or tag, for images' tags; or time")
    add("--levels", nargs="+", default=[], metavar="NAME", help="compare only these, in this order")
    add("--windows", nargs="+", type=float, default=[], metavar="MS", help="of time: their edges (default: 0 500 3000)")
    add("--crossed-with", default="", metavar="COLUMN", help="a second column, tag or time, as in group by condition")
    add("--continuous", action="store_true", help="fit a slope even if the column has only a few different numbers")
    add = parser.add_argument_group("what to compare (default: all concepts in the images)").add_argument
    add("--area", nargs="*", metavar="NAME", help="these areas of interest; without names, all")
    add(
        "--measure",
        nargs="+",
        choices=MEASURES,
        metavar="KEY",
        help=f"of areas: {', '.join(MEASURES)} (default: the first)",
    )
    add("--concept", nargs="*", metavar="NAME", help="these concepts, such as face or text; without names, all")
    add("--offsets", choices=OFFSET_CHOICES, default=AUTO, help="what to do about trackers' offsets (default: auto)")


def question_of(arguments: argparse.Namespace, study: sal.Study) -> Question:
    """What the options of `add_condition_options` ask of this study."""
    areas = arguments.area or ()
    implied = arguments.measure or ((arguments.areas or arguments.find) and arguments.concept is None)
    if not areas and (arguments.area is not None or implied):
        areas = study.area_names()
    return Question(
        arguments.by or "",
        arguments.levels,
        arguments.windows,
        arguments.crossed_with,
        arguments.continuous,
        areas,
        arguments.measure or DEFAULT_MEASURES,
        arguments.concept or (),
        arguments.offsets,
    )


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    models = arguments.model or [DEFAULT_MODEL]
    if not arguments.data:
        if len(models) < 2:
            raise UserError("Give DATA with --by COLUMN, several DATA, or several aligned models with --model.")
        result = sal.compare_models(models, progress=progress)
    elif len(models) > 1:
        raise UserError("Conditions are compared with one model. To compare models, give no DATA.")
    else:
        result = _compare_gaze(arguments, models[0], progress)
    if not (arguments.json or arguments.csv):
        print(result)
        return
    note(*result.notes)
    if arguments.json:
        print_json(result.as_json())
    else:
        print_csv(result.to_frame())


def _compare_gaze(arguments: argparse.Namespace, model: str, progress: Progress) -> sal.Comparison:
    if len(arguments.data) > 1 and arguments.fixations:
        raise UserError("--fixations goes with one DATA. Several are compared with each other as they are.")
    studies = [open_data(path, arguments, progress) for path in arguments.data]
    if arguments.split:
        studies = [study.filter(tags=arguments.split) for study in studies]
    for study in studies:
        prepare_areas(study, arguments, progress)
    retraining = arguments.retrain and Retraining(
        arguments.arch, arguments.preset, arguments.regions, arguments.retrain
    )
    asked = replace(question_of(arguments, studies[0]), model=model, retraining=retraining)
    if len(studies) > 1:
        return sal.compare_studies(studies, asked, progress=progress)
    return studies[0].compare(asked, progress=progress)
