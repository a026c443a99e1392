import json
import shlex
import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from reporting import AWKWARD, made_up_comparison

from salengine.comparison.comparison import data_fingerprint
from salengine.data.filters import Filter
from salengine.models.library import import_model
from salstudio.compare import setup
from salstudio.compare.workspace import Compare


@pytest.fixture
def model(world, monkeypatch):
    monkeypatch.setattr("salstudio.state.session.DEFAULT_MODEL", str(world.aligned))


@pytest.fixture
def compare(world, window, settle):
    settle(world.data)
    window.show_workspace("Compare")
    settle()
    return window.workspace(Compare)


@pytest.fixture
def run(compare, settle):
    def start(kind=None):
        if kind:
            choose(compare.setup.kind, kind)
        compare.start_button.click()
        settle()
        return compare.session.comparison

    return start


def choose(box, key):
    box.setCurrentIndex(box.findData(key))
    box.activated.emit(box.currentIndex())


def names(comparison):
    return [condition.name for condition in comparison.conditions]


def test_groups_show_the_planted_preference_in_bars_and_on_the_image(world, compare, run, settle):
    assert (compare.setup.by.currentData(), compare.setup.levels.ticked()) == ("group", ["calm", "keen"])
    comparison, results = run(), compare.scan
    first = results.bars.rows[0]
    assert (first.label, first.text[0], first.text[-1]) == ("triangle", "−", "*")
    assert first.bars[0].colour == results.legend.colours["keen"]
    assert [row.bars[0].interval for row in results.gains.rows] == [
        tuple(c.gain_interval) for c in comparison.conditions
    ]
    for _ in range(2):
        x0, y0, *_ = world.boxes[compare.session.selected.name]["triangle"]
        layer = compare.viewer.colour_bar.layer
        assert layer.value_at((x0 + 21) / 200, (y0 + 26) / 150) < -0.5
        assert layer.levels[0] == -layer.levels[1]
        compare.session.step(1)
        settle()
    results.tabs.setCurrentIndex(1)
    compare.search.setText("DISC")
    [row] = results.bars.rows
    assert [bar.value for bar in row.bars] == [one.effects["disc"] for one in comparison.conditions]
    assert [len(points.data) for points in results.means.points] == [8, 8]


def test_time_windows_are_the_users_and_the_command_repeats_them(world, compare, run, cli, monkeypatch, tmp_path):
    for unclear in ("0 500", "0 500 400", "0 500 1,000", "0 x 3", "0 5 nan"):
        compare.setup.edges.setText(unclear)
        assert run(setup.TIME) is None
        assert "rising times" in compare.problem.text()
    compare.setup.edges.setText("0, 500, 1000; 1500")
    comparison = run()
    assert names(comparison) == ["0–0.5 s", "0.5–1 s", "1–1.5 s"]
    choose(compare.scan.pair, 2)
    assert compare.scan.bars.rows[0].bars[0].value == comparison.between("0.5–1 s", "1–1.5 s")[0].difference
    monkeypatch.chdir(world.data.parent)
    again = json.loads(cli(*shlex.split(compare.session.comparison.command)[1:], "--json")[1])
    assert again["differences"][0]["difference"] == pytest.approx(comparison.differences[0].difference, abs=1e-4)


def test_tags_are_tested_over_images(compare, run, settle):
    for number, stimulus in enumerate(compare.session.dataset.stimuli):
        compare.session.data.set_tags(stimulus.name, (("happy", "sad", "odd")[number % 3],))
    settle()
    choose(compare.setup.kind, setup.TAGS)
    compare.setup.levels.item(1).setCheckState(Qt.CheckState.Unchecked)
    comparison = run()
    assert (names(comparison), comparison.unit) == (["happy", "sad"], "viewers and images")


def test_the_open_gaze_against_other_gaze_on_the_same_images(world, compare, run, settle, tmp_path):
    lines = (world.data / "gaze.csv").read_text().splitlines()
    (tmp_path / "mouse.csv").write_text("\n".join(line for line in lines if "calm" not in line))
    compare.session.data.set_filter(Filter({"group": ("calm",)}))
    settle()
    assert run(setup.DATA) is None
    compare.setup.fixations.text.setText(str(tmp_path / "mouse.csv"))
    compare.setup.names[0].setText("eye")
    comparison = run()
    assert (names(comparison), comparison.differences[0].concept) == (["eye", "mouse"], "triangle")
    assert "mouse: The data set" in (origin := " ".join(compare.session.comparison.origin))
    assert str(tmp_path) not in origin


