"""Checking the quality of a study's gaze, correcting offsets, and measuring areas of interest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..comparison.quality import Quality
from ..data.filters import apply_filter, spelled_as
from ..errors import UserError
from ..models.catalogue import DEFAULT_MODEL
from ..progress import Progress
from ..progress_bars import reporting
from ..study.comparing.conditions import divide
from .arguments import ModelArgument, load_model
from .filtering import Names, listed
from .study_data import StudyData

if TYPE_CHECKING:
    from ..comparison.measures import AreaMeasures


def quality(study: StudyData, model: ModelArgument = DEFAULT_MODEL, *, progress: Progress | bool = True) -> Quality:
    """Check each viewer's and trial's data loss, fixations, agreement with the others and tracker offset.

    It looks at the gaze as it was recorded, so what you have excluded or corrected is listed too, and marked.

    Args:
        model: The saliency model against which offsets are estimated.
        progress: See `Study`.
    """
    from ..comparison.quality_measures import assess_quality

    recorded = apply_filter(study.work.annotate(study.imported), study.work.filter)
    with reporting(progress) as progress:
        result = assess_quality(recorded, load_model(model), progress)
    return replace(result, exclusions=study.work.exclusions, corrections=study.work.offsets)


def correct_offsets(
    study: StudyData, viewers: Names = (), *, checked: Quality | None = None, progress: Progress | bool = True
) -> Quality:
    """Subtract the estimated tracker offsets in every later analysis. The recorded fixations stay as they are.

    Returns the quality, with each viewer's agreement before and after.

    Args:
        viewers: Correct only these. By default, all whose offset could be told.
        checked: A result of `quality` to take the offsets from, in place of estimating them again.
        progress: See `Study`.
    """
    checked = checked or quality(study, progress=progress)
    offsets = checked.offsets()
    chosen = [spelled_as(name, list(checked.viewers["viewer"]), "viewer") for name in listed(viewers)] or list(offsets)
    if not chosen or not set(chosen) <= set(offsets):
        who = next((name for name in chosen if name not in offsets), "any viewer")
        raise UserError(f"The gaze is too scarce or too loose to tell the offset of {who}, so nothing was corrected.")
    study.work = replace(study.work, offsets={**study.work.offsets, **{name: offsets[name] for name in chosen}})
    return replace(checked, corrections=study.work.offsets)


def undo_corrections(study: StudyData, viewers: Names = ()) -> None:
    """Use the gaze of these viewers, or of all, as it was recorded again."""
    offsets = study.work.offsets
    undone = {spelled_as(name, offsets, "corrected viewer") for name in listed(viewers)} or set(offsets)
    study.work = replace(study.work, offsets={name: one for name, one in offsets.items() if name not in undone})


def measure_trials(
    study: StudyData,
    by: str = "",
    *,
    areas: Names = (),
    windows_ms: Sequence[float] = (),
    progress: Progress | bool = True,
) -> AreaMeasures:
    """Measure the areas of interest in every trial: dwell, counts, latency, revisits, transitions and time course.

    Args:
        by: A column, "tag" or "time", whose groups are kept apart in the means and the time course.
        areas: Only these areas. By default, all.
        windows_ms: The edges of the windows, for "time".
        progress: See `Study`.
    """
    from ..comparison.measures import measure_groups

    groups, column = {"all": study.dataset}, ""
    if by:
        conditions = divide(study.dataset, by, edges_ms=windows_ms)
        if conditions.continuous:
            raise UserError(f"{conditions.by} is continuous, so it has no groups. The table of trials lists it anyway.")
        groups, column = dict(conditions.parts), conditions.by
    with reporting(progress) as progress:
        return measure_groups(groups, column, tuple(listed(areas)), progress)
