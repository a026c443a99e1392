"""Write a model's densities into one file, for pysaliency or the MIT/Tuebingen benchmark."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..errors import UserError
from ..progress import Progress
from .console import note
from .model_option import add_mapping_options, open_model
from .options import open_images


def configure(parser: argparse.ArgumentParser) -> None:
    add_mapping_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="ends in .hdf5 or .zip")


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
