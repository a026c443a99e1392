"""The same request gives the same numbers by the window, the command line and the Python API."""

import csv
import io
import json
import re

import h5py
import numpy as np
import pytest
import shapes
from PIL import Image, ImageDraw

import salengine as sal
from salengine.data.filters import Filter
from salengine.evaluation import lost_bits
from salengine.models.detectors import Detection
from salstudio.rank import actions
from salstudio.rank.workspace import Rank
from salstudio.widgets import file_actions

IMAGES = 10


@pytest.fixture
def model(monkeypatch):
    """Real models, with one that needs no network in place of the default."""
    monkeypatch.setattr("salstudio.state.session.DEFAULT_MODEL", "rare")


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    """The data, and two folders of maps: one marks the disc that viewers seek, and one the square that they avoid."""
    root = tmp_path_factory.mktemp("experiment")
    boxes = shapes._write(root / "data", root / "masks", IMAGES)
    (root / "data" / "split.csv").unlink()
    for shape in ("disc", "square"):
        (root / shape).mkdir()
        for name, placed in boxes.items():
            values = Image.new("L", (shapes.WIDTH, shapes.HEIGHT))
            ImageDraw.Draw(values).ellipse(placed[shape], 255)
            values.save(root / shape / name)
    return root / "data", f"maps:{root / 'disc'}", f"maps:{root / 'square'}"


@pytest.fixture
def save_to(tmp_path, monkeypatch):
    def answer(name):
        monkeypatch.setattr(file_actions, "ask_save_path", lambda *_: tmp_path / name)
        return tmp_path / name

    return answer


def output(cli, *arguments):
    code, printed, errors = cli(*arguments)
    assert code == 0, errors
    return printed


def test_opening_and_filtering(experiment, settle, cli):
    data = experiment[0]
    settle(data).data.set_filter(Filter({"group": ("keen",)}, to_ms=1000))
    by_window = settle().study.to_frame()
    by_api = sal.open_study(data).filter(where={"group": "keen"}, to_ms=1000).to_frame()
    printed = output(cli, "fixations", data / "gaze.csv", "--images", data, "--where", "group=keen", "--to-ms", 1000)
    by_command = [float(row["x"]) for row in csv.DictReader(io.StringIO(printed))]
    # Eight keen viewers, and fixations of 250 ms.
    assert len(by_window) == IMAGES * 8 * 4
    assert by_window.equals(by_api)
    assert by_command == pytest.approx(by_window["x"].tolist(), abs=1e-4)


def test_predicting(experiment, settle, cli, tmp_path):
    image = experiment[0] / "scene00.png"
    times_chance = settle(image).scene.density
    output(cli, "predict", image, "--model", "rare", "--out", tmp_path)
    by_api = sal.predict(image, "rare").log_density
    assert np.array_equal(np.load(tmp_path / "scene00.npy"), by_api)
    assert np.log(times_chance / times_chance.size) == pytest.approx(by_api, abs=1e-4)


def test_scores_and_paired_tests(experiment, window, settle, cli, save_to):
    data, disc, square = experiment
    models = ["rare", disc, square]
    settle(data).leaderboard.add([disc, square])
    settle()
    exported = save_to("scores.json")
    actions.export_scores(window.context)
    settle()
    by_api = sal.open_study(data).evaluate(models)
    by_command = json.loads(output(cli, "evaluate", data, "--model", *models, "--json"))
    assert json.loads(exported.read_text("utf-8")) == by_command == json.loads(json.dumps(by_api.as_json()))

    # The disc's maps beat the square's on all 10 images, so the exact p is 2 / 2^10. Holm's method multiplies the
    # smallest p by the 3 pairs of models; with the centre bias among them, there would be 6.
    expected = 3 * 2 / 2**IMAGES
    assert by_api.test(disc, square).differences["ig"].p_adjusted == pytest.approx(expected, rel=0.3)
    rank = window.workspace(Rank)
    window.show_workspace("Rank")
    rank.board.choose(disc, square)
    rank.show_page(rank.versus)
    settle()
    shown = re.search(r"better on (\d+) of 10 .* p = ([\d.]*\d)", rank.versus.summary.text())
    assert int(shown[1]) == IMAGES
    assert float(shown[2]) == pytest.approx(by_api.test(disc, square).differences["ig"].p_adjusted, abs=5e-4)


def test_lost_bits(experiment, window, settle, cli, monkeypatch):
    data, disc, _ = experiment
    found = {"faces": (Detection("face", 0, 0, 100, 75, 1),), "text": ()}
    monkeypatch.setattr(lost_bits, "detect", lambda kind, *_: found[kind])
    settle(data).leaderboard.add([disc])
    settle()
    rank = window.workspace(Rank)
    window.show_workspace("Rank")
    rank.show_page(rank.concepts)
    rank.concepts.reference.setCurrentIndex(1)
    rank.concepts.start.click()
    settle()
    by_window = {row[0]: float(row[4].replace("−", "-")) for row in rank.concepts.table.texts()}
    analysis = sal.open_study(data).evaluate(["rare", disc]).errors("rare", disc)
    by_command = json.loads(output(cli, "errors", data, "--model", "rare", disc, "--json"))
    assert by_command == json.loads(json.dumps(analysis.as_json()))
    assert by_window == pytest.approx({loss.concept: loss.lost.mean for loss in analysis.lost_bits.losses}, abs=5e-4)
    assert set(by_window) == {"face", "everything else"}


def test_tuning(experiment, window, settle, cli, save_to, tmp_path):
    data = experiment[0]
    settle(data)
    by_window = save_to("window.json")
    actions.tune(window.context, "rare")
    settle()
    output(cli, "tune", data, "--model", "rare", "--out", tmp_path / "command.json")
    sal.tune(data, "rare", tmp_path / "api.json")
    assert by_window.read_bytes() == (tmp_path / "command.json").read_bytes() == (tmp_path / "api.json").read_bytes()
    assert list(window.session.leaderboard.scoreboard.models) == ["rare", str(by_window)]


def test_exporting_maps(experiment, window, settle, cli, save_to, tmp_path):
    def maps_in(path):
        with h5py.File(path) as file:
            return np.stack([file[name][()] for name in sorted(file)])

    data = experiment[0]
    settle(data)
    by_window = save_to("window.hdf5")
    actions.export_maps(window.context, "rare")
    settle()
    output(cli, "export", data, "--model", "rare", "--out", tmp_path / "command.hdf5")
    sal.open_study(data).export_maps(tmp_path / "api.hdf5", "rare")
    assert maps_in(by_window).shape == (IMAGES, shapes.HEIGHT, shapes.WIDTH)
    for other in ("command.hdf5", "api.hdf5"):
        assert np.array_equal(maps_in(by_window), maps_in(tmp_path / other))
