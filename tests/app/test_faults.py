import time
from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from salengine.models import catalogue, library
from salengine.models.running import predict
from salstudio.models import actions
from salstudio.models.train_dialog import TrainDialog
from salstudio.window import Window


@pytest.fixture
def model(world, monkeypatch):
    """Real models, with a small one in place of the default and of the presets."""
    monkeypatch.setattr("salstudio.state.session.DEFAULT_MODEL", str(world.aligned))
    monkeypatch.setattr("salengine.training.recipe.preset", lambda *_: world.recipe(epochs=10_000))


def is_analysed(scene, stimulus):
    return scene is not None and scene.stimulus == stimulus and scene.analysed


def start_training(window, settle, qtbot):
    actions.train(window.context)
    settle()
    with qtbot.waitSignal(window.session.jobs.added, check_params_cb=lambda job: bool(job.title)) as started:
        window.findChild(TrainDialog).accept()
    [job] = started.args
    qtbot.waitUntil(lambda: job.report[0].startswith("Training") and job.report[1] > 10, timeout=60_000)
    return job


def test_200_quick_switches_during_training_never_show_a_stale_map(world, window, settle, qtbot):
    session, shown = settle(world.data), []
    job = start_training(window, settle, qtbot)
    session.scene_changed.connect(lambda: session.scene and shown.append((session.scene.stimulus, session.selected)))
    for offset in np.random.default_rng(0).integers(1, 30, 200).tolist():
        session.step(offset)
        time.sleep(offset / 10_000)
        QApplication.processEvents()
    qtbot.waitUntil(lambda: is_analysed(session.scene, session.selected), timeout=60_000)
    # The last scene stays up for a moment, but a new one is always the selected image's.
    assert job.active and all(new in (old, selected) for (old, _), (new, selected) in pairwise(shown))
    name = str(world.aligned)
    values = predict(catalogue.load_model(name), session.selected).map
    expected = np.exp(session.evaluation.models[name].readouts[session.selected.name].log_density(values, (150, 200)))
    assert np.corrcoef(expected.ravel(), session.scene.density.ravel())[0, 1] > 0.999
    window.quit()
    [unfinished] = library.installed_models()
    assert not job.active and (unfinished.folder / "checkpoints" / "last.safetensors").exists()


@pytest.mark.parametrize(
    ("workspace", "moment"),
    [("Explore", "opening"), ("Explore", "opened"), ("Rank", "scored"), ("Semantics", "opened"), ("Compare", "opened"),
     ("Report", "scored")],
)  # fmt: skip
def test_closing_while_jobs_run_is_clean(world, window, workspace, moment, qtbot):
    """An exception in a late callback, or a thread or widget that is left, fails the test."""
    session, failures = window.session, []
    session.messages.failed.connect(failures.append)
    session.opener.add([world.data])
    reached = {"opening": lambda: True, "opened": lambda: session.dataset, "scored": lambda: session.ranking}[moment]
    qtbot.waitUntil(lambda: bool(reached()), timeout=60_000)
    window.show_workspace(workspace)
    QApplication.processEvents()
    assert window.close() and session.jobs.idle
    QApplication.processEvents()
    assert failures == []


def test_the_window_works_where_it_can_write_nothing(world, tmp_path, monkeypatch, qtbot):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SALSTUDIO_HOME", str(tmp_path / "file" / "home"))
    window = Window()
    window.session.set_model("rare")
    window.session.opener.add([world.data])
    qtbot.waitUntil(lambda: window.session.jobs.idle, timeout=60_000)
    assert window.session.ranking.held_out == 30 and window.session.scene.analysed
    assert window.close()
    window.deleteLater()
