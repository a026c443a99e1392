"""Simulate viewers, and print their fixations as CSV."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..progress import Progress
from .console import print_csv
from .model_option import add_model_options, open_model
from .options import open_images


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="images, folders of images or data sets")
    parser.add_argument("--split", metavar="NAME", help="take only this split of split.csv")
    add_model_options(parser)
    parser.add_argument("--viewers", type=int, default=15, metavar="N", help="for each image (default: %(default)s)")
    parser.add_argument(
        "--within-ms", type=float, metavar="MS", help="how long they look (default: 3000, and 5000 on a page)"
    )
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same viewers (default: 0)")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    table = open_images(arguments.paths, progress).simulate(
        open_model(arguments.model),
        split=arguments.split,
        viewers=arguments.viewers,
        within_ms=arguments.within_ms,
        seed=arguments.seed,
        centre_bias=arguments.centre_bias,
        progress=progress,
    )
    print_csv(table)
