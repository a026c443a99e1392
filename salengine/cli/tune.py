"""Search the scales of a model's cues on your data, fit its calibration, and save both as a model."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..errors import UserError
from ..files import check_outputs
from ..progress import Progress
from .console import note, print_table
from .options import add_data_options, open_data

_LISTED = 12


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
    from ..evaluation.search import CRITERIA, tune, tuning_images
    from ..models.catalogue import load_model

    if arguments.out.suffix.lower() != ".json":
        raise UserError(f"--out is {arguments.out}, but a tuning file's name must end in .json.")
    model = load_model(arguments.model)
    datasets = [open_data(path, arguments, progress) for path in arguments.data]
    check_outputs([arguments.out])
    data = [(dataset, tuning_images(dataset, arguments.split)) for dataset in datasets]
    search = tune(model, data, None if arguments.keep_scales else arguments.by, progress)
    search.tuning.save(arguments.out)
    if search.tried:
        rows = (
            [f"{score:.4f}", *(f"{scale:g}" for scale in scales.values())] for scales, score in search.tried[:_LISTED]
        )
        print_table([CRITERIA[arguments.by], *search.tuning.scales], rows)
    note(f"Tuned on {search.images:,} images. Use it with --model {arguments.out}")
