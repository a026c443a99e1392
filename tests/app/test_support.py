import sys
import threading

import pytest
from PySide6.QtGui import QGuiApplication

from salengine import checkup
from salengine.errors import UserError
from salengine.evaluation.metrics import METRICS
from salstudio.support import help
from salstudio.support.error_reporter import ErrorReporter, log_file
from salstudio.widgets.text_dialog import TextDialog


@pytest.fixture
def faults(window):
    made = ErrorReporter(window)
    yield made
    made.close()


def fail(error):
    raise error


def test_unexpected_errors_reach_the_log_and_one_dialog_that_can_be_copied(window, faults, settle, qtbot):
    window.session.jobs.submit(lambda _: fail(UserError("a mistake")))
    window.session.jobs.submit(lambda _: fail(KeyError("<b>in a job</b>")))
    (thread := threading.Thread(target=fail, args=[ValueError("in a thread")])).start()
    thread.join()
    for _ in range(50):
        sys.excepthook(TypeError, TypeError("in a slot"), None)
    settle()
    qtbot.waitUntil(lambda: "in a job" in faults.dialog.text.toPlainText(), timeout=60_000)
    [dialog] = window.findChildren(TextDialog)
    dialog.copy.click()
    copied = QGuiApplication.clipboard().text()
    for text in (copied, log_file().read_text("utf-8")):
        assert all(part in text for part in ("<b>in a job</b>", "in a thread", "in a slot", "Traceback"))
        assert "a mistake" not in text
    assert copied.count("in a slot") == 1
    dialog.accept()
    assert faults.dialog is None


def test_every_metric_is_explained(window):
    text = help.explain_measures(window.context).text.toPlainText()
    assert all(metric.explanation in text for metric in METRICS)


def test_the_computer_is_checked_in_a_job(window, settle):
    help.check_computer(window.context)
    settle()
    lines = window.findChild(TextDialog).text.toPlainText().splitlines()
    assert lines[:3] == list(map(str, checkup.examine()[:3]))
