import threading

import pytest

from salengine.errors import UserError
from salstudio.state.jobs import Job, Jobs, Lane, Status
from salstudio.widgets.event_loop import QtEventLoop
from salstudio.widgets.jobs_panel import describe


@pytest.fixture
def jobs(nothing_leaks):
    made = Jobs(QtEventLoop())
    yield made
    made.close()


def endless(progress):
    while True:
        progress.update("Waiting")
        threading.Event().wait(0.005)


def test_results_and_published_values_reach_the_gui_thread_unchanged(jobs, qtbot):
    seen, point = [], {"loss": (1, 2)}

    def work(progress):
        progress.publish(point)
        return threading.current_thread()

    def note(value):
        seen.append((value, threading.current_thread()))

    job = jobs.submit(work, note, published=note)
    qtbot.waitUntil(lambda: jobs.idle, timeout=60_000)
    (first, first_on), (worker, second_on) = seen
    assert first is point and job.status is Status.DONE
    assert first_on is second_on is threading.main_thread() is not worker


@pytest.mark.parametrize(("fault", "reason"), [(UserError("No."), "No."), (RuntimeError("full"), "RuntimeError: full")])
def test_a_failure_has_its_reason(jobs, qtbot, fault, reason):
    def work(progress):
        raise fault

    job = jobs.submit(work, pytest.fail)
    qtbot.waitUntil(lambda: jobs.idle, timeout=60_000)
    assert (job.status, job.error) == (Status.FAILED, reason)


def test_the_newest_request_wins_even_over_one_that_has_finished(jobs, qtbot):
    seen = []
    first = jobs.submit(lambda _: "old", seen.append, key="k")
    jobs.drain(Lane.HEAVY)
    jobs.submit(lambda _: "new", seen.append, key="k")
    qtbot.waitUntil(lambda: jobs.idle, timeout=60_000)
    assert seen == ["new"] and first.status is Status.CANCELLED


def test_heavy_jobs_queue_while_browsing_goes_on_and_closing_ends_them(jobs, qtbot):
    first, second = jobs.submit(endless), jobs.submit(endless)
    browsing = jobs.submit(lambda _: None, lane=Lane.ANALYSIS)
    qtbot.waitUntil(lambda: browsing.status is Status.DONE and first.status is Status.RUNNING, timeout=60_000)
    assert second.status is Status.WAITING
    jobs.close()
    assert first.status is second.status is Status.CANCELLED


def test_time_left_leaves_out_the_slow_first_step(monkeypatch):
    job = Job("", print)
    for now, done in [(0, 0), (100, 1), (120, 11)]:
        monkeypatch.setattr("salstudio.state.jobs.time.monotonic", lambda now=now: now)
        job.update("Running", done, 101)
    assert describe(job) == "Running  ·  11 of 101  ·  3 min left"
