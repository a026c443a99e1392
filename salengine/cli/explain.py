"""Say why a place in an image is salient, or what changes without a concept, and save overlays."""

from __future__ import annotations

import argparse
from pathlib import Path

import salengine as sal

from ..errors import UserError
from ..files import replacing, write_array
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from .console import note, print_json
from .model_option import add_centre_bias_option
from .options import open_images


def numbers(text: str) -> tuple[float, ...]:
    values = tuple(map(float, text.split(",")))
    if len(values) not in (2, 4):
        raise argparse.ArgumentTypeError(f"{text!r} is neither X,Y nor LEFT,TOP,RIGHT,BOTTOM")
    return values


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="M", help="default: %(default)s")
    add_centre_bias_option(parser)
    parser.add_argument("--at", type=numbers, metavar="X,Y[,X,Y]", help="a point or a box (default: the map's peak)")
    parser.add_argument("--mute", nargs="+", default=[], metavar="NAME", help="explain the map without these")
    parser.add_argument(
        "--bases", nargs="+", default=[], metavar="NAME", help="phrases, categories, cues or bases' numbers, for --out"
    )
    parser.add_argument("--similar", type=Path, metavar="DIR", help="images to search for like places, for --out")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="gets polarity.npy, for --bases activation.npy and muted.npy, and for --similar similar.png",
    )
    parser.add_argument("--json", action="store_true", help="print the reasons as JSON")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    from ..models import maps
    from ..semantics.patches import patch_strip

    if (arguments.bases or arguments.similar) and not arguments.out:
        raise UserError(f"{'--bases' if arguments.bases else '--similar'} needs --out, the folder for the results.")
    explainer = sal.explain(arguments.image, arguments.model, centre_bias=arguments.centre_bias, progress=progress)
    missing = [name for name in (*arguments.bases, *arguments.mute) if not explainer.finds(name, progress)]
    note(*(f"{name!r} was not found in the image." for name in missing))
    why, shape = explainer.why(arguments.at, muted=arguments.mute), explainer.stimulus.shape
    if arguments.out:
        write_array(arguments.out / "polarity.npy", maps.resize(explainer.polarity(), shape))
    if arguments.bases:
        write_array(arguments.out / "activation.npy", maps.resize(explainer.activation(arguments.bases), shape))
        write_array(arguments.out / "muted.npy", maps.log_density(explainer.log_density(arguments.bases), shape))
    if arguments.similar:
        images = open_images([arguments.similar], progress).dataset.stimuli
        with replacing(arguments.out / "similar.png") as temporary:
            patch_strip(explainer.similar_patches(why.reasons[0], images, progress)).save(temporary, "PNG")
    if arguments.json:
        print_json(why.as_json())
    else:
        print(why)
