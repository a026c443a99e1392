"""Score models, score them again with pysaliency, and show the differences."""

from __future__ import annotations

import argparse
from dataclasses import asdict

from ..models.from_pysaliency import import_pysaliency
from ..progress import Progress
from .console import note, print_json
from .evaluate import add_scoring_options, score
from .options import positive_int


def configure(parser: argparse.ArgumentParser) -> None:
    add_scoring_options(parser)
    parser.add_argument("--images", type=positive_int, default=20, metavar="N", help="how many (default: %(default)s)")


def run(arguments: argparse.Namespace, progress: Progress) -> int:
    """The exit code is 1 if the two disagree."""
    import_pysaliency()
    scoreboard = score(arguments, progress)
    results = [scoreboard.verify(model, arguments.images, progress) for model in scoreboard.models]
    if arguments.json:
        print_json({"models": {result.model: asdict(result) for result in results}})
        note(*(result.conclusion() for result in results))
    else:
        print(*results, sep="\n")
    return int(not all(check.agrees for result in results for check in result.checks))
