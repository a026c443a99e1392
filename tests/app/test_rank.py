import csv

import pytest
from PySide6.QtCore import Qt

from salengine.data.images import Stimulus
from salengine.figures.colours import AHEAD, BEHIND
from salengine.models.training_images import TrainingImages
from salstudio.rank.workspace import Rank
from salstudio.widgets import file_actions


@pytest.fixture
def rank(window):
    return window.workspace(Rank)


def listed(rank, column=1):
    cells = rank.table.cells
    return [cells.index(row, column).data() for row in range(cells.rowCount())]


def test_images_are_ranked_sorted_and_searched(rank, settle, study):
    settle(study)
    assert listed(rank) == ["b-all.png", "a-half.png", "c-none.png", "d-unseen.png"]
    assert "Information gain is measured against" in rank.images.notes.text()
    rank.table.horizontalHeader().setSortIndicator(2, Qt.SortOrder.AscendingOrder)
    assert listed(rank) == ["c-none.png", "a-half.png", "b-all.png", "d-unseen.png"]
    rank.table.horizontalHeader().setSortIndicator(1, Qt.SortOrder.DescendingOrder)
    assert listed(rank) == ["d-unseen.png", "c-none.png", "b-all.png", "a-half.png"]
    rank.table.horizontalHeader().setSortIndicator(2, Qt.SortOrder.AscendingOrder)
    rank.images.search.setText("PNG al")
    assert (
        listed(rank) == ["a-half.png", "b-all.png"]
        and rank.images.count.text() == "2 of 4 images  ·  the means are over 3"
    )


def test_a_bar_lists_its_images(rank, settle, study):
    settle(study)
    assert rank.images.histogram.counts.sum() == 3
    colours = [brush.name() for brush in rank.images.histogram._bars.opts["brushes"]]
    assert (colours[0], colours[-1]) == (BEHIND, AHEAD)
    rank.images.histogram.pick(rank.images.histogram.counts.nonzero()[0][-1])
    assert listed(rank) == ["b-all.png"]


def test_a_row_opens_its_image(window, rank, settle, study, qtbot):
    settle(study)
    window.show_workspace("Rank")
    rank.table.selectRow(2)
    rank.table.activated.emit(rank.table.currentIndex())
    scene = settle().scene
    assert scene.stimulus.name == "c-none.png" and {"Density", "Fixations"} <= {layer.name for layer in scene.layers}
    assert not rank.isVisible()


def test_training_images_are_flagged_and_left_out_of_the_mean(rank, settle, study, model):
    model.trained_on = TrainingImages([Stimulus.open(study / "b-all.png").digest()])
    gain = settle(study).ranking.by_key["ig"]
    assert listed(rank, rank.table.cells.columnCount() - 1) == ["Trained on", "", "", "No fixations"]
    assert gain.mean == pytest.approx(gain.values[[0, 2]].mean())


def test_a_model_that_was_trained_on_every_image_is_said_to_be(window, rank, settle, study, model):
    model.trained_on = TrainingImages([Stimulus.open(path).digest() for path in study.glob("*.png")])
    settle(study)
    assert "no means, since the model was trained on all" in rank.images.count.text()
    window.show_workspace("Rank")
    rank.show_page(rank.gallery)
    settle()
    assert "trained on all of these images" in rank.gallery.text.text()


def test_the_export_has_the_listed_rows_and_no_formulas(window, settle, study, tmp_path, monkeypatch):
    (study / "d-unseen.png").rename(study / "=1+1.png")
    session = settle(study)
    monkeypatch.setattr(file_actions, "ask_save_path", lambda *_: tmp_path / "table.csv")
    window.workspace(Rank).images.export()
    settle()
    first, *_, last = csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines())
    assert float(first["ig"]) == session.evaluation.models[session.model].per_image["b-all.png"]["ig"]
    assert (last["image"], last["ig"], last["note"]) == ("'=1+1.png", "", "No fixations")


def test_cancelled_scoring_can_be_run_again(window, rank, settle, study, model, qtbot):
    model.gate.clear()
    window.session.opener.add([study])
    qtbot.waitUntil(lambda: window.session.scoring is window.jobs_panel.current.job, timeout=60_000)
    window.jobs_panel.current.cancel.click()
    model.gate.set()
    assert settle().ranking is None and rank.empty_state.title.text() == "Scoring was cancelled"
    window.session.refresh()
    assert settle().ranking is not None


def test_failed_scoring_shows_its_reason(window, rank, settle, study, model):
    model.fault = RuntimeError("out of memory")
    settle(study)
    assert "out of memory" in rank.empty_state.text.text() and "out of memory" in window.jobs_panel.current.text.text()
