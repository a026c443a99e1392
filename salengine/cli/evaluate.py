"""Score models against fixations, image by image."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from .console import note, print_json, print_table
from .options import add_data_options, open_data

if TYPE_CHECKING:
    from ..evaluation.results import Evaluation


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a data set, or a folder of images with --fixations")
    parser.add_argument(
        "--model", nargs="+", action="extend", metavar="M", help=f"models to score (default: {DEFAULT_MODEL})"
    )
    parser.add_argument("--split", metavar="NAME", help="score only this split of split.csv")
    parser.add_argument(
        "--centre-bias", metavar="NAME", help="a trained model's centre bias: the name of a training set, or none"
    )
    parser.add_argument("--per-image", action="store_true", help="list the images, from the highest IG down")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")
    add_data_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..evaluation.scoring import evaluate
    from ..models.catalogue import load_model

    models = {name: load_model(name) for name in arguments.model or [DEFAULT_MODEL]}
    dataset = open_data(arguments.data, arguments, progress)
    evaluation = evaluate(dataset, models, arguments.split, progress, centre_bias=arguments.centre_bias)
    note(*evaluation.notes())
    if arguments.json:
        print_json(evaluation.as_json())
    else:
        _print(evaluation, arguments.per_image)


def _print(evaluation: Evaluation, per_image: bool) -> None:
    from ..evaluation.metrics import METRICS

    titles = [metric.title for metric in METRICS]
    summary = []
    for model, result in evaluation.models.items():
        share = evaluation.explained(model)
        summary.append(
            [model, len(result.held_out), *result.means().values(), None if share is None else f"{share:.0%}"]
        )
        if per_image:
            rows = (
                [
                    name + " (trained on)" * (name in result.trained_on),
                    *(result.per_image[name][m.key] for m in METRICS),
                ]
                for name in result.ranking()
            )
            print_table([model, *titles], rows)
            print()
    print_table(["Model", "Images", *titles, "Explained"], summary)
