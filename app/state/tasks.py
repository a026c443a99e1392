"""The session's jobs. They import the engine's heavy libraries when they run, so that the window can come first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import salengine as sal
from salengine.data.areas import Area
from salengine.data.dataset import Dataset
from salengine.data.images import Stimulus
from salengine.errors import UserError
from salengine.models import catalogue
from salengine.progress import Progress

from .ranking import Ranking
from .scene import Scene

if TYPE_CHECKING:
    from salengine.evaluation.results import Evaluation
    from salengine.scanpaths.seen import Seen


def score(
    study: sal.Study,
    model: str,
    progress: Progress,
    *,
    centre_bias: str | None,
    calibrate_on: Path | None = None,
    anew: bool = False,
) -> Ranking:
    scoreboard = study.evaluate(model, centre_bias=centre_bias, calibrate_on=calibrate_on, anew=anew, progress=progress)
    if anew and study.saved:
        from salengine.study.scoring import keep_scores

        # Autosave adds scores that the study lacks, but leaves those that it has. It also reports a failure to write.
        with suppress(UserError):
            keep_scores(study.saved, scoreboard.evaluation, progress, anew=True)
    return Ranking(scoreboard.evaluation, model)


def prefetch_maps(stimuli: Sequence[Stimulus], model: str, progress: Progress) -> None:
    """Fill the cache of maps, so that browsing need not wait."""
    from salengine.models.running import predict_all

    for _ in progress.track(predict_all(catalogue.load_model(model), stimuli, progress), "Making maps", len(stimuli)):
        pass


def predict_seen(
    static_map: sal.SaliencyMap, dataset: Dataset, within_ms: float | None, progress: Progress
) -> Mapping[str, Seen]:
    areas = dataset.areas[static_map.image.name]
    return sal.predict_seen(static_map, areas, within_ms=within_ms, rules_of=dataset, progress=progress).areas


def carry_areas(areas: Sequence[Area], source: Stimulus, target: Stimulus, progress: Progress) -> list[Area]:
    from salengine.data.area_carrying import carry_area

    return [carry_area(area, source, target)[0] for area in areas]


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
