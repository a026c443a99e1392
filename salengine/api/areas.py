"""Measuring a study's areas of interest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import UserError
from ..models.catalogue import DEFAULT_MODEL
from ..models.centerbias import CenterBias
from ..progress import Progress
from ..progress_bars import reporting
from .arguments import ModelArgument, load_model
from .scoring import evaluate
from .study_data import StudyData

if TYPE_CHECKING:
    import pandas as pd

    from ..study.attention import MeasuredAreas


def measure_areas(
    study: StudyData,
    model: ModelArgument | None = DEFAULT_MODEL,
    *,
    within_ms: float | None = None,
    centre_bias: str | None = None,
    progress: Progress | bool = True,
) -> MeasuredAreas:
    """For each area of interest: what the viewers did, what a model predicts, and whether and when it will be seen.

    Args:
        model: Anything that `load_model` takes, or None for what was observed alone.
        within_ms: The time for `predicted_seen`. By default it is 3 s for a photograph and 5 s for a page.
        centre_bias: One of a trained model's centre biases, or "none".
        progress: See `Study`.
    """
    from ..study.attention import measure_dataset

    _check_areas(study)
    loaded, readouts = None if model is None else load_model(model), None
    with reporting(progress) as progress:
        if loaded and study.dataset.fixations and (loaded.needs_calibration or isinstance(loaded, CenterBias)):
            # These densities are fitted to the data, so they are taken from the scores.
            [scored] = evaluate(study, model, centre_bias=centre_bias, progress=progress).models.values()
            readouts = scored.readouts
        return measure_dataset(study.dataset, loaded, readouts, centre_bias, within_ms, progress)


def measure_areas_by(study: StudyData, column: str, *, progress: Progress | bool = True) -> pd.DataFrame:
    """What was observed in each area, with a row for each value of a column, such as "subject" or a group."""
    import pandas as pd

    from ..study.attention import measure_by

    _check_areas(study)
    with reporting(progress) as progress:
        return pd.DataFrame(measure_by(study.dataset, column, progress))


def _check_areas(study: StudyData) -> None:
    if not any(study.dataset.areas.get(stimulus.name) for stimulus in study.dataset.stimuli):
        raise UserError(
            f"{study.dataset.name} has no areas of interest. Draw some in the window, or give --areas FILE."
        )
