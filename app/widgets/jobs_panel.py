"""The foot of the window: what is running, how long it will take, and how earlier jobs ended."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QSpacerItem, QToolButton, QWidget

from ..state.jobs import Job, Jobs, Status
from .messages import confirm
from .parts import Caption, column, frame, row, scrolling, tip, tool

_HISTORY = 20
_ROW_HEIGHT = 32


def describe(job: Job) -> str:
    if not job.active:
        return f"Failed: {job.error}" if job.error else job.status.value
    if job.cancelled:
        return "Stopping…"
    stage, done, total = job.report
    parts = [stage or job.status.value, *([f"{done:,} of {total:,}"] if total else [])]
    if (left := job.seconds_left()) is not None:
        span = f"{left / 3600:.1f} h" if left > 5400 else f"{left / 60:.0f} min" if left > 90 else f"{left + 0.5:.0f} s"
        parts.append(f"{span} left")
    return "  ·  ".join(parts)


def confirm_quit(parent: QWidget, unfinished: Sequence[Job]) -> bool:
    listed = "\n".join(f"{job.title}  ·  {describe(job)}" for job in unfinished)
    text = f"Quitting stops this work:\n\n{listed}\n\nA stopped training can be resumed from Model ▸ Manage models."
    return confirm(parent, "Work is still running", text, "Stop it and quit")


class JobRow(QWidget):
    def __init__(self, job: Job | None = None):
        super().__init__()
        self.job = job
        self.text = Caption("muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(200)
        self.cancel = tool("close", "Cancel this job", self._cancel)
        self.setLayout(row(self.text, self._bar, self.cancel, grow=self.text))
        self.setFixedHeight(_ROW_HEIGHT)
        self.refresh()

    def refresh(self) -> None:
        job = self.job
        self.text.setText(f"{job.title or 'Analysing'}  ·  {describe(job)}" if job else "Ready")
        self.text.setToolTip(tip(job.error if job else ""))
        self._bar.setVisible(bool(job and job.status is Status.RUNNING))
        self.cancel.setVisible(bool(job and job.active))
        if job:
            _, done, total = job.report
            self._bar.setMaximum(total)
            self._bar.setValue(done)

    def _cancel(self) -> None:
        if self.job:
            self.job.cancel()
            self.refresh()


class JobsPanel(QFrame):
    def __init__(self, jobs: Jobs):
        super().__init__()
        self.setProperty("role", "footer")
        self.current = JobRow()
        self._rows: list[JobRow] = []
        self._unlisted: list[Job] = []
        self._list = column(None, spacing=0)
        # On a small screen the list gives way, but it asks for its full height even while it is empty.
        content = row(self._list, spacing=0)
        content.addItem(QSpacerItem(0, 120, QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Minimum))
        history = scrolling(frame("", content))
        history.setMinimumHeight(32)
        history.setMaximumHeight(124)
        history.hide()
        self.toggle = QToolButton()
        self.toggle.setText("Jobs")
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(history.setVisible)
        summary = row(self.current, self.toggle, grow=self.current)
        self.setLayout(column(history, summary, margins=(14, 2), spacing=0))
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._refresh)
        jobs.added.connect(self._add)
        jobs.ended.connect(lambda _: self._refresh())

    def _add(self, job: Job) -> None:
        if not self._timer.isActive():
            self._timer.start()
        if not job.title:
            self._unlisted.append(job)
            return
        self._rows.insert(0, JobRow(job))
        self._list.insertWidget(0, self._rows[0])
        for old in [one for one in self._rows[_HISTORY:] if one.job and not one.job.active]:
            self._rows.remove(old)
            old.deleteLater()
        self._refresh()

    def _refresh(self) -> None:
        listed = [one.job for one in self._rows if one.job]
        active = [job for job in reversed(listed) if job.active]
        self._unlisted = [job for job in self._unlisted if job.active]
        # Browsing has no row, but it may be what downloads a model's weights.
        reporting = [job for job in self._unlisted if job.report[0]]
        self.current.job = next(iter(reporting + active + listed), None)
        for one in (self.current, *self._rows):
            one.refresh()
        self.toggle.setText(f"Jobs ({len(active)})" if active else "Jobs")
        if not active and not self._unlisted:
            self._timer.stop()
