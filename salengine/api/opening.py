"""Opening images, data sets and saved studies."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..data.import_settings import AUTOMATIC, ImportSettings
from ..data.inputs import Inputs
from ..errors import UserError
from ..progress import Progress
from ..progress_bars import reporting
from ..study.reimport import at_scale, import_again
from ..study.removals import check_nothing_removed
from ..study.store import study_folder
from ..study.study import SavedStudy
from ..study.work import Work
from .arguments import ImageArgument, PathArgument
from .import_options import amended_settings, as_gaze, as_paths
from .study import Study


def open_study(
    source: PathArgument | Iterable[PathArgument] | Mapping[str, ImageArgument],
    fixations: Any = (),
    *,
    px_per_degree: float | None = None,
    settings: ImportSettings | PathArgument | None = None,
    viewport: str | None = None,
    writing: bool = False,
    progress: Progress | bool = True,
    **import_options: Any,
) -> Study:
    """Open images with the gaze recorded on them. Nothing is written until you call `Study.save`.

    Args:
        source: A saved study, a data set, a folder of images, a list of such files and folders, or a mapping from
            names to PIL images or arrays.
        fixations: An eye tracker's export, a table, a folder of them, a pandas DataFrame, or a list of these. They
            take the place of the gaze that lies in `source`.
        px_per_degree: How many image pixels make one degree of visual angle.
        settings: Import settings that were saved before.
        viewport: How long pages are cut into screens, as for `predict`. A saved study has its own.
        writing: Hold a saved study's lock, so that nothing else changes it until `Study.close`.
        progress: False shows nothing, and a `Progress` of your own can cancel the call.
        **import_options: What the files do not say, such as `screen=(1920, 1080)`, `placement="fit"`,
            `columns={"subject": "ID"}` or `joins=["participants.csv"]`. They are the fields of `ImportSettings`.
    """
    paths, gaze = as_paths(source), as_gaze(fixations)
    options = {name: value for name, value in import_options.items() if value is not None}
    with reporting(progress) as progress:
        saved = _saved_study(paths, writing, progress)
        if saved is None:
            inputs = Inputs(paths, gaze, amended_settings(settings or AUTOMATIC, options))
            work = Work(px_per_degree=px_per_degree, viewport=viewport or "auto")
            return Study(inputs.open(px_per_degree, progress), work, inputs)
        try:
            study = _reopened(saved, gaze, px_per_degree, settings, options, progress)
            if viewport:
                study.work = replace(study.work, viewport=viewport)
            return study
        except BaseException:
            saved.close()
            raise


def open_studies(data: Study | PathArgument | Sequence[Study | PathArgument], progress: Progress) -> list[Study]:
    """For a verb that takes one or several, each of which may be open already."""
    several = [data] if isinstance(data, Study | str | PathLike) else data
    return [one if isinstance(one, Study) else open_study(one, progress=progress) for one in several]


def _reopened(
    saved: SavedStudy,
    gaze: tuple[Any, ...],
    px_per_degree: float | None,
    settings: ImportSettings | PathArgument | None,
    options: Mapping[str, Any],
    progress: Progress,
) -> Study:
    held, work = saved.imported, saved.work
    # A viewing distance that is given now counts for more than pixels per degree that were saved.
    if px_per_degree is not None or "distance_cm" in options:
        work = replace(work, px_per_degree=px_per_degree)
    if not (gaze or settings or options):
        return Study(at_scale(held, work.px_per_degree, progress), work, saved=saved)
    settings = amended_settings(settings or held.inputs.settings, options)
    inputs = Inputs(held.inputs.paths, gaze or held.inputs.fixations, settings)
    imported = import_again(held, inputs, work.px_per_degree, progress, reread=bool(gaze))
    if held.altered_tables and not gaze:
        check_nothing_removed(held, imported)
    return Study(imported, work.renamed(held.complete, imported.complete), saved=saved)


def _saved_study(paths: Sequence[Path], writing: bool, progress: Progress) -> SavedStudy | None:
    if not (folder := next(filter(None, map(study_folder, paths)), None)):
        return None
    if len(paths) > 1:
        raise UserError(f"The study {folder} cannot be opened together with other paths.")
    return SavedStudy.open(folder, writing=writing, progress=progress)
