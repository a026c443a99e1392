"""Keeping what is open in a study, which saves itself."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from salengine.data.inputs import Inputs
from salengine.errors import UserError
from salengine.progress import SILENT, Progress
from salengine.settings import data_folder
from salengine.study import recent
from salengine.study.study import SavedStudy
from salengine.words import unused

from ..jobs import Job, Lane
from ..state import saving
from ..state.saving import Opened, Snapshot

if TYPE_CHECKING:
    from ..session import Session

_INTERVAL_MS = 2000


class Keeper(QObject):
    changed = Signal()
    restoring = Signal()
    restored = Signal()
    """Before and after a study's data set is shown. `view` has the state to restore."""

    def __init__(self, session: Session):
        super().__init__(session)
        self._session = session
        self.study: SavedStudy | None = None
        self.view: dict[str, Any] = {}
        self.error = ""
        """Why the last save failed."""
        self.capture: Callable[[], dict[str, Any]] = dict
        self.may_lose: Callable[[str], bool] = lambda reason: False
        """Asks the user whether to go on although the last changes cannot be saved."""
        self._saved: Snapshot | None = None
        self._saving: Job | None = None
        self._copying: Job | None = None
        self._homeless = False
        """Whether there is work done by hand that no study holds."""
        self._copies: list[tuple[SavedStudy, Snapshot]] = []
        """Filled by the job itself, so that closing the window can wait for a study that was asked for."""
        self._timer = QTimer(self, interval=_INTERVAL_MS)
        self._timer.timeout.connect(self.save)

    @property
    def folder(self) -> Path | None:
        return self.study.folder if self.study else None

    @property
    def missing(self) -> list[str]:
        return self.study.missing if self.study else []

    def open(self, folder: Path, ended: Callable[[Job], object] | None = None) -> Job:
        """The study that is open already is read again, which notices what has happened to its files."""
        if folder == self.folder:
            self._session.data.begin(Inputs(), None)
        work, title = partial(saving.open_study, folder), f"Opening the study {folder.name}"
        return self._session.jobs.submit(work, self._opened, title=title, lane=Lane.FILES, key="open", ended=ended)

    def relink(self, folder: Path) -> None:
        if study := self.study:
            work, title = partial(study.relink, folder), f"Looking for images in {folder.name}"
            self._session.jobs.submit(
                work, lambda _: self.open(study.folder), title=title, lane=Lane.STUDY, key="relink"
            )

    def save(self) -> None:
        """Start a save if anything has changed."""
        busy = any(job and job.active for job in (self._saving, self._copying))
        if busy or not (self.study and self.study.writable) or not (snapshot := self._unsaved()):
            return

        def ended(job: Job) -> None:
            if job.error and job.error != self.error:
                self._session.failed.emit(f"{job.error} Your work is still here, and saving will be tried again.")
            if not job.cancelled and job.error != self.error:
                self.error = job.error
                self.changed.emit()

        work, done = partial(snapshot.save, self.study), lambda _: setattr(self, "_saved", snapshot)
        self._saving = self._session.jobs.submit(work, done, lane=Lane.STUDY, key="save", ended=ended)

    def save_as(self, folder: Path, remark: str = "") -> None:
        """Go on in a new study, which starts with all that the present one holds."""
        if not (snapshot := self._snapshot()):
            return
        old = self.study

        def work(progress: Progress) -> None:
            self._copies.append((snapshot.save_as(folder, old, progress), snapshot))

        def ended(_: Job) -> None:
            if self._adopt_copies() and remark:
                self._session.informed.emit(remark)

        self._copying = self._session.jobs.submit(
            work, title=f"Saving the study {folder.name}", lane=Lane.STUDY, ended=ended
        )

    def protect(self) -> None:
        """Work that was done by hand must not go with the window, so it gets a study if it has none."""
        if self.study and self.study.writable:
            self.save()
            return
        self._homeless = True
        if not (self._copying and self._copying.active):
            folder = self._spare_folder()
            self.save_as(folder, f"Your work is kept in the study {folder}. File ▸ Save study as puts it elsewhere.")

    def release(self) -> bool:
        """Save what is unsaved now, and leave the study. False if that failed and the user would rather stay."""
        self._session.jobs.cancel("save")
        self._session.jobs.cancel("relink")
        self._session.jobs.drain(Lane.STUDY)
        self._adopt_copies()
        snapshot = self._unsaved()
        try:
            if snapshot and self.study and self.study.writable:
                snapshot.save(self.study, SILENT)
            elif snapshot and self._homeless:
                study = snapshot.save_as(self._spare_folder(), self.study, SILENT)
                study.close()
                recent.remember(study.folder)
        except UserError as error:
            if not self.may_lose(str(error)):
                return False
        if self.study:
            self.study.close()
        self.study, self._saved, self.error, self.view = None, None, "", {}
        self._homeless = False
        self._timer.stop()
        self.changed.emit()
        return True

    def _opened(self, opened: Opened) -> None:
        if not self.release():
            opened.study.close()
            return
        study, session = opened.study, self._session
        self.view = dict(study.work.view)
        self._attach(study, None)
        self.restoring.emit()
        session.data.take(study.imported.inputs, study.imported.usable, opened.work, opened.shown)
        self.restored.emit()
        if opened.remark:
            session.informed.emit(opened.remark)

    def _adopt_copies(self) -> bool:
        adopted = bool(self._copies)
        while self._copies:
            self._session.jobs.cancel("save")
            if self.study:
                self.study.close()
            self._attach(*self._copies.pop(0))
        return adopted

    def _attach(self, study: SavedStudy, saved: Snapshot | None) -> None:
        self.study, self._saved, self.error, self._homeless = study, saved, "", False
        recent.remember(study.folder)
        self._timer.start()
        self.changed.emit()

    def _snapshot(self) -> Snapshot | None:
        data = self._session.data
        if not (data.imported and self._session.dataset):
            return None
        return Snapshot(data.inputs, data.imported, replace(data.work, view=self.capture()), self._session.scores)

    def _unsaved(self) -> Snapshot | None:
        snapshot = self._snapshot()
        return None if snapshot == self._saved else snapshot

    def _spare_folder(self) -> Path:
        name = (self._session.dataset and self._session.dataset.name) or "Study"
        studies = data_folder() / "Studies"
        return studies / unused(name, lambda name: (studies / name).exists(), "{} {}")
