"""Predict where people look in the first 0.5, 1, 3 and 5 seconds."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..progress import Progress
from .console import note
from .model_option import add_model_options, open_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument("--within-ms", type=float, nargs="+", metavar="MS", help="other time spans")
    add_model_options(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="gets <stem>.<MS>ms.npy, a natural-log density each")
    parser.add_argument("--figure", type=Path, metavar="FILE", help="a .png, .svg or .pdf of the maps side by side")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..api.scanpaths import TIME_SPANS_MS, time_maps

    result = time_maps(
        arguments.image,
        open_model(arguments.model),
        within_ms=arguments.within_ms or TIME_SPANS_MS,
        centre_bias=arguments.centre_bias,
        progress=progress,
    )
    if arguments.out:
        note(*(f"Saved {path}." for path in result.save(arguments.out)))
    if arguments.figure:
        result.plot(arguments.figure)
    print(result)
