"""Find where the first model fails: its best and worst images, failures common to all, and lost bits by concept."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..progress import Progress
from .console import note, print_json
from .evaluate import add_scoring_options, score
from .options import positive_int


def configure(parser: argparse.ArgumentParser) -> None:
    add_scoring_options(parser)
    parser.add_argument("--count", type=positive_int, default=8, metavar="N", help="images in each list (default: 8)")
    concepts = parser.add_mutually_exclusive_group()
    concepts.add_argument("--objects", action="store_true", help="detect objects as well as faces and text")
    concepts.add_argument("--regions", type=Path, metavar="PATH", help="take the concepts from these annotations")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    """Bits are lost against the second model, or against the gold standard if there is none."""
    scoreboard = score(arguments, progress)
    analysis = scoreboard.errors(
        *list(scoreboard.models)[:2],
        count=arguments.count,
        regions=arguments.regions,
        objects=arguments.objects,
        progress=progress,
    )
    if not arguments.regions:
        note("The concepts are model-labelled.")
    if arguments.json:
        print_json(analysis.as_json())
    else:
        print(analysis)
