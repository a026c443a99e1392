"""Opening images, data sets and saved studies."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..data.import_settings import ImportSettings
from ..data.inputs import Inputs
from ..data.memory_images import lasting_folder
from ..errors import UserError
from ..progress import Progress
from ..progress_bars import reporting
from ..study.store import study_folder
from ..study.study import SavedStudy
from ..study.work import Work
from .arguments import ImageArgument, PathArgument
from .study import Study


def open_study(
    source: PathArgument | Iterable[PathArgument] | Mapping[str, ImageArgument],
    fixations: Any = (),
    *,
    px_per_degree: float | None = None,
    settings: ImportSettings | PathArgument | None = None,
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
        writing: Hold a saved study's lock, so that nothing else changes it until `Study.close`.
        progress: False shows nothing, and a `Progress` of your own can cancel the call.
        **import_options: What the files do not say, such as `screen=(1920, 1080)`, `placement="fit"`,
            `columns={"subject": "ID"}` or `joins=["participants.csv"]`. They are the fields of `ImportSettings`.
    """
    paths, gaze = _paths(source), _gaze(fixations)
    options = {name: value for name, value in import_options.items() if value is not None}
    with reporting(progress) as progress:
        saved = _saved_study(paths, writing, progress)
        work, inputs = (saved.work, saved.imported.inputs) if saved else (Work(), Inputs(paths))
        # A viewing distance that is given now counts for more than pixels per degree that were saved.
        earlier_scale = None if "distance_cm" in options else work.px_per_degree
        work = replace(work, px_per_degree=earlier_scale if px_per_degree is None else px_per_degree)
        if saved and not (gaze or settings or options):
            return Study(saved.imported.usable, work, inputs, saved)
        inputs = Inputs(inputs.paths, gaze or inputs.fixations, amended_settings(settings or inputs.settings, options))
        if saved and not gaze:
            imported = inputs.open_again(saved.imported.complete, work.px_per_degree, progress)
        else:
            imported = inputs.open(work.px_per_degree, progress)
    return Study(imported, work.renamed(saved.imported.complete, imported) if saved else work, inputs, saved)


def open_studies(data: Study | PathArgument | Sequence[Study | PathArgument], progress: Progress) -> list[Study]:
    """For a verb that takes one or several, each of which may be open already."""
    several = [data] if isinstance(data, Study | str | PathLike) else data
    return [one if isinstance(one, Study) else open_study(one, progress=progress) for one in several]


def amended_settings(settings: ImportSettings | PathArgument, options: Mapping[str, Any]) -> ImportSettings:
    """Columns and joined tables are added to those of `settings`. Any other option takes its field's place."""
    settings = settings if isinstance(settings, ImportSettings) else ImportSettings.load(Path(settings))
    known = [field.name for field in fields(settings)]
    if unknown := options.keys() - set(known):
        raise UserError(f"There is no import option named {min(unknown)!r}; use any of {', '.join(known)}.")
    joins = (str(path.resolve()) for path in _paths(options.get("joins", ())))
    added = {
        "columns": {**settings.columns, **dict(options.get("columns", ()))},
        "joins": tuple(dict.fromkeys([*settings.joins, *joins])),
    }
    given = {name: tuple(value) if isinstance(value, list) else value for name, value in options.items()}
    return replace(settings, **(given | added))


def _paths(source: PathArgument | Iterable[PathArgument] | Mapping[str, Any]) -> tuple[Path, ...]:
    if isinstance(source, Mapping):
        return (lasting_folder(source),)
    return tuple(Path(one).expanduser() for one in ([source] if isinstance(source, str | PathLike) else source))


def _gaze(fixations: Any) -> tuple[Any, ...]:
    several = fixations if isinstance(fixations, list | tuple) else [] if fixations is None else [fixations]
    return tuple(Path(one).expanduser() if isinstance(one, str | PathLike) else one for one in several)


def _saved_study(paths: Sequence[Path], writing: bool, progress: Progress) -> SavedStudy | None:
    if not (folder := next(filter(None, map(study_folder, paths)), None)):
        return None
    if len(paths) > 1:
        raise UserError(f"The study {folder} cannot be opened together with other paths.")
    return SavedStudy.open(folder, writing=writing, progress=progress)
