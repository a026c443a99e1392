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
from salengine.study import recent, reimport
from salengine.study.imported import Imported
from salengine.study.removals import TrialsDoubled, WouldShrink, check_no_trial_doubled, check_nothing_removed
from salengine.study.resizing import accept_new_sizes
from salengine.study.state import EarlierState
from salengine.study.store import NotWritable, study_folder
from salengine.study.study import SavedStudy
from salengine.study.work import Work

from .autosave import Autosave
from .jobs import Job, Jobs, Lane
from .messages import Messages, Remedy
from .open_data import OpenData, filtered_dataset
from .signal import Signal

Importer = Callable[[Progress], Imported | None]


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
        data.replaced.connect(self._offer_earlier_work)

    def add(self, paths: Sequence[Path], *, alone: bool = False) -> None:
        """Open paths together with those opened so far, or `alone`. If that fails, what was open stays."""
        if paths:
            self._queue.append((tuple(path.absolute() for path in paths), alone))
            self._open_next()

    def open_samples(self) -> None:
        def written(folder: Path) -> None:
            self._samples = canonical(folder)
            self.add([folder], alone=True)

        title = "Preparing the samples"
        self._jobs.submit(
            lambda _: sample_folder(), written, title=title, lane=Lane.FILES, key="samples", disposable=True
        )

    def start_with(self, inputs: Inputs, imported: Dataset | None) -> None:
        """Leave the present study and all edits, and show a data set that is already imported."""
        if self._autosave.close():
            self._data.load(Imported.of(inputs, imported) if imported else None, Work(), imported)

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
        inputs = reimport.without_sources(data.inputs, {path})
        self._change_import(self._importer(inputs, data.work.px_per_degree), f"Removing {path.name}")

    def import_previewed(self, inputs: Inputs, previewed: Dataset, px_per_degree: float | None) -> None:
        """Go on with what the import dialog shows. If nothing was changed there, a study reads its files again."""
        data = self._data
        if self._autosave.study:
            importer = self._importer(inputs, px_per_degree, reread=inputs == data.inputs)
            self._change_import(importer, "Importing", px_per_degree=px_per_degree)
        else:
            data.extend(Imported.of(inputs, previewed), replace(data.work, px_per_degree=px_per_degree))

    def set_px_per_degree(self, value: float | None) -> None:
        """Fixations that were detected in gaze samples are detected again."""
        source = self._data.source
        if source and Work(px_per_degree=value).needs_detection(source.complete):
            self._change_import(partial(reimport.at_scale, source, value), "Detecting fixations", px_per_degree=value)
        else:
            self._data.set_px_per_degree(value)

    def accept_new_sizes(self, coordinates: str) -> None:
        """Use the resized images again, and "scale" or "keep" the coordinates on them."""
        assert self._data.source
        try:
            self._take(*accept_new_sizes(self._data.source, self._data.work, coordinates))
        except UserError as error:
            self._messages.fail(error)

    def restore(self, state: EarlierState) -> None:
        if folder := self._autosave.folder:
            self._open_study(folder, restore=state)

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
            self._opening = self._open_files(tuple(map(canonical, paths)), alone)

    def _open_files(self, new: tuple[Path, ...], alone: bool) -> Job:
        data, in_study = self._data, self._autosave.folder is not None
        only_samples = data.inputs.paths == (self._samples,) and not in_study
        alone = alone or (only_samples and any(path.is_dir() for path in new))
        base = Inputs() if alone else data.inputs
        earlier = (path for path in (*base.paths, *self._awaiting_images) if in_study or path.exists())
        inputs = replace(base, paths=(*(path for path in earlier if path not in new), *new))
        self._awaiting_images = ()
        importer = partial(_first_import, inputs, None) if alone else self._importer(inputs, data.work.px_per_degree)

        def imported(source: Imported | None) -> None:
            if not source:
                self._awaiting_images = inputs.paths
                self._messages.inform(f"Now add the images that the fixations in {new[0].name} lie on.")
            elif alone:
                self.start_with(inputs, source.complete)
            elif any(map(Inputs.is_table, set(new) - set(base.paths))):
                self._take_recordings(source)
            else:
                self._take(source, data.work)

        def ended(job: Job) -> None:
            new_tables = set(filter(Inputs.is_table, inputs.paths)) - set(base.paths)
            if job.error and not (alone and data.imported) and new_tables:
                self.import_failed.emit(inputs)
            self._open_next()

        title = f"Opening {new[0].name}" + (f" and {len(new) - 1:,} more" if len(new) > 1 else "")
        return self._jobs.submit(
            importer, imported, title=title, lane=Lane.FILES, key="open", disposable=True, ended=ended
        )

    def _importer(self, inputs: Inputs, px_per_degree: float | None, *, reread: bool = False) -> Importer:
        """A study may hold the only copy of its fixations, so it builds on what it has."""
        if self._autosave.study and (held := self._data.source):
            return partial(reimport.import_again, held, inputs, px_per_degree, reread=reread)
        return partial(_first_import, inputs, px_per_degree)

    def _change_import(self, importer: Importer, title: str, **work_changes: Any) -> None:
        def imported(source: Imported | None) -> None:
            if source:
                self._take(source, replace(self._data.work, **work_changes))

        self._jobs.submit(importer, imported, title=title, lane=Lane.FILES, key="open", disposable=True)

    def _take_recordings(self, source: Imported) -> None:
        held = self._data.source

        def keep_both() -> None:
            if self._data.source is held:
                self._take(source, self._data.work)

        try:
            if held:
                check_no_trial_doubled(held.complete, source.complete)
        except TrialsDoubled as error:
            advice = "If the new file replaces an earlier one, exchange them under File ▸ Import fixations."
            self._messages.warn(f"{error.cause} {advice}", Remedy("Add it as further trials", keep_both))
        else:
            keep_both()

    def _take(self, source: Imported, work: Work) -> None:
        """Go on with another import. If a study would shrink by it, the user is asked first."""
        data, held, work_before = self._data, self._data.source, self._data.work

        def go_ahead() -> None:
            if data.source is held:
                source.removal_confirmed = True
                # The user may have drawn or filtered while the question was open.
                latest = replace(data.work, px_per_degree=work.px_per_degree)
                data.extend(source, work if data.work == work_before else latest)

        try:
            if held and self._autosave.study:
                check_nothing_removed(held, source)
        except WouldShrink as error:
            question = f"{error.loss} Nothing has been changed yet. File ▸ Restore an earlier state can undo it."
            self._messages.warn(question, Remedy("Remove them", go_ahead))
        else:
            go_ahead()

    def _offer_earlier_work(self) -> None:
        """Whoever opens images again most likely wants the areas and exclusions that they made for them."""
        source = self._data.source
        if not source or self._autosave.study:
            return

        def offer(folder: Path | None) -> None:
            if folder and self._data.source is source and not self._autosave.study:
                text = f"You have worked on these images before, in the study {folder.name}."
                self._messages.inform(text, Remedy("Open that study", partial(self.add, [folder], alone=True)))

        images = [stimulus.path for stimulus in source.complete.stimuli]
        self._jobs.submit(lambda _: recent.latest_study_of(images), offer, lane=Lane.FILES, key="earlier work")

    def _open_study(
        self, folder: Path, ended: Callable[[Job], object] | None = None, restore: EarlierState | None = None
    ) -> Job:
        """The study that is open already is read again, which notices what has happened to its files."""
        if folder == self._autosave.folder:
            self.start_with(Inputs(), None)
        work, title = partial(_read_study, folder, restore), f"Opening the study {folder.name}"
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
        self._data.load(study.imported, opened.work, opened.shown)
        self.study_opened.emit(opened.work.view)
        if opened.remark:
            self._messages.inform(opened.remark)


def _first_import(inputs: Inputs, px_per_degree: float | None, progress: Progress) -> Imported | None:
    """None for fixation files that have no images yet."""
    if all(path.is_file() and Inputs.is_table(path) for path in inputs.paths):
        return None
    return Imported.of(inputs, inputs.open(px_per_degree, progress))


def _read_study(folder: Path, restore: EarlierState | None, progress: Progress) -> _OpenedStudy:
    remarks = []
    try:
        study = SavedStudy.open(folder, writing=True, progress=progress)
    except NotWritable as error:
        study = SavedStudy.open(folder, progress=progress)
        remarks.append(f"{error} It is open for reading only; areas and tags that you change go to a copy.")
    if restore in study.earlier:
        study.restore(study.earlier.index(restore) + 1, progress)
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
