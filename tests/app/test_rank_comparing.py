import csv
import json

import h5py
import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from salengine.errors import UserError
from salengine.evaluation import lost_bits
from salengine.models import catalogue
from salengine.models.base import IdentityReadout, Prediction
from salengine.models.detectors import Detection
from salengine.models.training_images import TrainingImages
from salstudio.rank import actions, leaderboard
from salstudio.rank.workspace import Rank
from salstudio.state.composing import LayerInputs, _boxes
from salstudio.widgets import file_actions


@pytest.fixture
def rank(window, settle, study):
    """With the default model, which likes the bright square, and "rare", which shuns it."""
    catalogue.load_model("rare").name = "centerbias"
    settle(study)
    window.show_workspace("Rank")
    made = window.workspace(Rank)
    made.board.add(["rare"])
    settle()
    return made


def names(table):
    return [table.cells.stimulus(row).name for row in range(table.cells.rowCount())]


def gain(rank, model, image):
    return rank.board.evaluation.result(model).per_image[image]["ig"]


def test_the_leaderboard_lists_models_between_ceiling_and_floor(rank):
    rank.show_page(rank.leaderboard)
    rows = {row[0]: row for row in rank.leaderboard.table.texts()}
    assert list(rows) == ["Gold standard", "Saliency Studio", "RARE", "Centre bias"]
    mean = np.mean([gain(rank, "default", name) for name in ("a-half.png", "b-all.png", "c-none.png")])
    assert float(rows["Saliency Studio"][2].replace("−", "-")) == pytest.approx(mean, abs=1e-3)
    assert rows["Centre bias"][1:3] == ["3", "0.000"]
    assert "different images" not in rank.leaderboard._paired_key.text()


def test_the_best_model_is_bold_in_every_column_and_ahead_in_the_pairs(rank):
    rank.show_page(rank.leaderboard)
    table = rank.leaderboard.table
    titles = [table.horizontalHeaderItem(column).text() for column in range(table.columnCount())]
    for metric in ("IG", "NSS", "KLD"):
        bold = [row for row in range(table.rowCount()) if table.item(row, titles.index(metric)).font().bold()]
        assert [table.item(row, 0).text() for row in bold] == ["Saliency Studio"], metric
    # Half of all fixations are on the square, where the two models differ by 6 nats, or 8.7 bits.
    first, lead, _ = rank.leaderboard.pairs.texts()[0]
    assert first == "1  Saliency Studio" and float(lead.rstrip("*").replace("−", "-")) == pytest.approx(3.4, abs=0.5)


def test_a_model_keeps_its_usual_centre_bias_once_it_is_no_longer_the_windows(window, settle, study, model):
    class Flat(IdentityReadout):
        def logits(self, values, shape):
            return values * 0

    model.readout = lambda dataset=None, centre_bias=None: Flat() if centre_bias else IdentityReadout()
    session = settle(study)
    usual = session.ranking.by_key["nss"].mean
    session.set_centre_bias("flat")
    assert settle().ranking.by_key["nss"].mean != usual
    session.set_model("rare")
    assert settle().leaderboard.ranking("default").by_key["nss"].mean == usual


def test_a_study_keeps_the_scores_of_every_model_on_the_leaderboard(rank, settle, model, tmp_path):
    model.version, catalogue.load_model("rare").version = "1", "2"
    rank.session.refresh()
    settle().autosave.save_as(tmp_path / "kept")
    assert {result.model for result in settle().autosave.study.results} == {"default", "rare"}


def test_models_are_compared_only_where_all_are_held_out(window, rank, settle, model):
    model.trained_on = TrainingImages([window.session.dataset.stimuli[1].digest()])
    window.session.refresh()
    settle()
    rank.show_page(rank.leaderboard)
    assert {row[1] for row in rank.leaderboard.table.texts()} == {"2"}
    assert "different images" in rank.leaderboard._paired_key.text()
    rank.show_page(rank.versus)
    assert names(rank.versus.table) == ["a-half.png", "c-none.png"]


