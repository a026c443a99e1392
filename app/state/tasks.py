"""The session's jobs. Each imports what it needs when it runs, which keeps that off the GUI thread."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING

from salengine.data.dataset import Dataset
from salengine.data.images import Stimulus
from salengine.errors import UserError
from salengine.models import catalogue
from salengine.models.catalogue import FLOOR
from salengine.progress import Progress
from salengine.report.titles import titled_notes
from salengine.study.study import SavedStudy, result_key

from .ranking import Ranking
from .scene import Scene

if TYPE_CHECKING:
    from salengine.evaluation.leaderboard import Leaderboard, PairedTest
    from salengine.evaluation.metrics import Metric
    from salengine.evaluation.results import Evaluation


@dataclass(eq=False)
class Scores:
    ranking: Ranking
    key: str | None
    model_version: str
    kept_in: SavedStudy | None


def score(
    dataset: Dataset, name: str, centre_bias: str | None, study: SavedStudy | None, anew: bool, progress: Progress
) -> Scores:
    """Those that the study has kept, unless they are wanted `anew`."""
    from salengine.evaluation.scoring import evaluate

    model = catalogue.load_model(name)
    key = result_key(dataset, name, model, centre_bias, study)
    kept = study.evaluation(key, dataset) if study and not anew else None
    evaluation = kept or evaluate(dataset, {name: model}, progress=progress, centre_bias=centre_bias)
    return Scores(Ranking(evaluation, name), key, str(model.version), study if kept else None)


def prefetch_maps(stimuli: Sequence[Stimulus], model: str, progress: Progress) -> None:
    """Fill the cache of maps, so that browsing need not wait."""
    from salengine.models.running import predict_all

    for _ in progress.track(predict_all(catalogue.load_model(model), stimuli, progress), "Making maps", len(stimuli)):
        pass


def scene(
    dataset: Dataset,
    stimulus: Stimulus,
    model: str | None,
    evaluation: Evaluation | None,
    centre_bias: str | None,
    progress: Progress,
) -> Scene:
    from .composing import compose

    return compose(dataset, stimulus, model, evaluation, centre_bias, progress)


def bare_scene(dataset: Dataset, stimulus: Stimulus, progress: Progress) -> Scene:
    """The image and its fixations, without a model."""
    return scene(dataset, stimulus, None, None, None, progress)


@dataclass(frozen=True, eq=False)
class Standings:
    board: Leaderboard
    pairs: Mapping[tuple[str, str], PairedTest]
    """In both orders, and with the centre bias among the models."""
    floor: Ranking | None
    metrics: Sequence[Metric]
    notes: Sequence[str]


def score_another(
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
