"""Score models, score them again with pysaliency, and show the differences."""

from __future__ import annotations

import argparse
from dataclasses import asdict

from ..progress import Progress
from .console import note, print_json, print_table
from .evaluate import add_scoring_options, chosen_models, score
from .options import positive_int


def configure(parser: argparse.ArgumentParser) -> None:
    add_scoring_options(parser)
    parser.add_argument("--images", type=positive_int, default=20, metavar="N", help="how many (default: %(default)s)")


def run(arguments: argparse.Namespace, progress: Progress) -> int:
    """The exit code is 1 if the two disagree."""
    from ..evaluation.gains import Densities
    from ..evaluation.verifying import verify
    from ..models.from_pysaliency import import_pysaliency

    import_pysaliency()
    models = chosen_models(arguments)
    densities = Densities(score(arguments, progress, models), models, progress)
    results = [verify(densities, model, arguments.images, progress) for model in models]
    if arguments.json:
        print_json({"models": {result.model: asdict(result) for result in results}})
    for result in results:
        if not arguments.json:
            rows = (
                [c.metric, f"{c.ours:.6f}", f"{c.theirs:.6f}", f"{c.largest_difference:.1e}"] for c in result.checks
            )
            print_table([result.model, "Ours", "pysaliency", "Largest difference"], rows)
        note(result.conclusion())
    return int(not all(check.agrees for result in results for check in result.checks))
