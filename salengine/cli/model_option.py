"""The options that choose a model."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from ..models.catalogue import load_model

if TYPE_CHECKING:
    from ..models.base import Model

MODEL_HELP = (
    "a name from `salengine models`, a model's folder, a tuning file, maps:DIR, rarity:BACKBONE or "
    "pysaliency:MODULE:NAME"
)
_PYSALIENCY = "pysaliency:"


def add_centre_bias_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--centre-bias", metavar="NAME", help="a trained model's centre bias: the name of a training set, or none"
    )


def open_model(name: str) -> Model:
    """Only a command line may name code to run, which is why the catalogue knows nothing of this form."""
    if name.startswith(_PYSALIENCY):
        from ..models.from_pysaliency import FromPysaliency

        return FromPysaliency.named(name.removeprefix(_PYSALIENCY))
    return load_model(name)
