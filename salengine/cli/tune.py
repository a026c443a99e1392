"""Search the scales of a model's cues on your data, fit its calibration, and save both as a model."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..api.tuning import tune
from ..progress import Progress
from .console import note
from .options import add_data_options, open_data


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help="data sets; their test splits are left out")
    parser.add_argument("--model", required=True, metavar="M", help="a model with a plain map, such as deeprare-face")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="a .json file; give it to --model later"
    )
    parser.add_argument("--split", nargs="+", default=(), metavar="NAME", help="use only these splits of split.csv")
    how = parser.add_mutually_exclusive_group()
    how.add_argument(
        "--by", choices=("auc", "ig"), default="auc", help="raw AUC, as in the paper, or calibrated information gain"
    )
    how.add_argument("--keep-scales", action="store_true", help="fit only the calibration")
    add_data_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    studies = [open_data(path, arguments, progress) for path in arguments.data]
    by = None if arguments.keep_scales else arguments.by
    print(tune(studies, arguments.model, arguments.out, by=by, splits=arguments.split, progress=progress))
    note(f"Use it with --model {arguments.out}")
