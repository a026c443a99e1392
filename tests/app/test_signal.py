import sys

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QLabel

from salstudio.state.signal import Signal


def test_a_faulty_listener_is_reported_and_the_others_still_hear(monkeypatch):
    signal, heard, reported = Signal(), [], []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: reported.append(kind))
    signal.connect(lambda value: 1 / value)
    signal.connect(heard.append)
    signal.emit(0)
    assert (heard, reported) == ([0], [ZeroDivisionError])


def test_a_destroyed_widget_no_longer_listens(monkeypatch):
    signal, label, reported = Signal(), QLabel(), []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: reported.append(kind))
    signal.connect(label.setText)
    signal.emit("before")
    assert label.text() == "before"
    label.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    signal.emit("after")
    assert reported == []
