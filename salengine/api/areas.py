"""Finding and measuring a study's areas of interest."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ..data.areas import AreaRule
from ..errors import UserError
from ..models.catalogue import DEFAULT_MODEL
from ..models.centerbias import CenterBias
from ..progress import Progress
from ..progress_bars import reporting
from .arguments import ModelArgument, load_model
from .filtering import Names, listed
from .scoring import evaluate
from .study_data import StudyData

if TYPE_CHECKING:
    import pandas as pd

    from ..study.attention import MeasuredAreas
    from ..study.found_areas import FoundAreas


def find_areas(study: StudyData, names: Names, *, progress: Progress | bool = True) -> FoundAreas:
    """Have models find areas of interest on all images, and add them to the study's, marked as model-labelled.

    Models miss things and mistake them, so look at the result's `plot()` or `save_sheet(path)`.

    Args:
        names: "face", "eyes", "nose", "mouth", "text", or any English phrase, such as "dog" or "red car". An image
            that has an area of a name already keeps it as it is.
        progress: See `Study`.
    """
    from ..study import found_areas

    with reporting(progress) as progress:
        found = found_areas.find_areas(study.dataset, listed(names), progress)
    earlier = study.work.areas
    study.work = study.work.with_areas({image: (*earlier.get(image, ()), *new) for image, new in found.new.items()})
    return found


def set_area_rule(study: StudyData, *, margin_deg: float | None = None, overlap: str | None = None) -> None:
    """Say which fixations count for an area. What you leave out stays as it is.

    Args:
        margin_deg: How far outside an area a fixation may lie. Where margins meet, the nearer area takes it.
        overlap: Whether a fixation in several areas counts for "all" of them, or only for the "smallest".
    """
    rule = study.work.area_rule
    rule = AreaRule(rule.margin_deg if margin_deg is None else margin_deg, overlap or rule.overlap)
    study.work = replace(study.work, area_rule=rule)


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
            f"{study.dataset.name} has no areas of interest. Draw some, or give --find NAME or --areas FILE."
        )
