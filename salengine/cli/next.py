"""Predict a viewer's next fixation from the fixations so far, and give each cue's part in bits."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..progress import Progress
from .console import print_json
from .model_option import add_model_options, open_model


def point(text: str) -> tuple[float, float]:
    x, y = map(float, text.split(","))
    return x, y


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument(
        "--after", type=point, nargs="+", default=[], metavar="X,Y", help="the fixations so far (default: none)"
    )
    add_model_options(parser)
    parser.add_argument("--at", type=point, metavar="X,Y", help="the place to explain (default: the most likely)")
    parser.add_argument("--out", type=Path, metavar="FILE", help="a .npy file for the natural-log density")
    parser.add_argument("--figure", type=Path, metavar="FILE", help="a .png, .svg or .pdf of the map and its cues")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..api.scanpaths import next_fixation

    model = open_model(arguments.model)
    result = next_fixation(
        arguments.image, arguments.after, model, centre_bias=arguments.centre_bias, progress=progress
    )
    place = arguments.at or result.peak
    bits = result.why(*place)
    if arguments.out:
        result.save(arguments.out)
    if arguments.figure:
        result.plot(arguments.figure)
    if arguments.json:
        print_json({"peak": result.peak, "at": place, "bits": bits, "duration_ms": result.duration_ms})
    else:
        print(result.summary(place))
