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
    monkeypatch.setattr("salstudio.models.request.preset", lambda *_: world.recipe(epochs=10_000))


def start_training(window, settle, qtbot):
    actions.train(window.context)
    settle()
    with qtbot.waitSignal(window.session.jobs.added, check_params_cb=lambda job: bool(job.title)) as started:
        window.findChild(TrainDialog).accept()
    [job] = started.args
    qtbot.waitUntil(lambda: job.report[0].startswith("Training") and job.report[1] > 10, timeout=60_000)
    return job


def test_500_quick_switches_during_training_never_show_a_stale_map(world, window, settle, qtbot):
    session, shown = settle(world.data), []
    job = start_training(window, settle, qtbot)
    session.scene_changed.connect(lambda: session.scene and shown.append((session.scene.stimulus, session.selected)))
    for offset in np.random.default_rng(0).integers(1, 30, 500).tolist():
        session.step(offset)
        time.sleep(offset / 5000)
        QApplication.processEvents()
    qtbot.waitUntil(lambda: session.scene.stimulus == session.selected and session.scene.analysed, timeout=60_000)
    # The last scene stays up for a moment, but a new one is always the selected image's.
    assert job.active and all(new in (old, selected) for (old, _), (new, selected) in pairwise(shown))
    name = str(world.aligned)
    values = predict(catalogue.load_model(name), session.selected).map
    expected = np.exp(session.evaluation.models[name].readouts[session.selected.name].log_density(values, (150, 200)))
    assert np.corrcoef(expected.ravel(), session.scene.density.ravel())[0, 1] > 0.999
    window.quit()
    [unfinished] = library.installed_models()
    assert not job.active and (unfinished.folder / "checkpoints" / "last.safetensors").exists()


@pytest.mark.parametrize("workspace", ["Explore", "Rank", "Semantics", "Compare", "Report"])
def test_closing_at_any_moment_is_clean(world, workspace, qtbot):
    for pause_ms in (0, 60, 400, 1200):
        window, ended = Window(), []
        window.show()
        window.session.messages.failed.connect(ended.append)
        window.session.dataset_changed.connect(lambda window=window: window.show_workspace(workspace))
        window.session.opener.add([world.data])
        qtbot.wait(pause_ms)
        assert window.close() and window.session.jobs.idle
        window.deleteLater()
        qtbot.wait(20)
        assert ended == []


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
