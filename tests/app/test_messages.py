"""What the window says and asks when work fails or would be lost."""

import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from salengine.errors import UserError
from salengine.models import catalogue, weights
from salengine.models.catalogue import load_model as load_real_model


@pytest.fixture
def offline(model, monkeypatch):
    """The default model needs weights, which the engine fails to download."""

    def unreachable(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(weights.hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(weights.hub, "hf_hub_download", unreachable)
    monkeypatch.setattr(model, "prepare", lambda _: None)
    monkeypatch.setattr(model, "compute", lambda _, progress: weights.weights_file("lab/network", progress))


def answer(title):
    """Press a button of the next question. Returns a list that gets the question's text."""
    asked = []

    def press():
        box = QApplication.activeModalWidget()
        asked.append(box.text())
        next(one for one in box.buttons() if one.text().replace("&", "") == title).click()

    QTimer.singleShot(0, press)
    return asked


def test_a_failed_download_offers_the_model_that_needs_none(window, settle, study, offline):
    session = settle(study / "a-half.png")
    assert session.scene.photo.shape == (120, 160, 3) and not session.scene.analysed
    assert list(window.banner.buttons) == ["Use RARE instead", "Try again", "Settings…"]
    window.banner.buttons["Use RARE instead"].click()
    assert settle().scene.analysed and session.model == "rare"


def test_trying_again_clears_the_failure(window, settle, study, model, offline):
    settle(study / "a-half.png")
    vars(model).update(prepare=catalogue.load_model("rare").prepare, compute=catalogue.load_model("rare").compute)
    window.banner.buttons["Try again"].click()
    assert settle().scene.analysed and not window.banner.isVisible()


def test_a_model_that_is_gone_offers_the_default(window, settle, study, model, monkeypatch):
    monkeypatch.setattr(catalogue, "load_model", lambda name: model if name == "default" else load_real_model(name))
    window.session.set_model("deleted-model")
    settle(study / "a-half.png")
    assert list(window.banner.buttons) == ["Use Saliency Studio instead"]
    window.banner.buttons["Use Saliency Studio instead"].click()
    assert settle().scene.analysed


def test_the_words_of_a_message_choose_no_remedy(window, settle, study, model):
    model.fault = UserError("Cannot download the weights of device settings.png.")
    settle(study / "a-half.png")
    assert window.banner.text.text() == str(model.fault) and not window.banner.buttons


def test_quitting_asks_before_it_stops_the_users_work(window, qtbot):
    def train(progress):
        while not threading.Event().wait(0.005):
            progress.update("Epoch 3")

    job = window.session.jobs.submit(train, title="Training My model")
    qtbot.waitUntil(lambda: job.report[0] == "Epoch 3")
    asked = answer("Cancel")
    assert not window.close()
    assert job.active and not job.cancelled and "Training My model  ·  Epoch 3" in asked[0]
    answer("Stop it and quit")
    assert window.close() and not job.active


def test_quitting_does_not_ask_about_scores_that_the_window_makes_by_itself(window, study, model, qtbot, monkeypatch):
    monkeypatch.setattr("salstudio.window.confirm_quit", lambda *_: False)
    model.gate.clear()
    window.session.opener.add([study])
    qtbot.waitUntil(lambda: window.session.scoring is not None, timeout=60_000)
    assert window.close()
