"""Opening what the user drops or chooses: images, fixation files, data sets and studies."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from salengine.data.dataset import Dataset
from salengine.data.filters import EVERYTHING
from salengine.data.inputs import Inputs
from salengine.data.samples import sample_folder
from salengine.data.sources import canonical
from salengine.errors import UserError
from salengine.progress import Progress
from salengine.study.store import NotWritable, study_folder
from salengine.study.study import SavedStudy
from salengine.study.work import Work

from .autosave import Autosave
from .jobs import Job, Jobs, Lane
from .messages import Messages
from .open_data import OpenData, filtered_dataset
from .signal import Signal


@dataclass(frozen=True, eq=False)
class _OpenedStudy:
    study: SavedStudy
    work: Work
    shown: Dataset | None
    """None if no image can be found."""
    remark: str


class Opener:
    def __init__(self, jobs: Jobs, messages: Messages, data: OpenData, autosave: Autosave):
        self.import_failed = Signal[Inputs]()
        """These could not be imported, but might be with other settings."""
        self.study_opening = Signal[Mapping[str, Any]]()
        self.study_opened = Signal[Mapping[str, Any]]()
        """Before and after a study's data set is shown, with the view that the study has saved."""
        self._jobs, self._messages, self._data, self._autosave = jobs, messages, data, autosave
        self._queue: deque[tuple[tuple[Path, ...], bool]] = deque()
        self._opening: Job | None = None
        self._awaiting_images: tuple[Path, ...] = ()
        self._samples: Path | None = None

    def add(self, paths: Sequence[Path], *, alone: bool = False) -> None:
        """Open paths together with those opened so far, or `alone`. If that fails, what was open stays."""
        if paths:
            self._queue.append((tuple(path.absolute() for path in paths), alone))
            self._open_next()

    def open_samples(self) -> None:
        def written(folder: Path) -> None:
            self._samples = folder.absolute()
            self.add([folder], alone=True)

        title = "Preparing the samples"
        self._jobs.submit(
            lambda _: sample_folder(), written, title=title, lane=Lane.FILES, key="samples", disposable=True
        )

    def start_with(self, inputs: Inputs, imported: Dataset | None) -> None:
        """Leave the present study and all edits, and show a data set that is already imported."""
        if self._autosave.close():
            self._data.load(inputs, imported, Work(), imported)

    def close_all(self) -> None:
        self._queue.clear()
        self._awaiting_images = ()
        self._jobs.cancel("open")
        self.start_with(Inputs(), None)

    def remove_image(self, path: Path) -> None:
        """Take out an image that was added by itself. Its areas and tags stay, in case it comes back."""
        data = self._data
        if not data.imported or len(data.imported.stimuli) < 2:
            self.close_all()
            return
        inputs = replace(data.inputs, paths=tuple(one for one in data.inputs.paths if canonical(one) != path))
        held = data.imported if self._autosave.folder else None
        work = partial(_import, inputs, data.work.px_per_degree, held)
        done = partial(data.extend, inputs)
        self._jobs.submit(work, done, title=f"Removing {path.name}", lane=Lane.FILES, key="open", disposable=True)

    def relink(self, folder: Path) -> None:
        """Look for the study's missing images in a folder."""
        if study := self._autosave.study:
            work, title = partial(study.relink, folder), f"Looking for images in {folder.name}"
            self._jobs.submit(
                work,
                lambda _: self._open_study(study.folder),
                title=title,
                lane=Lane.STUDY,
                key="relink",
                disposable=True,
            )

    def _open_next(self, _previous: Job | None = None) -> None:
        """Drops open one after another, since each builds on those that succeeded."""
        if (self._opening and self._opening.active) or not self._queue:
            return
        paths, alone = self._queue.popleft()
        if folder := next(filter(None, map(study_folder, paths)), None):
            if others := tuple(path for path in paths if not study_folder(path)):
                self._queue.appendleft((others, False))
            self._opening = self._open_study(folder, self._open_next)
        else:
            self._opening = self._open_files(paths, alone)

    def _open_files(self, new: tuple[Path, ...], alone: bool) -> Job:
        data, in_study = self._data, self._autosave.folder is not None
        only_samples = data.inputs.paths == (self._samples,) and not in_study
        alone = alone or (only_samples and any(path.is_dir() for path in new))
        base = Inputs() if alone else data.inputs
        earlier = (path for path in (*base.paths, *self._awaiting_images) if in_study or path.exists())
        inputs = replace(base, paths=(*(path for path in earlier if path not in new), *new))
        held = data.imported if in_study and not alone else None
        self._awaiting_images = ()

        def imported(dataset: Dataset | None) -> None:
            if not dataset:
                self._awaiting_images = inputs.paths
                self._messages.inform(f"Now add the images that the fixations in {new[0].name} lie on.")
            elif alone:
                self.start_with(inputs, dataset)
            else:
                data.extend(inputs, dataset)

        def ended(job: Job) -> None:
            new_tables = set(filter(Inputs.is_table, inputs.paths)) - set(base.paths)
            sources = (*base.files, *(report.path for report in held.files)) if held else ()
            source_gone = not all(path.exists() for path in sources)
            if job.error and not (alone and data.imported) and (new_tables or source_gone):
                self.import_failed.emit(inputs)
            self._open_next()

        title = f"Opening {new[0].name}" + (f" and {len(new) - 1:,} more" if len(new) > 1 else "")
        work = partial(_import, inputs, None if alone else data.work.px_per_degree, held)
        return self._jobs.submit(work, imported, title=title, lane=Lane.FILES, key="open", disposable=True, ended=ended)

    def _open_study(self, folder: Path, ended: Callable[[Job], object] | None = None) -> Job:
        """The study that is open already is read again, which notices what has happened to its files."""
        if folder == self._autosave.folder:
            self.start_with(Inputs(), None)
        work, title = partial(_read_study, folder), f"Opening the study {folder.name}"
        return self._jobs.submit(
            work, self._show_study, title=title, lane=Lane.FILES, key="open", disposable=True, ended=ended
        )

    def _show_study(self, opened: _OpenedStudy) -> None:
        study = opened.study
        if not self._autosave.close():
            study.close()
            return
        self._autosave.attach(study)
        self.study_opening.emit(study.work.view)
        self._data.load(study.imported.inputs, study.imported.usable, opened.work, opened.shown)
        self.study_opened.emit(opened.work.view)
        if opened.remark:
            self._messages.inform(opened.remark)


def _import(inputs: Inputs, px_per_degree: float | None, held: Dataset | None, progress: Progress) -> Dataset | None:
    """None for fixation files that have no images yet. `held` is what a study has, which may be its only copy."""
    if all(path.is_file() and Inputs.is_table(path) for path in inputs.paths):
        return None
    return inputs.open_again(held, px_per_degree, progress) if held else inputs.open(px_per_degree, progress)


def _read_study(folder: Path, progress: Progress) -> _OpenedStudy:
    remarks = []
    try:
        study = SavedStudy.open(folder, writing=True, progress=progress)
    except NotWritable as error:
        study = SavedStudy.open(folder, progress=progress)
        remarks.append(f"{error} It is open for reading only; areas and tags that you change go to a copy.")
    work, usable = study.work, study.imported.usable
    if not usable.stimuli:
        return _OpenedStudy(study, work, None, " ".join(remarks))
    try:
        shown = filtered_dataset(usable, work, progress)
    except UserError as error:
        work = replace(work, filter=EVERYTHING)
        shown = filtered_dataset(usable, work, progress)
        remarks.append(f"{error} The filter was cleared.")
    return _OpenedStudy(study, work, shown, " ".join(remarks))
