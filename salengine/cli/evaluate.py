"""Score models against fixations, image by image, and compare them."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from .console import note, print_json, print_table, span
from .model_option import MODEL_HELP, add_centre_bias_option, open_model
from .options import add_data_options, open_data, open_images

if TYPE_CHECKING:
    from ..evaluation.leaderboard import Leaderboard, Row
    from ..evaluation.results import Evaluation
    from ..models.base import Model


def configure(parser: argparse.ArgumentParser) -> None:
    add_scoring_options(parser)
    parser.add_argument("--per-image", action="store_true", help="list the images, from the highest IG down")
    parser.add_argument("--raw", action="store_true", help="also list every metric of the uncalibrated maps")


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


def score(arguments: argparse.Namespace, progress: Progress, models: dict[str, Model] | None = None) -> Evaluation:
    from ..evaluation.scoring import evaluate

    models = models or chosen_models(arguments)
    dataset = open_data(arguments.data, arguments, progress)
    other = open_images([arguments.calibrate_on], progress) if arguments.calibrate_on else None
    evaluation = evaluate(
        dataset, models, arguments.split, progress, centre_bias=arguments.centre_bias, calibrate_on=other
    )
    note(*evaluation.notes())
    return evaluation


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..evaluation.leaderboard import leaderboard
    from ..evaluation.summary import as_json

    evaluation = score(arguments, progress)
    board = leaderboard(evaluation)
    note(*filter(None, [board.note]))
    if arguments.json:
        print_json(as_json(evaluation, board))
        return
    if arguments.per_image:
        _print_images(evaluation)
    _print_board(board, arguments.raw)
    if len(evaluation.models) > 1:
        _print_pairs(evaluation, board)


def _print_images(evaluation: Evaluation) -> None:
    from ..evaluation.metrics import METRICS

    for model, result in evaluation.models.items():
        rows = (
            [name + " (trained on)" * (name in result.trained_on), *(result.per_image[name][m.key] for m in METRICS)]
            for name in result.ranking()
        )
        print_table([model, *(metric.title for metric in METRICS)], rows)
        print()


def _print_board(board: Leaderboard, raw: bool) -> None:
    from ..evaluation.metrics import METRICS

    def cells(row: Row) -> list[object]:
        gain, *others = (one and one.mean for one in row.scores.values())
        share = None if row.explained is None else f"{row.explained:z.0%}"
        raw_auc = row.raw and row.raw["auc"]
        return [
            row.model,
            row.images,
            gain,
            span(ig.interval, 3) if (ig := row.scores["ig"]) else None,
            *others,
            raw_auc.mean if raw_auc else None,
            share,
        ]

    first, *titles = (metric.title for metric in METRICS)
    print_table(["Model", "Images", first, "95% interval", *titles, "Raw AUC", "Explained"], map(cells, board.listed()))
    if raw and (plain := [[row.model, *(e and e.mean for e in row.raw.values())] for row in board.rows if row.raw]):
        print()
        print_table(["Uncalibrated", first, *titles], plain)


def _print_pairs(evaluation: Evaluation, board: Leaderboard) -> None:
    from itertools import combinations

    from ..evaluation.leaderboard import compare_models

    rows = [
        [
            f"{one.a} - {one.b}",
            one.images,
            gain.estimate.mean,
            span(gain.estimate.interval, 3),
            one.wins,
            f"{gain.p_adjusted:.2g}",
        ]
        for one in compare_models(evaluation, list(combinations((row.model for row in board.rows), 2)))
        if (gain := one.differences["ig"])
    ]
    print()
    print_table(["Paired", "Images", "IG", "95% interval", "Wins", "p (Holm)"], rows)
