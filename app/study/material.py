"""What is open: the imported data set, and the way from it to the filtered one that the session shows."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from salengine.data.dataset import Dataset
from salengine.data.filters import EVERYTHING, Filter
from salengine.data.inputs import Inputs
from salengine.data.sources import canonical
from salengine.study.store import study_folder
from salengine.study.work import Work

from ..jobs import Job, Lane
from ..state import tasks

if TYPE_CHECKING:
    from ..session import Session


class Material(QObject):
    opened = Signal()
    """Something else was imported. The session's `dataset_changed` also follows filters."""
    changed = Signal()
    """The filter, the tags or the pixels per degree."""
    stuck = Signal(Inputs)
    """These could not be imported, but might be with other settings."""

    def __init__(self, session: Session):
        super().__init__(session)
        self._session = session
        self.inputs = Inputs()
        self.imported: Dataset | None = None
        self._work = Work()
        self._passed = EVERYTHING
        """The last filter that left something."""
        self._unshown = False
        """Whether the session has yet to get what was imported last."""
        self._drops: deque[tuple[tuple[Path, ...], bool]] = deque()
        self._opening: Job | None = None
        self._awaiting_images: tuple[Path, ...] = ()
        self._samples: Path | None = None

    @property
    def work(self) -> Work:
        return replace(self._work, areas=self._session.areas.by_image)

    @property
    def whole(self) -> Dataset | None:
        """The data set before the filter."""
        return self.work.annotate(self.imported) if self.imported else None

    def add(self, paths: Sequence[Path], *, alone: bool = False) -> None:
        if paths:
            self._drops.append((tuple(path.absolute() for path in paths), alone))
            self._open_next()

    def open_samples(self) -> None:
        def written(folder: Path) -> None:
            self._samples = folder.absolute()
            self.add([folder], alone=True)

        submit = self._session.jobs.submit
        submit(tasks.write_samples, written, title="Preparing the samples", lane=Lane.FILES, key="samples")

    def remove(self, path: Path) -> None:
        """Take out an image that was added by itself. Its areas and tags stay, in case it comes back."""
        inputs = replace(self.inputs, paths=tuple(one for one in self.inputs.paths if canonical(one) != path))
        if not self.imported or len(self.imported.stimuli) < 2:
            self.clear()
            return
        held = self.imported if self._session.study.folder else None
        work = partial(tasks.open_inputs, inputs, self._work.px_per_degree, held)
        self._session.jobs.submit(
            work, partial(self.extend, inputs), title=f"Removing {path.name}", lane=Lane.FILES, key="open"
        )

    def clear(self) -> None:
        self._drops.clear()
        self._awaiting_images = ()
        self._session.jobs.cancel("open")
        self.begin(Inputs(), None)

    def begin(self, inputs: Inputs, imported: Dataset | None) -> None:
        """Leave the present study and all work, for this."""
        if self._session.study.release():
            self.take(inputs, imported, Work(), imported)

    def extend(self, inputs: Inputs, imported: Dataset) -> None:
        """Go on with the present work, on what was imported now."""
        work = self.work.renamed(self.imported, imported) if self.imported else self.work
        self.inputs, self.imported, self._work, self._unshown = inputs, imported, work, True
        self._session.areas.load(work.areas)
        self._derive()

    def take(self, inputs: Inputs, imported: Dataset | None, work: Work, shown: Dataset | None) -> None:
        """`shown` is what `work` makes of `imported`."""
        self._session.jobs.cancel("filter")
        self._unshown = False
        self.inputs, self.imported, self._work, self._passed = inputs, imported, work, work.filter
        self._session.areas.load(work.areas)
        self._session.show_dataset(shown, work.view.get("selected"), analysed=bool(work.view))
        self.opened.emit()
        self.changed.emit()

    def set_filter(self, chosen: Filter) -> None:
        """One that leaves nothing is refused with a message."""
        if chosen != self._work.filter:
            self._work = replace(self._work, filter=chosen)
            self._derive()

    def set_px_per_degree(self, value: float | None, *, at_once: bool = True) -> None:
        if value != self._work.px_per_degree:
            self._work = replace(self._work, px_per_degree=value)
            if at_once:
                self._derive()

    def set_tags(self, image: str, tags: tuple[str, ...]) -> None:
        self._work = replace(self._work, tags={**self._work.tags, image: tags})
        self._session.study.protect()
        if self._work.filter.tags:
            self._derive()
        else:
            self.changed.emit()

    def _derive(self, remark: str = "") -> None:
        def derived(dataset: Dataset) -> None:
            opened, self._unshown, self._passed = self._unshown, False, self._work.filter
            self._session.show_dataset(dataset, self._newcomer(dataset) if opened else None)
            if opened:
                self.opened.emit()
            self.changed.emit()
            if remark:
                self._session.informed.emit(remark)

        if self.imported:
            work = partial(tasks.narrow, self.imported, self._work)
            self._session.jobs.submit(work, derived, lane=Lane.FILES, key="filter", failed=self._refuse_filter)

    def _refuse_filter(self, reason: str) -> None:
        if not self._work.filter:
            self._session.failed.emit(reason)
        elif self._unshown or self._work.filter == self._passed:
            self._work = replace(self._work, filter=EVERYTHING)
            self._derive(f"{reason} The filter was cleared.")
        else:
            self._work = replace(self._work, filter=self._passed)
            self.changed.emit()
            self._session.informed.emit(f"{reason} It was not applied.")

    def _newcomer(self, dataset: Dataset) -> str | None:
        """The first image that was not there before, or else the one that was dropped again."""
        known = {stimulus.path for stimulus in self._session.dataset.stimuli} if self._session.dataset else set()
        new = [s for s in dataset.stimuli if s.path not in known]
        return next((s.name for s in new or dataset.stimuli if new or s.path == self.inputs.paths[-1]), None)

    def _open_next(self, _previous: Job | None = None) -> None:
        """Drops open one after another, since each builds on those that succeeded."""
        if (self._opening and self._opening.active) or not self._drops:
            return
        (new, alone), keeper = self._drops.popleft(), self._session.study
        if folder := next(filter(None, map(study_folder, new)), None):
            if len(new) > 1:
                self._drops.appendleft((tuple(path for path in new if not study_folder(path)), False))
            self._opening = keeper.open(folder, self._open_next)
            return
        only_samples = self.inputs.paths == (self._samples,) and not keeper.folder
        alone = alone or (only_samples and any(path.is_dir() for path in new))
        base = Inputs() if alone else self.inputs
        kept = (path for path in (*base.paths, *self._awaiting_images) if keeper.folder or path.exists())
        inputs = replace(base, paths=(*(path for path in kept if path not in new), *new))
        self._awaiting_images = ()

        def opened(dataset: Dataset | None) -> None:
            if not dataset:
                self._awaiting_images = inputs.paths
                self._session.informed.emit(f"Now add the images that the fixations in {new[0].name} lie on.")
            elif alone:
                self.begin(inputs, dataset)
            else:
                self.extend(inputs, dataset)

        def ended(job: Job) -> None:
            tables = set(filter(Inputs.is_table, inputs.paths)) - set(base.paths)
            gone = held and not all(path.exists() for path in (*base.files, *(report.path for report in held.files)))
            if job.error and not (alone and self.imported) and (tables or gone):
                self.stuck.emit(inputs)
            self._open_next()

        title = f"Opening {new[0].name}" + (f" and {len(new) - 1:,} more" if len(new) > 1 else "")
        held = self.imported if keeper.folder and not alone else None
        work = partial(tasks.open_inputs, inputs, None if alone else self._work.px_per_degree, held)
        self._opening = self._session.jobs.submit(work, opened, title=title, lane=Lane.FILES, key="open", ended=ended)