def test_a_model_that_fails_leaves_the_board_and_the_next_is_scored(window, rank, settle):
    catalogue.load_model("deeprare").fault = UserError("No weights.")
    rank.board.add(["deeprare", "detectors"])
    settle()
    assert rank.board.names == list(rank.board.evaluation.models) == ["default", "rare", "detectors"]
    assert window.banner.text.text() == "No weights."


def test_cancelling_drops_the_models_that_wait(window, rank, settle):
    catalogue.load_model("deeprare").gate.clear()
    rank.board.add(["deeprare", "detectors"])
    window.session.jobs.cancel("rank: score")
    settle()
    assert rank.board.names == ["default", "rare"]


def test_removing_and_switching_the_windows_model(window, rank, settle):
    rank.board.remove("default")
    window.session.set_model("deeprare")
    settle()
    assert rank.board.names == ["deeprare", "default", "rare"]
    rank.show_page(rank.leaderboard)
    rank.leaderboard.table.selectRow(rank.leaderboard.listed.index("rare"))
    rank.leaderboard.remove.click()
    settle()
    assert set(rank.board.evaluation.models) == {"deeprare", "default"} and "rare" not in rank.leaderboard.listed


def test_a_model_with_the_same_maps_takes_the_row_of_the_one_it_was_made_from(window, settle, study, model):
    model.version = catalogue.load_model("aligned").version = "same network"
    catalogue.load_model("retrained").version = "other network"
    session = settle(study)
    session.set_model("aligned")
    assert list(settle().leaderboard.scoreboard.models) == ["aligned"]
    session.set_model("retrained")
    assert list(settle().leaderboard.scoreboard.models) == ["retrained", "aligned"]


def test_other_data_drop_the_results_and_saved_state_brings_them_back(window, rank, settle, study):
    rank.board.choose("rare", "default")
    rank.show_page(rank.gallery)
    state = json.loads(json.dumps(rank.saved_state()))
    window.session.opener.close_all()
    assert rank.board.evaluation is None and rank.board.names == []
    settle(study)
    rank.restore_state(state)
    settle()
    assert rank.board.pair == ("rare", "default") and rank.saved_state() == state


def test_table_histogram_and_scatter_are_linked(window, rank, settle, qtbot):
    page = rank.versus
    rank.show_page(page)
    assert names(page.table) == ["b-all.png", "a-half.png", "c-none.png"]
    assert page.paired.gain[1] == pytest.approx(gain(rank, "default", "b-all.png") - gain(rank, "rare", "b-all.png"))
    settle()
    page.scatter.grab()
    # Where all fixations are on the square, A gains bits and B loses them, so that point is up and to the left.
    across, up = page.scatter._sides[0].getData()
    assert across[up.argmax()] < 0 < up.max()
    place = page.scatter.getPlotItem().vb.mapViewToScene(QPointF(page.paired.b[2], page.paired.a[2]))
    qtbot.mouseClick(page.scatter.viewport(), Qt.MouseButton.LeftButton, pos=page.scatter.mapFromScene(place))
    assert window.session.selected.name == "c-none.png" and page.table.currentIndex().row() == 2
    page.histogram.pick(page.histogram.counts.nonzero()[0][-1])
    assert names(page.table) == ["b-all.png"] and list(page.scatter.rows) == [1]
    rank.a.setCurrentIndex(rank.a.findData("rare"))
    rank.a.activated.emit(0)
    assert rank.board.pair == ("rare", "default") and names(page.table) == ["c-none.png", "a-half.png", "b-all.png"]


