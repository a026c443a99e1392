"""Say why a place in an image is salient, or what changes without a concept, and save overlays."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path

from ..errors import UserError
from ..files import replacing
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from .console import print_json, print_table
from .model_option import add_centre_bias_option


def numbers(text: str) -> tuple[float, ...]:
    values = tuple(map(float, text.split(",")))
    if len(values) not in (2, 4):
        raise argparse.ArgumentTypeError(f"{text!r} is neither X,Y nor LEFT,TOP,RIGHT,BOTTOM")
    return (values * 2)[:4]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="M", help="default: %(default)s")
    add_centre_bias_option(parser)
    parser.add_argument("--at", type=numbers, metavar="X,Y[,X,Y]", help="a point or a box (default: the map's peak)")
    parser.add_argument(
        "--bases", nargs="+", default=[], metavar="NAME", help="concepts, categories or bases' numbers, for --out"
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="gets polarity.npy, and for --bases activation.npy and muted.npy"
    )
    parser.add_argument("--json", action="store_true", help="print the reasons as JSON")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    import numpy as np

    from ..data.images import Stimulus
    from ..models import maps
    from ..models.catalogue import load_model
    from ..semantics.explaining import explain

    stimulus = Stimulus.open(arguments.image)
    if arguments.bases and not arguments.out:
        raise UserError("--bases needs --out, the folder for their maps.")
    explainer = explain(load_model(arguments.model), stimulus, arguments.centre_bias, progress)
    box = arguments.at or explainer.peak() * 2
    why = explainer.why(box)
    if arguments.out:
        saved = {"polarity": maps.resize(explainer.polarity(), stimulus.shape)}
        if bases := [basis for name in arguments.bases for basis in explainer.bases_named(name)]:
            saved["activation"] = maps.resize(explainer.activation(bases), stimulus.shape)
            saved["muted"] = maps.log_density(explainer.log_density(bases), stimulus.shape)
        for name, values in saved.items():
            with replacing(arguments.out / f"{name}.npy") as temporary, temporary.open("wb") as file:
                np.save(file, values)
    if arguments.json:
        print_json({"box": box, **asdict(why)})
    else:
        place = "At {:.0f}, {:.0f}".format(*box) + " to {2:.0f}, {3:.0f}".format(*box) * (box[:2] != box[2:])
        print_table([place, "Bits"], [*why.parts(), ("Above chance", why.total)])
