"""Saving a study, going back to an earlier state of it, and making a copy to share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import UserError
from ..progress import Progress
from ..progress_bars import reporting
from ..study.store import study_folder
from ..study.study import SavedStudy
from .arguments import PathArgument
from .filtering import Names, listed
from .study_data import StudyData

if TYPE_CHECKING:
    from ..study.sharing import SharedCopy


def save(
    study: StudyData, folder: PathArgument | None = None, *, confirmed: bool = False, progress: Progress | bool = True
) -> Path:
    """Save the data, your work on them and the last scores, and return the study's folder. Images stay where they are.

    Args:
        folder: A new or empty folder. Without it, the study is saved where it was opened or last saved.
        confirmed: Save even if that takes fixations out of the saved study. `restore` can bring them back.
        progress: See `Study`.
    """
    _ = study.dataset  # Work that leaves nothing to analyse is refused before anything is written.
    place = None if folder is None else Path(folder).expanduser()
    with reporting(progress) as progress:
        if place and not (study.saved and study_folder(place) == study.saved.folder):
            saved = SavedStudy.create(place, study.work, study.source, study.saved, progress)
            saved.close()
            close(study)
            study.saved = saved
        else:
            saved = _saved(study)
            study.source.removal_confirmed = confirmed
            with saved.writing():
                saved.save(study.work, study.source, progress, restorable=study.work.areas != saved.work.areas)
        if study.last_scores:
            from ..study.scoring import keep_scores  # It needs SciPy, which is loaded by now.

            with saved.writing():
                keep_scores(saved, study.last_scores, progress)
    return _reload(study).folder


def close(study: StudyData) -> None:
    """Let others change a study that was opened with `writing=True`. This does not save it."""
    if study.saved:
        study.saved.close()


def restore(study: StudyData, number: int = 1, *, progress: Progress | bool = True) -> None:
    """Put the saved study back as it was before an import or a change of areas. Unsaved changes are dropped.

    Args:
        number: 1 is the latest of `study.saved.earlier`. The state that you leave becomes the new number 1.
        progress: See `Study`.
    """
    with reporting(progress) as progress, _saved(study).writing() as saved:
        saved.restore(number, progress)
    _reload(study)


def relink(study: StudyData, folder: PathArgument, *, progress: Progress | bool = True) -> None:
    """Look for a saved study's missing images in and below a folder, by their content, and save where they are."""
    with reporting(progress) as progress, _saved(study).writing() as saved:
        saved.relink(Path(folder).expanduser(), progress)
    study.source = saved.imported


def share(
    study: StudyData,
    folder: PathArgument,
    *,
    columns: Names | None = None,
    key: PathArgument | None = None,
    progress: Progress | bool = True,
) -> SharedCopy:
    """Write a copy for others: a study with its images and a table of fixations, in which viewers have new names.

    Excluded data, the names of recordings and of folders, and stored results are not in it.

    Args:
        folder: A new or empty folder.
        columns: The extra columns to include. By default these are `group`, `condition` and those you have taken up.
        key: Where to save a table of the old and new names. Without it, nobody can match them.
        progress: See `Study`.
    """
    from ..study.sharing import export_for_sharing  # It needs pandas.

    with reporting(progress) as progress:
        return export_for_sharing(
            study.source.require_images(),
            study.work,
            Path(folder).expanduser(),
            columns=None if columns is None else listed(columns),
            key=None if key is None else Path(key).expanduser(),
            progress=progress,
        )


def _saved(study: StudyData) -> SavedStudy:
    if study.saved is None:
        raise UserError("This study has not been saved yet. Save it with a new or empty folder's name.")
    return study.saved


def _reload(study: StudyData) -> SavedStudy:
    saved = _saved(study)
    study.source, study.work = saved.imported, saved.work
    return saved
