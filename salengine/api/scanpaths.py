"""Predicting the order and the timing of fixations."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from ..data.dataset import Dataset
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from ..progress_bars import reporting
from ..scanpaths.by_screen import ScreenPredictors
from ..scanpaths.next_fixation import NextFixation
from ..scanpaths.seen_areas import SeenAreas
from ..scanpaths.time_maps import TIME_SPANS_MS, TimeMaps
from ..scanpaths.viewers import VIEWERS, SimulatedViewers, simulate_viewers
from .arguments import AreasArgument, ImageArgument, ModelArgument, as_areas
from .predicting import predict, predict_each
from .saliency_map import SaliencyMap
from .study_data import StudyData

if TYPE_CHECKING:
    import pandas as pd


def next_fixation(
    image: ImageArgument | SaliencyMap,
    fixations: ArrayLike = (),
    model: ModelArgument = DEFAULT_MODEL,
    *,
    centre_bias: str | None = None,
    progress: Progress | bool = True,
) -> NextFixation:
    """Predict where a viewer will look next. The result is a log density, and its `why(x, y)` gives the reasons.

    Args:
        image: Anything that `predict` takes, or a map that it has returned, which then sets the model.
        fixations: The (x, y) of the fixations so far, in image pixels and in their order. The viewer began at the
            image's centre, which the list may begin with or leave out. An empty list asks for the first fixation.
        model: The model of the static map: anything that `load_model` takes.
        centre_bias: One of a trained model's centre biases, or "none".
        progress: False shows nothing, and a `Progress` of your own can cancel the call.
    """
    with reporting(progress) as progress:
        return _predictors(image, model, centre_bias, progress).next_fixation(fixations)


def simulate(
    image: ImageArgument | SaliencyMap,
    model: ModelArgument = DEFAULT_MODEL,
    *,
    viewers: int = VIEWERS,
    within_ms: float | None = None,
    seed: int = 0,
    centre_bias: str | None = None,
    progress: Progress | bool = True,
) -> SimulatedViewers:
    """Simulate people who look freely at an image, or at the first screen of a long page.

    The other arguments are those of `next_fixation`.

    Args:
        viewers: How many.
        within_ms: How long they look. By default it is 3 s for a photograph and 5 s for a page.
        seed: The same seed gives the same viewers.
    """
    with reporting(progress) as progress:
        predictors = _predictors(image, model, centre_bias, progress)
        on_first_screen, _ = predictors.on(predictors.screens[0])
        return simulate_viewers(on_first_screen, predictors.stimulus, viewers, within_ms, seed, progress)


def simulate_each(
    study: StudyData,
    model: ModelArgument = DEFAULT_MODEL,
    *,
    split: str | None = None,
    viewers: int = VIEWERS,
    within_ms: float | None = None,
    seed: int = 0,
    centre_bias: str | None = None,
    progress: Progress | bool = True,
) -> pd.DataFrame:
    """The fixations of simulated viewers on every image, as one table. The arguments are those of `simulate`."""
    import pandas as pd

    with reporting(progress) as progress:
        static_maps = predict_each(study, model, split=split, centre_bias=centre_bias, progress=progress)
        simulated = (
            simulate(static, viewers=viewers, within_ms=within_ms, seed=seed, progress=False) for static in static_maps
        )
        return pd.concat([one.to_frame() for one in simulated], ignore_index=True)


def time_maps(
    image: ImageArgument | SaliencyMap,
    model: ModelArgument = DEFAULT_MODEL,
    *,
    within_ms: float | Iterable[float] = TIME_SPANS_MS,
    centre_bias: str | None = None,
    progress: Progress | bool = True,
) -> TimeMaps:
    """Predict where people look in the first 0.5, 1, 3 and 5 s. The other arguments are those of `next_fixation`.

    Args:
        within_ms: Other time spans, or one.
    """
    spans = list(within_ms) if isinstance(within_ms, Iterable) else [within_ms]
    with reporting(progress) as progress:
        return _predictors(image, model, centre_bias, progress).time_maps(spans, progress)


def predict_seen(
    image: ImageArgument | SaliencyMap,
    areas: AreasArgument,
    model: ModelArgument = DEFAULT_MODEL,
    *,
    within_ms: float | None = None,
    rules_of: Dataset | None = None,
    centre_bias: str | None = None,
    progress: Progress | bool = True,
) -> SeenAreas:
    """Predict how many viewers will look at each area, and how soon. The other arguments are those of `next_fixation`.

    Args:
        areas: Boxes by name, such as `{"button": (left, top, width, height)}` in image pixels, or a study's areas.
        within_ms: The time that viewers have. By default it is 3 s for a photograph and 5 s for a page.
        rules_of: A study's `dataset`, whose margin and rule for overlapping areas are then applied.
    """
    shapes = as_areas(areas)
    with reporting(progress) as progress:
        return _predictors(image, model, centre_bias, progress).seen(shapes, within_ms, rules_of, progress)


def _predictors(
    image: ImageArgument | SaliencyMap, model: ModelArgument, centre_bias: str | None, progress: Progress
) -> ScreenPredictors:
    static = (
        image if isinstance(image, SaliencyMap) else predict(image, model, centre_bias=centre_bias, progress=progress)
    )
    return ScreenPredictors(static.model, static.readout, static.prediction.map, static.image)
