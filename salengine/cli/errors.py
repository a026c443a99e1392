"""Find where the first model fails: its best and worst images, failures common to all, and lost bits by concept."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from ..progress import Progress
from .console import note, print_json, print_table, span
from .evaluate import add_scoring_options, chosen_models, score
from .options import positive_int

if TYPE_CHECKING:
    from ..evaluation.lost_bits import LostBits, RegionsOf
    from ..evaluation.picks import Outcomes
    from ..evaluation.results import Evaluation


def configure(parser: argparse.ArgumentParser) -> None:
    add_scoring_options(parser)
    parser.add_argument("--count", type=positive_int, default=8, metavar="N", help="images in each list (default: 8)")
    concepts = parser.add_mutually_exclusive_group()
    concepts.add_argument("--objects", action="store_true", help="detect objects as well as faces and text")
    concepts.add_argument("--regions", type=Path, metavar="PATH", help="take the concepts from these annotations")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    """Bits are lost against the second model, or against the gold standard if there is none."""
    from ..evaluation import picks
    from ..evaluation.gains import Densities
    from ..evaluation.leaderboard import GOLD
    from ..evaluation.lost_bits import lost_bits

    models = chosen_models(arguments)
    evaluation, count = score(arguments, progress, models), arguments.count
    a, b, *_ = *models, GOLD
    lists = {"best": picks.best(evaluation, a, count), "worst": picks.worst(evaluation, a, count)}
    if b != GOLD:
        lists["ahead"] = picks.most_different(evaluation, a, b, count)
        lists["behind"] = picks.most_different(evaluation, b, a, count)
    outcomes = picks.outcomes(evaluation, list(models))
    regions = _regions(arguments, evaluation, progress)
    lost = lost_bits(Densities(evaluation, models, progress), a, b, regions, progress)
    if not arguments.regions:
        note("The concepts are model-labelled.")
    if arguments.json:
        bits = {**asdict(lost), "total": lost.total, "conclusion": lost.conclusion()}
        print_json({**lists, "outcomes": asdict(outcomes), "lost_bits": bits})
        return
    for title, names in lists.items():
        print(f"{title.capitalize()}: {', '.join(names)}")
    _print(outcomes, lost, count)


def _regions(arguments: argparse.Namespace, evaluation: Evaluation, progress: Progress) -> RegionsOf:
    from os.path import commonpath

    from ..data.regions import open_regions
    from ..evaluation.lost_bits import detected_regions, given_regions

    if not arguments.regions:
        return detected_regions(("faces", "text", *("objects",) * arguments.objects), progress)
    folder = commonpath([stimulus.path.absolute().parent for stimulus in evaluation.dataset.stimuli])
    return given_regions(open_regions(arguments.regions, folder, progress))


def _print(outcomes: Outcomes, lost: LostBits, count: int) -> None:
    print(f"\n{outcomes.conclusion()}")
    rows = ([one.image, one.nss, one.agreement, one.cause] for one in outcomes.failures[:count])
    print_table(["Failure", "NSS", "Viewers' NSS", "Cause"], rows)
    print(f"\n{lost.conclusion()}")
    print_table(
        ["Concept", "Images", "Fixated", "Predicted", "Bits lost", "95% interval", "At each fixation"],
        (
            [
                one.concept,
                one.images,
                f"{one.fixated:.1%}",
                f"{one.predicted:.1%}",
                one.lost.mean,
                span(one.lost.interval, 3),
                one.per_fixation,
            ]
            for one in lost.losses
        ),
    )