def test_a_models_stages_are_offered_and_aligned_on_request(world, compare, run, tmp_path):
    shutil.copytree(world.aligned, tmp_path / "tuned")
    shutil.copytree(world.model, tmp_path / "tuned" / "stages" / "frozen")
    installed = import_model(world.aligned)
    choose(compare.setup.kind, setup.MODELS)
    compare.setup.models.add_folder(tmp_path / "tuned")
    _, library, stage, tuned = compare.setup.models.list.entries()
    assert (stage.text(), tuned.text()) == ("model (not aligned)", f"{installed.card.title} (2)")
    assert run() is None
    library.setCheckState(Qt.CheckState.Checked)
    assert names(run()) == [library.text(), tuned.text()]
    stage.setCheckState(Qt.CheckState.Checked)
    assert compare.setup.models.unaligned.isVisible()
    assert len(run().conditions) == 2
    assert "Not aligned yet: model" in compare.problem.text()
    compare.setup.models.align.click()
    compare.setup.models.regions.text.setText(str(world.masks))
    assert (len(run().conditions), compare.session.comparison.unit) == (3, None)
    assert "descriptive" in compare.scan.notes.text()
    assert not (tmp_path / "tuned" / "stages" / "frozen" / "alignment.safetensors").exists()


def test_retraining_makes_a_model_for_each_condition(world, compare, run, monkeypatch):
    monkeypatch.setattr("salengine.study.comparing.groups.preset", lambda *_: world.recipe(epochs=1, bases=8))
    choose(compare.setup.outcome.kind, "retrain")
    compare.setup.outcome.regions.text.setText(str(world.masks))
    comparison = run()
    assert names(comparison) == ["calm", "keen"]
    assert len({condition.model for condition in comparison.conditions}) == 2
    assert compare.viewer.colour_bar.layer.name == "calm minus keen"


def test_stopping_keeps_the_last_result(world, window, compare, run, settle):
    compare.show_comparison(last := made_up_comparison(AWKWARD, unit=None))
    assert [row.label for row in compare.scan.gains.rows] == AWKWARD
    compare.start_button.click()
    assert compare.start_button.text() == "Stop"
    compare.start_button.click()
    settle()
    assert (compare.session.comparison, compare.start_button.text()) == (last, "Compare")
    assert "no model named" in compare.scan.difference.key.text()


def test_a_study_keeps_the_comparison_and_other_data_drop_it(world, window, compare, settle, study, tmp_path):
    session = compare.session
    compare.show_comparison(made_up := replace(made_up_comparison(), fingerprint=data_fingerprint(session.dataset)))
    session.data.set_filter(Filter(to_ms=600))
    settle()
    assert "have changed" in compare.problem.text()
    session.autosave.save_as(tmp_path / "kept")
    settle()
    session.set_model("centerbias")
    session.opener.add([study], alone=True)
    settle()
    assert compare.session.comparison is None
    settle(tmp_path / "kept")
    window.show_workspace("Compare")
    settle()
    assert compare.session.comparison == made_up
    assert "have changed" in compare.problem.text()


def test_a_comparison_of_other_data_says_so_in_the_report_and_after_reopening(
    window, compare, run, settle, qtbot, tmp_path
):
    run()
    session = window.session
    session.data.set_filter(Filter(to_ms=600))
    session.autosave.save_as(tmp_path / "kept")
    settle()
    session.opener.close_all()
    settle(tmp_path / "kept")
    window.show_workspace("Compare")
    settle()
    assert "have changed since" in compare.problem.text()
    window.show_workspace("Report")
    report = window.workspaces["Report"]
    qtbot.waitUntil(lambda: report.draft is not None, timeout=120_000)
    assert any("made with other data" in text for text in report.draft.report.document.texts())
    window.show_workspace("Compare")
    session.data.set_filter(Filter())
    settle()
    assert compare.problem.text() == ""
