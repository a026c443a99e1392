"""Rank's jobs. Each imports what it needs when it runs, which keeps that off the GUI thread."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING

from salengine.data.dataset import Dataset
from salengine.errors import UserError
from salengine.models import catalogue
from salengine.models.catalogue import FLOOR
from salengine.progress import Progress
from salengine.report.titles import titled_notes
from salengine.study.study import SavedStudy, result_key

from ..state.ranking import Ranking

if TYPE_CHECKING:
    from salengine.evaluation.leaderboard import Leaderboard, PairedTest
    from salengine.evaluation.lost_bits import LostBits
    from salengine.evaluation.metrics import Metric
    from salengine.evaluation.results import Evaluation
    from salengine.evaluation.search import Search
    from salengine.evaluation.verifying import Verification


@dataclass(frozen=True, eq=False)
class Standings:
    board: Leaderboard
    pairs: Mapping[tuple[str, str], PairedTest]
    """In both orders, and with the centre bias among the models."""
    floor: Ranking | None
    metrics: Sequence[Metric]
    notes: Sequence[str]


def score(
    base: Evaluation,
    name: str,
    centre_bias: str | None,
    calibrate_on: Path | None,
    study: SavedStudy | None,
    progress: Progress,
) -> Ranking:
    """An open study keeps the scores, and gives them back the next time."""
    from salengine.data.opening import open_dataset
    from salengine.evaluation.scoring import evaluate

    dataset, model = base.dataset, catalogue.load_model(name)
    other = open_dataset(calibrate_on, progress=progress) if calibrate_on and model.needs_calibration else None
    key = result_key(dataset, name, model, centre_bias, study) if study and not other else None
    evaluation = study.evaluation(key, dataset) if study and key else None
    if evaluation is None:
        evaluation = evaluate(
            dataset, {name: model}, None, progress, centre_bias=centre_bias, calibrate_on=other, earlier=base
        )
        if study and key:
            with suppress(UserError, OSError):  # A study that cannot be written to costs only time.
                study.keep(key, evaluation, str(model.version), progress)
    return Ranking(evaluation, name)


def standings(evaluation: Evaluation, floor: Ranking | None, progress: Progress) -> Standings:
    from salengine.evaluation.metrics import METRICS
    from salengine.evaluation.scoreboard import Scoreboard

    scoreboard = Scoreboard(evaluation)
    board = scoreboard.leaderboard
    progress.check()
    names = dict.fromkeys([*evaluation.models, *([FLOOR] if evaluation.floor else [])])
    pairs = {(a, b): scoreboard.test(a, b) for a, b in permutations(names, 2)}
    floor = floor or (Ranking(evaluation, FLOOR) if evaluation.floor else None)
    return Standings(board, pairs, floor, METRICS, [*filter(None, [board.note]), *titled_notes(evaluation)])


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
