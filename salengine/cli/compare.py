"""Compare what draws the gaze of groups, conditions, time windows, data sets or models."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..comparison.question import Question, Retraining
from ..data.names import unique_names
from ..errors import UserError
from ..models.catalogue import DEFAULT_MODEL
from ..models.factorized.architecture import ARCHITECTURES
from ..progress import Progress
from ..training.recipe import PRESETS
from ..words import interval_text
from .console import note, print_json, print_table
from .options import add_data_options, open_data

if TYPE_CHECKING:
    from ..comparison.results import Comparison
    from ..data.dataset import Dataset

_SHOWN = 15


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, nargs="*", metavar="DATA", help="one with --by; several are compared")
    parser.add_argument("--model", nargs="+", metavar="M", help="whose bases to use; without DATA, models to compare")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")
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
    group = parser.add_argument_group("conditions")
    group.add_argument("--by", metavar="COLUMN", help="a column of the fixations; or tag, for images' tags; or time")
    group.add_argument("--levels", nargs="+", default=[], metavar="NAME", help="compare only these, in this order")
    group.add_argument(
        "--windows", nargs="+", type=float, default=[], metavar="MS", help="edges of time windows (default: 0 500 3000)"
    )


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..study.comparing.groups import run_comparison, run_model_comparison

    models = arguments.model or [DEFAULT_MODEL]
    if not arguments.data:
        if len(models) < 2:
            raise UserError("Give DATA with --by COLUMN, several DATA, or several aligned models with --model.")
        result = run_model_comparison({model: model for model in models})
    elif len(models) > 1:
        raise UserError("Conditions are compared with one model. To compare models, give no DATA.")
    else:
        retraining = arguments.retrain and Retraining(
            arguments.arch, arguments.preset, arguments.regions, arguments.retrain
        )
        question = Question(arguments.by or "", arguments.levels, arguments.windows, models[0], retraining)
        result = run_comparison(_data(arguments, progress), question, progress)
    note(*result.notes)
    if arguments.json:
        print_json(result.as_json())
    else:
        _print(result)


def _data(arguments: argparse.Namespace, progress: Progress) -> Dataset | dict[str, Dataset]:
    if len(arguments.data) > 1 and arguments.fixations:
        raise UserError("--fixations goes with one DATA. Several are compared with each other as they are.")
    datasets = [open_data(path, arguments, progress).dataset for path in arguments.data]
    if len(datasets) == 1:
        return datasets[0]
    names = [dataset.name for dataset in datasets]
    if len(set(names)) < len(names):
        names = unique_names([path.resolve() for path in arguments.data])
    return dict(zip(names, datasets, strict=True))


def _print(result: Comparison) -> None:
    rows = (
        [c.name, c.fixations, c.images, c.viewers, c.gain, interval_text(c.gain_interval)] for c in result.conditions
    )
    print_table(["Condition", "Fixations", "Images", "Viewers", "Gain", "95% interval"], rows)
    for a, b in result.pairs():
        for shown in (result.between(a, b, categories=True), result.between(a, b)[:_SHOWN]):
            print()
            rows = ([one.concept, one.difference, interval_text(one.interval), one.p_adjusted] for one in shown)
            print_table([f"{a} minus {b}", "Bits", "95% interval", "Adjusted p"], rows)
    if result.prediction:
        print()
        rows = ([name, *row.values()] for name, row in result.prediction.items())
        print_table(["Held-out IG: fitted to / on", *result.prediction], rows)
    print(f"\n{result.verdict()}")
