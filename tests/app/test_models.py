import pytest
from PySide6.QtWidgets import QDialog

from salengine.models import catalogue, library
from salstudio.models import actions
from salstudio.models.adapt_dialog import AdaptDialog
from salstudio.models.manager import ModelManager
from salstudio.models.monitor import TrainingMonitor
from salstudio.models.train_dialog import TrainDialog


@pytest.fixture
def model(world, monkeypatch):
    """Real models, with a small one in place of the default and of the presets."""
    monkeypatch.setattr("salstudio.state.session.DEFAULT_MODEL", str(world.aligned))
    monkeypatch.setattr("salstudio.models.manager.DEFAULT_MODEL", str(world.aligned))
    monkeypatch.setattr("salengine.training.recipe.preset", lambda *_: world.recipe())


def opened(window, action, kind):
    action(window.context)
    return [dialog for dialog in window.findChildren(kind) if dialog.isVisible()][-1]


def test_a_run_is_started_stopped_resumed_and_used(world, window, settle, monkeypatch):
    session = settle(world.data)
    dialog = opened(window, actions.train, TrainDialog)
    settle()
    assert "about a minute here" in dialog.preset.currentText()
    dialog.name.setText("<b>Mine</b>")
    with monkeypatch.context() as patch:
        patch.setattr("salstudio.state.jobs.Job.publish", lambda job, _: job.cancel())
        dialog.accept()
        settle()
    assert "Stopped" in window.findChild(TrainingMonitor).status.text()
    manager = opened(window, actions.manage, ModelManager)
    assert "not finished" in manager.details.text()
    assert manager.list.currentItem().text() == "<b>Mine</b> (unfinished)"
    assert window.findChild(TrainingMonitor).resume.isVisible()
    manager.resume.click()
    [resumed] = [one for one in window.findChildren(TrainDialog) if one.isVisible()]
    resumed.accept()
    settle()
    monitor = window.findChildren(TrainingMonitor)[-1]
    assert [point.epoch for point in monitor.validations] == list(range(1, 10))
    assert "held-out images of shapes" in monitor.status.text()
    monitor.use.click()
    settle()
    assert (window.models.currentText(), len(library.installed_models())) == ("<b>Mine</b>", 1)
    assert session.ranking.held_out == 8


def test_training_needs_data_and_says_so(window, settle):
    dialog = opened(window, actions.train, TrainDialog)
    dialog.accept()
    assert dialog.isVisible()
    assert "Add a folder" in dialog.problem.text()
    dialog.reject()
    settle()


def test_adapting_reports_its_held_out_result(world, window, settle):
    settle(world.data)
    opened(window, actions.adapt, AdaptDialog).accept()
    settle()
    assert "Held-out information gain" in window.banner.text.text()
    assert window.models.findText("aligned for shapes") > 0


def test_the_manager_imports_renames_and_removes(world, window, settle, tmp_path):
    manager = opened(window, actions.manage, ModelManager)
    manager.import_from(tmp_path)
    settle()
    assert "is not a model" in manager.problem.text()
    manager.import_from(world.model)
    settle()
    manager.rename("Other")
    settle()
    assert catalogue.available_models()[-1].title == manager.list.currentItem().text() == "Other"
    window.session.set_model("model")
    manager.remove()
    settle()
    assert (library.installed_models(), window.session.model) == ([], str(world.aligned))
    assert window.models.findText("Other") < 0
    QDialog.close(manager)


def test_switching_the_centre_bias_off_rescores(world, window, settle):
    session = settle(world.data)
    before = session.ranking.by_key["ig"].mean
    window.centre_bias.setCurrentIndex(window.centre_bias.findData("none"))
    window.centre_bias.activated.emit(0)
    settle()
    assert session.scene.explainer.prior.name == "none"
    assert session.ranking.by_key["ig"].mean != before


def test_the_leaderboard_follows_the_library_whose_titles_differ(world, window, settle):
    settle(world.data)
    manager, board = opened(window, actions.manage, ModelManager), window.workspaces["Rank"].board
    for _ in range(2):
        manager.import_from(world.model)
        settle()
    board.add(["model", "model-2"])
    settle()
    assert [board.title(name) for name in board.names[1:]] == ["model", "model (2)"]
    manager.rename("model (2)")
    settle()
    assert "Another model is called" in manager.problem.text()
    manager.rename("First")
    settle()
    assert board.choices["model"] == "First"
    manager.remove()
    settle()
    assert list(board.evaluation.models)[1:] == ["model-2"]
    QDialog.close(manager)
