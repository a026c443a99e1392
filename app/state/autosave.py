"""Saving what is open into its study, every few seconds and before it is closed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from salengine.errors import UserError
from salengine.progress import SILENT, Progress
from salengine.study import recent
from salengine.study.imported import Imported
from salengine.study.study import SavedStudy
from salengine.study.work import Work

from .event_loop import EventLoop
from .jobs import Job, Jobs, Lane
from .messages import Messages
from .signal import Signal

if TYPE_CHECKING:
    from salengine.evaluation.results import Evaluation

_INTERVAL_MS = 2000


@dataclass(frozen=True)
class Snapshot:
    """The window's state at one moment. It equals another while nothing has changed."""

    source: Imported
    work: Work
    scores: tuple[Evaluation, ...]

    def save(self, study: SavedStudy, progress: Progress) -> None:
        from salengine.study.scoring import keep_scores

        study.save(self.work, self.source, progress)
        for evaluation in self.scores:
            keep_scores(study, evaluation, progress)

    def save_as(self, folder: Path, old: SavedStudy | None, progress: Progress) -> SavedStudy:
        study = SavedStudy.create(folder, self.work, self.source, old, progress)
        try:
            self.save(study, progress)
        except BaseException:
            study.close()
            raise
        return study


class Autosave:
    def __init__(
        self,
        loop: EventLoop,
        jobs: Jobs,
        messages: Messages,
        snapshot: Callable[[], Snapshot | None],
        confirm_loss: Callable[[str], bool],
    ):
        """`confirm_loss` is given why the last changes cannot be saved, and asks whether to go on without them."""
        self.changed = Signal[()]()
        """Another study is open, it has other data, or saving has begun or ceased to fail."""
        self._jobs, self._messages, self._snapshot = jobs, messages, snapshot
        self.confirm_loss = confirm_loss
        self.study: SavedStudy | None = None
        self.error = ""
        """Why the last save failed."""
        self._saved: Snapshot | None = None
        self._saving: Job | None = None
        self._copying: Job | None = None
        self._edits_need_study = False
        self._copies: list[tuple[SavedStudy, Snapshot]] = []
        """Filled by the job itself, so that closing the window can wait for a study that was asked for."""
        self._timer = loop.timer(_INTERVAL_MS, self.save, repeating=True)

    @property
    def folder(self) -> Path | None:
        return self.study.folder if self.study else None

    @property
    def missing_images(self) -> list[str]:
        return self.study.missing if self.study else []

    def attach(self, study: SavedStudy, saved: Snapshot | None = None) -> None:
        """Save into this study from now on. `saved` is what it holds already."""
        self.study, self._saved, self.error = study, saved, ""
        self._edits_need_study = False
        recent.remember(study.folder)
        self._timer.start()
        self.changed.emit()

    def save(self) -> None:
        """Start a save if anything has changed."""
        busy = any(job and job.active for job in (self._saving, self._copying))
        if busy or not (self.study and self.study.writable) or not (snapshot := self._unsaved()):
            return

        new_data = snapshot.source is not self.study.imported

        def done(_: None) -> None:
            self._saved = snapshot
            if new_data:
                self.changed.emit()

        work = partial(snapshot.save, self.study)
        self._saving = self._jobs.submit(work, done, lane=Lane.STUDY, key="save", ended=self._save_ended)

    def save_as(self, folder: Path, remark: str = "") -> None:
        """Go on in a new study, which starts with all that the present one holds."""
        if not (snapshot := self._snapshot()):
            return
        old = self.study

        def work(progress: Progress) -> None:
            self._copies.append((snapshot.save_as(folder, old, progress), snapshot))

        def ended(_: Job) -> None:
            if self._attach_copies() and remark:
                self._messages.inform(remark)

        self._copying = self._jobs.submit(work, title=f"Saving the study {folder.name}", lane=Lane.STUDY, ended=ended)

    def save_edits(self) -> None:
        """Call this after anything that the user made by hand. If no study is open, one is made to hold it."""
        if self.study and self.study.writable:
            self.save()
            return
        self._edits_need_study = True
        if not (self._copying and self._copying.active) and (snapshot := self._snapshot()):
            folder = recent.automatic_folder(snapshot.source.complete.name)
            self.save_as(folder, f"Your work is kept in the study {folder}. File ▸ Save study as puts it elsewhere.")

    def close(self) -> bool:
        """Save what is unsaved now, and leave the study. False if that failed and the user would rather stay."""
        self._jobs.cancel("save")
        self._jobs.cancel("relink")
        self._jobs.drain(Lane.STUDY)
        self._attach_copies()
        try:
            self._save_now()
        except UserError as error:
            if not self.confirm_loss(str(error)):
                return False
        if self.study:
            self.study.close()
        self.study, self._saved, self.error = None, None, ""
        self._edits_need_study = False
        self._timer.stop()
        self.changed.emit()
        return True

    def _save_now(self) -> None:
        snapshot = self._unsaved()
        if snapshot and self.study and self.study.writable:
            snapshot.save(self.study, SILENT)
        elif snapshot and self._edits_need_study:
            study = snapshot.save_as(recent.automatic_folder(snapshot.source.complete.name), self.study, SILENT)
            study.close()
            recent.remember(study.folder)

    def _save_ended(self, job: Job) -> None:
        if job.cancelled or job.error == self.error:
            return
        self.error = job.error
        if job.error:
            self._messages.warn(f"{job.error} Your work is still here, and saving will be tried again.")
        self.changed.emit()

    def _attach_copies(self) -> bool:
        any_made = bool(self._copies)
        while self._copies:
            self._jobs.cancel("save")
            if self.study:
                self.study.close()
            self.attach(*self._copies.pop(0))
        return any_made

    def _unsaved(self) -> Snapshot | None:
        snapshot = self._snapshot()
        return None if snapshot == self._saved else snapshot
