"""The options that choose a model."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..models.base import Model
from ..models.catalogue import DEFAULT_MODEL, load_model
from ..models.from_pysaliency import FromPysaliency
from .options import add_viewport_option

MODEL_HELP = (
    "a name from `salengine models`, a model's folder, a tuning file, maps:DIR, rarity:BACKBONE or "
    "pysaliency:MODULE:NAME"
)
_PYSALIENCY = "pysaliency:"


def add_mapping_options(parser: argparse.ArgumentParser) -> None:
    """What the commands take that write one model's map of each image."""
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="images, folders of images or data sets")
    add_model_options(parser)
    add_viewport_option(parser)
    parser.add_argument("--split", metavar="NAME", help="take only this split of split.csv")
    parser.add_argument("--raw", action="store_true", help="write the uncalibrated maps instead")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="M", help=f"{MODEL_HELP} (default: %(default)s)")
    add_centre_bias_option(parser)


def add_centre_bias_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--centre-bias",
        metavar="NAME",
        help="photograph or page, if the model takes your images for the wrong kind; a training set's name; or none",
    )


def open_model(name: str) -> Model:
    """Only a command line may name code to run, which is why the catalogue knows nothing of this form."""
    if name.startswith(_PYSALIENCY):
        return FromPysaliency.named(name.removeprefix(_PYSALIENCY))
    return load_model(name)