def test_the_canvases_share_scale_and_zoom_and_show_where_bits_are_gained(window, rank, settle):
    page = rank.versus
    rank.look_closer(window.session.dataset.stimuli[0])
    settle()
    left, right = page.viewers
    assert left.colour_bar.layer.levels == right.colour_bar.layer.levels
    before = right.canvas.view.viewRect().width()
    left.canvas.zoom(2)
    assert right.canvas.view.viewRect().width() == pytest.approx(before / 2, rel=0.02)
    page.view.setCurrentIndex(page.view.findData("difference"))
    settle()
    layer = left.colour_bar.layer
    assert layer.value_at(112 / 160, 32 / 120) > 0 > layer.value_at(36 / 160, 96 / 120)
    # At 24 pixels a degree the image has 33.3 square degrees, and the map adds up to A's lead in millibits.
    lead = gain(rank, "default", "a-half.png") - gain(rank, "rare", "a-half.png")
    assert layer.values.mean() * 160 * 120 / 24**2 == pytest.approx(1000 * lead, rel=0.02)


def test_galleries(rank, settle):
    def shown(page, kind):
        rank.show_page(page)
        page.kind.setCurrentIndex(page.kind.findData(kind))
        settle()
        page.grab()
        return [stimulus.name for stimulus, _ in page.view.sheet.rows]

    assert shown(rank.gallery, "worst")[0] == "c-none.png"
    assert shown(rank.gallery, "behind") == ["c-none.png"]
    assert rank.gallery.view.sheet.headers == ["Fixations", "A: Saliency Studio", "B: RARE"]
    assert shown(rank.failures, "failures") == []
    rank.failures.menu.actions()[1].trigger()
    assert shown(rank.failures, "failures") == ["c-none.png"] and shown(rank.failures, "successes") == ["b-all.png"]


def test_lost_bits_name_the_concept(rank, settle, monkeypatch):
    found = {"faces": (Detection("face", 100, 20, 130, 50, 1),), "text": ()}
    monkeypatch.setattr(lost_bits, "detect", lambda kind, *_: found[kind])
    rank.board.choose("rare", "default")
    rank.show_page(rank.concepts)
    rank.concepts.reference.setCurrentIndex(1)
    rank.concepts.start.click()
    settle()
    assert [row[:3] for row in rank.concepts.table.texts()] == [
        ["face", "2", "50.0%"],
        ["everything else", "2", "50.0%"],
    ]


def test_verifying(window, rank, settle, monkeypatch):
    pytest.importorskip("pysaliency")
    rank.show_page(rank.leaderboard)
    rank.leaderboard.verify.click()
    settle()
    dialog = window.findChild(actions.TableDialog)
    assert "agrees" in dialog.text.text() and len(dialog.table.texts()) == 7
    monkeypatch.setattr(leaderboard, "has_pysaliency", lambda: False)
    rank.leaderboard.refresh()
    assert not rank.leaderboard.verify.isEnabled()


def test_exports(window, rank, settle, tmp_path, monkeypatch):
    monkeypatch.setattr(file_actions, "ask_save_path", lambda _, __, name, ___: tmp_path / name)
    actions.export_scores(window.context)
    actions.export_maps(window.context, "default")
    settle()
    rows = list(csv.DictReader((tmp_path / "study-leaderboard.csv").read_text("utf-8-sig").splitlines()))
    assert [row["model"] for row in rows] == ["gold standard", "default", "rare", "centerbias"]
    with h5py.File(tmp_path / "default.hdf5") as file:
        assert len(file) == 4 and np.exp(file["d-unseen.png"][()]).sum() == pytest.approx(1, abs=1e-4)


def test_boxes_are_a_layer():
    def layers(found):
        return list(_boxes(LayerInputs(None, None, prediction=Prediction(np.zeros((2, 2)), boxes=found))))

    [layer] = layers((Detection("text", 1, 2, 5, 4, 1),))
    assert layer.lines[0].points[:5].tolist() == [[1, 2], [5, 2], [5, 4], [1, 4], [1, 2]]
    assert layers(None) == []
