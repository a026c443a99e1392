"""Work off the GUI thread. A job is a plain function of a `Progress`; its callbacks run on the GUI thread."""

from __future__ import annotations

import logging
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any

from salengine.errors import Cancelled, UserError
from salengine.progress import Progress

from .event_loop import EventLoop
from .messages import error_text
from .signal import Signal


class Lane(Enum):
    """Each lane runs one job at a time, in order, so that long work never holds up browsing."""

    HEAVY = auto()
    FILES = auto()
    ANALYSIS = auto()
    PREVIEW = auto()
    THUMBNAILS = auto()
    DETAILS = auto()
    STUDY = auto()
    NETWORK = auto()


class Status(Enum):
    WAITING = "Waiting"
    RUNNING = "Running"
    DONE = "Done"
    FAILED = "Failed"
    CANCELLED = "Cancelled"


class Job(Progress):
    """The worker writes its reports here, and the jobs panel reads them at its own pace."""

    def __init__(self, title: str, relay: Callable[[Job, object], None]):
        super().__init__()
        self.title = title
        self.status = Status.WAITING
        self.disposable = True
        self.exception: Exception | None = None
        self.report = ("", 0, 0)
        """The stage, the steps done and their total."""
        self._first_step: tuple[float, int] | None = None
        self._relay = relay

    @property
    def active(self) -> bool:
        return self.status in (Status.WAITING, Status.RUNNING)

    @property
    def error(self) -> str:
        """Why the job failed, or "" if it has not."""
        return error_text(self.exception) if self.exception else ""

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def show(self, stage: str, done: int, total: int) -> None:
        if stage != self.report[0] or done < self.report[1]:
            self._first_step = None
        # The first step often loads a network, so the pace is taken from its end.
        if done and self._first_step is None:
            self._first_step = time.monotonic(), done
        self.report = stage, done, total

    def publish(self, result: object) -> None:
        self._relay(self, result)

    def seconds_left(self) -> float | None:
        """Of the present stage, once its pace is known."""
        (_, done, total), first = self.report, self._first_step
        if first is None or not first[1] < done < total:
            return None
        return (time.monotonic() - first[0]) / (done - first[1]) * (total - done)


@dataclass(frozen=True)
class _Callbacks:
    done: Callable[[Any], object] | None
    failed: Callable[[Exception], object] | None
    ended: Callable[[Job], object] | None
    published: Callable[[Any], object] | None


class Jobs:
    def __init__(self, loop: EventLoop):
        self.added = Signal[Job]()
        self.ended = Signal[Job]()
        # Painting takes the interpreter's lock back many times a frame, and by default waits 5 ms for it each time.
        sys.setswitchinterval(0.0005)
        self._loop = loop
        self._lanes = {lane: ThreadPoolExecutor(1, f"lane-{lane.name.lower()}") for lane in Lane}
        self._callbacks: dict[Job, _Callbacks] = {}
        self._latest: dict[str, Job] = {}
        self._closed = False
        self._unstarted: list[tuple[Lane, Job, Callable[[Progress], Any]]] = []

    @property
    def idle(self) -> bool:
        return not self._callbacks

    @property
    def unfinished(self) -> list[Job]:
        """The work that the user has asked for and would lose by quitting now."""
        return [job for job in self._callbacks if not (job.disposable or job.cancelled)]

    def submit(
        self,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object] | None = None,
        *,
        title: str = "",
        lane: Lane = Lane.HEAVY,
        key: str = "",
        disposable: bool = False,
        failed: Callable[[Exception], object] | None = None,
        ended: Callable[[Job], object] | None = None,
        published: Callable[[Any], object] | None = None,
    ) -> Job:
        """`done` gets the result or `failed` the exception, unless the job was cancelled or a later one took its `key`.
        `ended` always follows.

        A job with a `title` is listed in the jobs panel, and its failure is announced. The user is asked before
        quitting stops it, unless it is `disposable`.
        """
        job = Job(title, lambda job, result: self._loop.post(partial(self._pass_on, job, result)))
        if self._closed:
            job.status = Status.CANCELLED
            return job
        if key:
            self.cancel(key)
            self._latest[key] = job
        # Closing the window waits for the study's lane.
        job.disposable = disposable or not title or lane is Lane.STUDY
        self._callbacks[job] = _Callbacks(done, failed, ended, published)
        self.added.emit(job)
        self._unstarted.append((lane, job, work))
        # Jobs start once the present event is handled, or they would compete with it for the interpreter's lock.
        self._loop.post(self._start)
        return job

    def cancel(self, key: str) -> None:
        if job := self._latest.pop(key, None):
            job.cancel()

    def drain(self, lane: Lane) -> None:
        """Block until the lane's jobs have run. Their callbacks come later."""
        if not self._closed:
            self._start()
            self._lanes[lane].submit(lambda: None).result()

    def close(self) -> None:
        """Cancel everything and wait for the threads. No callback runs afterwards."""
        self._closed = True
        for job in self._callbacks:
            job.cancel()
            job.status = Status.CANCELLED
        self._callbacks.clear()
        self._unstarted.clear()
        for executor in self._lanes.values():
            executor.shutdown(cancel_futures=True)

    def _start(self) -> None:
        unstarted, self._unstarted = self._unstarted, []
        for lane, job, work in unstarted:
            self._lanes[lane].submit(self._run, job, work)

    def _run(self, job: Job, work: Callable[[Progress], Any]) -> None:
        try:
            job.check()
            job.status = Status.RUNNING
            status, result = Status.DONE, work(job)
        except Cancelled:
            status, result = Status.CANCELLED, None
        except Exception as error:
            if not isinstance(error, UserError | OSError):
                logging.getLogger(__name__).exception("A job failed")
            # The traceback would keep the failed work's arrays in memory for as long as the job is listed.
            status, result = Status.FAILED, error.with_traceback(None)
        self._loop.post(partial(self._finish, job, status, result))

    def _finish(self, job: Job, status: Status, result: Any) -> None:
        if (callbacks := self._callbacks.pop(job, None)) is None:
            return
        job.status = Status.CANCELLED if job.cancelled else status
        if job.status is Status.FAILED:
            job.exception = result
        try:
            if job.status is Status.DONE and callbacks.done:
                callbacks.done(result)
            elif job.status is Status.FAILED and callbacks.failed:
                callbacks.failed(result)
        finally:
            if callbacks.ended:
                callbacks.ended(job)
            self.ended.emit(job)

    def _pass_on(self, job: Job, result: object) -> None:
        callbacks = self._callbacks.get(job)
        if callbacks and callbacks.published and not job.cancelled:
            callbacks.published(result)
