import platform
import sys
import threading
from importlib.metadata import version

import pytest
from PySide6.QtGui import QGuiApplication

from salengine.errors import UserError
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


def test_every_score_on_the_screen_is_explained(window):
    paragraphs = help.explain_measures(window.context).text.toPlainText().split("\n\n")
    meanings = dict(paragraph.split("\n") for paragraph in paragraphs)
    assert {"IG", "AUC", "sAUC", "NSS", "CC", "KLD", "SIM", "Explained", "Gold standard"} <= meanings.keys()
    assert all(len(meaning.split()) > 5 for meaning in meanings.values())
    assert "bits" in meanings["IG"] and "lower" in meanings["KLD"].lower()


def test_the_computer_is_checked_in_a_job(window, settle, home):
    help.check_computer(window.context)
    assert window.findChild(TextDialog) is None
    settle()
    text = window.findChild(TextDialog).text.toPlainText()
    assert all(fact in text for fact in (platform.python_version(), version("torch").partition("+")[0], str(home)))
