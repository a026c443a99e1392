import math

import pytest
from PySide6.QtCore import QPointF, Qt

from salengine.data.exclusions import Exclusion
from salengine.data.filters import EVERYTHING, Filter
from salengine.study.study import SavedStudy
from salstudio.explore.panels import NotesPanel, TagsPanel
from salstudio.explore.workspace import Explore
from salstudio.gaze.exclusions_dialog import ExclusionsDialog
from salstudio.gaze.replay import ReplayBar
from salstudio.gaze.scale_dialog import ScaleDialog
from salstudio.widgets.overlay import Scanpaths


@pytest.fixture
def session(settle, study):
    """Each viewer looks at the square for 200 ms and then away; s2 and s3 are the group "late"."""
    header, *rows = (study / "gaze.csv").read_text().splitlines()
    rows = (f"{row},200,{'late' if row.split(',')[1] > 's1' else 'early'}" for row in rows)
    (study / "gaze.csv").write_text("\n".join([f"{header},duration,group", *rows]))
    return settle(study)


def shown(session):
    return len(next(layer for layer in session.scene.layers if layer.name == "Fixations").x)


def test_views_and_scores_follow_the_filter_bar(window, session, settle):
    bar, auc = window.filter_bar, lambda: session.evaluation.models[session.model].per_image["a-half.png"]["auc"]
    before = auc()
    window.show_workspace("Rank")
    bar.end.setValue(200)
    bar.groups.list.item(0).setCheckState(Qt.CheckState.Unchecked)
    bar.apply()
    assert shown(settle()) == 2 and auc() > before + 0.1 and window.tabs.currentIndex() == 1
    assert bar.groups.text() == "Group: late" and bar.effect.text() == "Keeps 6 of 24 fixations"
    assert "keeps 6 of 24" in window.findChild(NotesPanel).text.text()
    bar.clear.click()
    assert shown(settle()) == 8 and auc() == before and (bar.end.value(), bar.groups.chosen()) == (0, {})


def test_a_filter_that_leaves_nothing_is_refused(window, session, settle):
    dataset = session.dataset
    window.filter_bar.start.setValue(5000)
    window.filter_bar.apply()
    assert settle().dataset is dataset and session.data.work.filter == EVERYTHING
    assert "No fixation passes" in window.banner.text.text() and window.filter_bar.start.value() == 0


def test_images_are_tagged_and_filtered_by_tag(window, session, settle, qtbot):
    field = window.findChild(TagsPanel).field
    qtbot.keyClicks(field, "bright, odd")
    session.step(1)
    settle()
    assert field.text() == "" and window.filter_bar.tags.list.count() == 2
    session.data.set_filter(Filter(tags=("odd",)))
    assert list(settle().ranking.names) == ["a-half.png"] and field.text() == "bright, odd"
    session.data.set_tags("a-half.png", ())
    assert len(settle().dataset.stimuli) == 4 and "filter was cleared" in window.banner.text.text()


def test_pixels_per_degree_are_assumed_until_given(window, session, settle):
    assert window.filter_bar.scale.text() == "24 px per degree (assumed)"
    window.filter_bar.scale.click()
    dialog = window.findChild(ScaleDialog)
    for field, value in ((dialog.pixels, 1920), (dialog.centimetres, 53), (dialog.distance, 60), (dialog.zoom, 200)):
        field.setValue(value)
    dialog.accept()
    assert settle().evaluation.dataset.blur_px == 18.97 and window.filter_bar.scale.text() == "19 px per degree"


def test_a_scanpath_is_replayed(window, session, qtbot):
    explore = window.workspace(Explore)
    replay, canvas = explore.findChild(ReplayBar), explore.viewer.canvas
    replay.play()
    [item] = [item for item in canvas.scene().items() if isinstance(item, Scanpaths)]
    assert (item.viewer, item.until_ms, replay.slider.maximum()) == ("s0", 0, 400)
    qtbot.waitUntil(lambda: item.until_ms == math.inf, timeout=60_000)

    def disc_at(x, y):
        point = canvas.mapFromScene(canvas.view.mapViewToScene(QPointF(x, y)))
        colour = canvas.grab().toImage().pixelColor(point.x() - 7, point.y())
        return colour.blue() > 180 > colour.red()

    assert disc_at(110, 30) and disc_at(34, 94) and replay.clock.text() == "about 0.40 s"
    replay.slider.setValue(199)
    assert disc_at(110, 30) and not disc_at(34, 94)


def test_clearing_the_filter_does_not_readmit_an_excluded_viewer(window, settle, study):
    session, bar = settle(study), window.filter_bar
    bar.exclusions.click()
    dialog = window.findChild(ExclusionsDialog)
    dialog.viewer.setCurrentText("s0")
    dialog.reason.setText("poor calibration")
    dialog.exclude()
    settle()
    bar.viewers.list.item(0).setCheckState(Qt.CheckState.Checked)
    bar.apply()
    assert settle().dataset.viewers == {"s1"}
    bar.clear.click()
    assert settle().dataset.viewers == {"s1", "s2", "s3"} and bar.exclusions.text() == "1 exclusion"
    assert SavedStudy.open(session.autosave.folder).work.exclusions == (Exclusion("s0", reason="poor calibration"),)
    dialog.list.selectAll()
    dialog.readmit()
    assert settle().dataset.viewers == {"s0", "s1", "s2", "s3"}
    dialog.accept()
