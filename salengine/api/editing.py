"""Changing what a study holds. Each change stays in memory until the study is saved."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..data.cleaning import exclusion_for
from ..data.exclusions import Exclusion
from ..data.filters import spelled_as
from ..data.import_settings import ImportSettings
from ..data.inputs import Inputs
from ..data.sources import canonical
from ..errors import UserError
from ..progress import Progress
from ..progress_bars import reporting
from ..study import reimport, resizing
from ..study.joined_columns import extra_columns
from ..study.removals import check_no_trial_doubled
from .arguments import PathArgument
from .filtering import Names, listed
from .import_options import amended_settings, as_gaze, as_paths
from .study_data import StudyData


def add(
    study: StudyData,
    source: PathArgument | Iterable[PathArgument] = (),
    fixations: Any = (),
    *,
    settings: ImportSettings | PathArgument | None = None,
    confirmed: bool = False,
    progress: Progress | bool = True,
    **import_options: Any,
) -> None:
    """Add images, recordings or joined tables. The study keeps what it holds, even if its files are gone.

    Args:
        source: Images, or folders of them.
        fixations: As for `open_study`.
        settings: As for `open_study`. Other settings than before make it read all of its files again.
        confirmed: Accept further gaze of viewers on images that the study has their gaze on already.
        progress: See `Study`.
        **import_options: As for `open_study`, such as `joins=["participants.csv"]`.
    """
    held, gaze = study.source, as_gaze(fixations)
    paths, named = [*held.inputs.paths, *as_paths(source)], held.inputs.fixations
    if named or not held.complete.fixations:
        named = (*named, *gaze)
    elif all(isinstance(one, Path) and one.is_file() for one in gaze):
        paths += gaze
    else:
        # Named sources take the place of the gaze in folders, so that has to be named too.
        named = (*(report.path for report in held.complete.files if report.kept), *gaze)
    inputs = Inputs(tuple(paths), named, amended_settings(settings or held.inputs.settings, import_options))
    work = replace(study.work, px_per_degree=None) if import_options.get("distance_cm") else study.work
    with reporting(progress) as progress:
        imported = reimport.import_again(held, inputs, work.px_per_degree, progress)
    if gaze and not confirmed:
        check_no_trial_doubled(held.complete, imported.complete)
    study.source, study.work = imported, work.renamed(held.complete, imported.complete)


def import_again(
    study: StudyData, *, without: PathArgument | Iterable[PathArgument] = (), progress: Progress | bool = True
) -> None:
    """Read the study's files as they are now. If they hold less than before, saving needs `confirmed=True`.

    Args:
        without: Files or folders to take out of the study's sources.
        progress: See `Study`.
    """
    held, unwanted = study.source, {canonical(path) for path in as_paths(without)}
    if unknown := unwanted - set(held.inputs.files):
        sources = ", ".join(map(str, held.inputs.files))
        raise UserError(f"{min(unknown)} is not one of the study's sources, which are {sources}.")
    inputs = reimport.without_sources(held.inputs, unwanted)
    with reporting(progress) as progress:
        imported = reimport.import_again(held, inputs, study.work.px_per_degree, progress, reread=True)
    study.source, study.work = imported, study.work.renamed(held.complete, imported.complete)


def set_px_per_degree(study: StudyData, px_per_degree: float, *, progress: Progress | bool = True) -> None:
    """Say how many image pixels make one degree. Fixations that were detected in gaze samples are detected again."""
    work = replace(study.work, px_per_degree=px_per_degree)
    with reporting(progress) as progress:
        study.source, study.work = reimport.at_scale(study.source, px_per_degree, progress), work


def accept_new_sizes(study: StudyData, coordinates: str) -> None:
    """Use again the images that were replaced by files of another size.

    Args:
        coordinates: "scale" moves fixations and areas with the picture. "keep" leaves their numbers as they are.
    """
    study.source, study.work = resizing.accept_new_sizes(study.source, study.work, coordinates)


def exclude(
    study: StudyData, viewer: str | None = None, *, image: str | None = None, trial: str | None = None, reason: str = ""
) -> None:
    """Leave a viewer, an image or a trial out of every analysis. No filter brings it back, and its data stay saved.

    Args:
        viewer: Alone, all of this viewer's gaze.
        image: Alone, this image. With `viewer`, that viewer's trials on it.
        trial: With `viewer`, the trial that has this value in the `trial` column.
        reason: It goes into the methods section of a report.
    """
    work = study.work.exclude(_exclusion(study, viewer, image, trial, reason))
    work.clean(study.imported)
    study.work = work


def readmit(study: StudyData, viewer: str | None = None, *, image: str | None = None, trial: str | None = None) -> None:
    """Undo an exclusion, which is named as it was for `exclude`."""
    as_named = Exclusion(viewer, image, trial)
    known = as_named.target in {one.target for one in study.work.exclusions}
    study.work = study.work.readmit(as_named if known else _exclusion(study, viewer, image, trial, ""))


def keep_columns(study: StudyData, columns: Names) -> None:
    """Have the saved study, and any copy to share, hold these columns of a joined table."""
    known = extra_columns(study.imported.fixations)
    study.work = study.work.take_up(*(spelled_as(name, known, "column") for name in listed(columns)))


def _exclusion(study: StudyData, viewer: object, image: object, trial: object, reason: str) -> Exclusion:
    viewer, image, trial = (None if name is None else str(name) for name in (viewer, image, trial))
    return exclusion_for(study.imported, viewer, image, trial, reason)
