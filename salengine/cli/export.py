"""Write a model's densities into one file, for pysaliency or the MIT/Tuebingen benchmark."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..progress import Progress
from .model_option import add_mapping_options, open_model
from .options import open_images


def configure(parser: argparse.ArgumentParser) -> None:
    add_mapping_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="ends in .hdf5 or .zip")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    model = open_model(arguments.model)
    open_images(arguments.paths, progress, arguments.viewport).export_maps(
        arguments.out,
        model,
        split=arguments.split,
        centre_bias=arguments.centre_bias,
        raw=arguments.raw,
        progress=progress,
    )
    print(arguments.out)
