"""Arguments that several commands share."""

from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from ..progress import Progress
from .console import note

if TYPE_CHECKING:
    from ..data.dataset import Dataset


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def positive_float(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return float(text)


def add_data_options(parser: argparse.ArgumentParser) -> None:
    """What goes with a DATA argument."""
    parser.add_argument(
        "--fixations", type=Path, action="append", default=[], metavar="FILE", help="fixations on DATA's images"
    )
    parser.add_argument(
        "--px-per-degree", type=positive_float, metavar="N", help="image pixels in one degree (default: 24 is assumed)"
    )


def open_data(path: Path, arguments: argparse.Namespace, progress: Progress) -> Dataset:
    """Open a DATA argument, and say what was left out."""
    from ..data.opening import open_dataset

    dataset = open_dataset(path, arguments.fixations, px_per_degree=arguments.px_per_degree, progress=progress)
    note(*dataset.notes())
    return dataset
