"""Score models against fixations, image by image, and compare them."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..evaluation.metrics import METRICS
from ..models.base import Model
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from .console import note, print_json, print_table
from .model_option import MODEL_HELP, add_centre_bias_option, open_model
from .options import add_data_options, open_data

if TYPE_CHECKING:
    from ..evaluation.scoreboard import Scoreboard


def configure(parser: argparse.ArgumentParser) -> None:
    add_scoring_options(parser)
    parser.add_argument("--per-image", action="store_true", help="list the images, from the highest IG down")
    parser.add_argument("--raw", action="store_true", help="also list every metric of the uncalibrated maps")
    parser.add_argument("--scanpaths", action="store_true", help="also score each fixation given those before it")


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    """What every command that scores models takes."""
    parser.add_argument("data", type=Path, metavar="DATA", help="a data set, or a folder of images with --fixations")
    parser.add_argument(
        "--model", nargs="+", action="extend", metavar="M", help=f"{MODEL_HELP} (default: {DEFAULT_MODEL})"
    )
    parser.add_argument("--split", metavar="NAME", help="score only this split of split.csv")
    add_centre_bias_option(parser)
    parser.add_argument(
        "--calibrate-on", type=Path, metavar="DATA", help="calibrate plain maps on another data set, not by folds"
    )
    parser.add_argument("--json", action="store_true", help="print everything as JSON")
    add_data_options(parser)


def chosen_models(arguments: argparse.Namespace) -> dict[str, Model]:
    return {name: open_model(name) for name in arguments.model or [DEFAULT_MODEL]}


def score(arguments: argparse.Namespace, progress: Progress) -> Scoreboard:
    models = chosen_models(arguments)
    scoreboard = open_data(arguments.data, arguments, progress).evaluate(
        models,
        split=arguments.split,
        centre_bias=arguments.centre_bias,
        calibrate_on=arguments.calibrate_on,
        progress=progress,
    )
    note(*scoreboard.notes())
    return scoreboard


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    scoreboard = score(arguments, progress)
    scanpaths = scoreboard.scanpaths(progress) if arguments.scanpaths else None
    if scanpaths:
        note(*scanpaths.notes())
    if arguments.json:
        print_json(scoreboard.as_json() | ({"scanpaths": scanpaths.as_json()} if scanpaths else {}))
        return
    titles = [metric.title for metric in METRICS]
    for model, result in scoreboard.models.items() if arguments.per_image else ():
        labels = {name: f"{name} (trained on)" if name in result.trained_on else name for name in result.ranking()}
        rows = ([label, *(result.per_image[name][metric.key] for metric in METRICS)] for name, label in labels.items())
        print_table([model, *titles], rows)
        print()
    print(scoreboard)
    if scanpaths:
        print(f"\n{scanpaths}")
    standings = scoreboard.leaderboard.rows
    uncalibrated = [[row.model, *(one and one.mean for one in row.raw.values())] for row in standings if row.raw]
    if arguments.raw and uncalibrated:
        print()
        print_table(["Uncalibrated", *titles], uncalibrated)
