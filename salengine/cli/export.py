"""Write a model's densities into one file, for pysaliency or the MIT/Tuebingen benchmark."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..errors import UserError
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from .console import note
from .model_option import MODEL_HELP, add_centre_bias_option, open_model
from .options import open_images


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="images, folders of images or data sets")
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="M", help=f"{MODEL_HELP} (default: %(default)s)")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="ends in .hdf5 or .zip")
    parser.add_argument("--split", metavar="NAME", help="export only this split of split.csv")
    add_centre_bias_option(parser)
    parser.add_argument("--raw", action="store_true", help="write the uncalibrated maps instead")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..evaluation.submission import export_maps

    model = open_model(arguments.model)
    dataset = open_images(arguments.paths, progress)
    if dataset.problems:
        raise UserError(f"Nothing was written, since a submission needs every image. {dataset.problems[0]}")
    stimuli = dataset.in_split(arguments.split) if arguments.split else dataset.stimuli
    readout = None if arguments.raw else model.readout(dataset, arguments.centre_bias)
    export_maps(model, readout, stimuli, arguments.out, progress)
    note(f"{len(stimuli):,} {'raw maps' if arguments.raw else f'log densities, calibrated by {readout}'}.")
    print(arguments.out)
