"""Refit a trained model's read-out and centre bias to your data, and say whether that helped."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path

from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from .console import note, print_json
from .options import add_data_options, open_data


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a data set, or a folder of images with --fixations")
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="M", help="a trained model (default: %(default)s)")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new model's folder")
    parser.add_argument("--title", help="the name that the window shows (default: the folder's)")
    parser.add_argument("--json", action="store_true", help="print the held-out scores as JSON")
    add_data_options(parser)


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    study = open_data(arguments.data, arguments, progress)
    result = study.adapt(arguments.out, arguments.model, title=arguments.title, progress=progress)
    note(f"Saved the model in {arguments.out}.")
    if arguments.json:
        print_json(asdict(result))
    else:
        print(result)
