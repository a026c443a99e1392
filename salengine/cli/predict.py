"""Predict where people look, and save each image's map."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..progress import Progress
from ..words import some
from .console import note
from .model_option import add_mapping_options, open_model
from .options import open_images


def configure(parser: argparse.ArgumentParser) -> None:
    add_mapping_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets <stem>.npy, a natural-log density")
    parser.add_argument("--overlay", action="store_true", help="also save <stem>.overlay.jpg, the map over the image")
    parser.add_argument(
        "--mute",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="leave out concepts, phrases, categories or cues, or unexplained, meaning or 'centre bias'",
    )


def run(arguments: argparse.Namespace, progress: Progress) -> int:
    model = open_model(arguments.model)
    saved = open_images(arguments.paths, progress, arguments.viewport).save_maps(
        arguments.out,
        model,
        split=arguments.split,
        centre_bias=arguments.centre_bias,
        mute=arguments.mute,
        raw=arguments.raw,
        overlay=arguments.overlay,
        progress=progress,
    )
    for path in saved.files:
        print(path)
    if saved.pages and not arguments.centre_bias:
        others = " The others were taken for photographs." if len(saved.pages) < len(saved.files) else ""
        note(
            f"Taken for web pages: {some(saved.pages, 5)}.{others} "
            "To change that, add --centre-bias photograph or --centre-bias page."
        )
    note(*saved.notes, *saved.problems)
    return 2 if saved.problems else 0
