"""Rank's jobs. Each imports what it needs when it runs, which keeps that off the GUI thread."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from salengine.data.dataset import Dataset
from salengine.models import catalogue
from salengine.progress import Progress

if TYPE_CHECKING:
    from salengine.evaluation.lost_bits import LostBits
    from salengine.evaluation.results import Evaluation
    from salengine.evaluation.search import Search
    from salengine.evaluation.verifying import Verification


def verify(evaluation: Evaluation, model: str, progress: Progress) -> Verification:
    from salengine.evaluation import verifying
    from salengine.evaluation.gains import Densities

    return verifying.verify(Densities(evaluation, progress=progress), model, progress=progress)


def lost_bits(evaluation: Evaluation, model: str, reference: str | None, objects: bool, progress: Progress) -> LostBits:
    """Against the gold standard if there is no `reference`."""
    from salengine.evaluation import lost_bits as engine
    from salengine.evaluation.gains import Densities
    from salengine.evaluation.leaderboard import GOLD

    regions = engine.detected_regions(("faces", "text", *("objects",) * objects), progress)
    return engine.lost_bits(Densities(evaluation, progress=progress), model, reference or GOLD, regions, progress)


def tune(dataset: Dataset, model: str, path: Path, progress: Progress) -> Search:
    from salengine.evaluation import search

    found = search.tune(catalogue.load_model(model), [(dataset, search.tuning_images(dataset))], progress=progress)
    found.tuning.save(path)
    return found


def export_maps(dataset: Dataset, name: str, centre_bias: str | None, path: Path, progress: Progress) -> None:
    from salengine.evaluation import submission

    submission.export_maps(catalogue.load_model(name), dataset, dataset.stimuli, path, centre_bias, False, progress)


def export_scores(evaluation: Evaluation, path: Path, progress: Progress) -> None:
    """Everything as JSON, or the leaderboard as CSV."""
    from salengine.evaluation.scoreboard import Scoreboard

    Scoreboard(evaluation).save(path)
