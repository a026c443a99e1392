import numpy as np
import pytest
from PySide6.QtCore import Qt

import salengine as sal
from salengine.data.areas import Area
from salstudio.areas.panel import AreasPanel, AreaTools
from salstudio.explore.workspace import Explore
from salstudio.gaze.order_panel import OrderPanel
from salstudio.gaze.replay import ReplayBar
from salstudio.rank.workspace import Rank
from salstudio.widgets.forms import select
from salstudio.widgets.overlay import Scanpaths

SQUARE = Area("Square", "rectangle", ((100, 20), (130, 50)))


@pytest.fixture
def panel(window, settle, study, qtbot):
    settle(study).select(window.session.dataset.stimuli[0])
    settle()
    found = window.findChild(OrderPanel)
    qtbot.waitUntil(found.isVisible)
    return found


def shown_map(window):
    return window.workspace(Explore).viewer.colour_bar.layer


def test_the_viewing_time_sets_the_map_and_the_share_who_look(window, panel, settle):
    session, image = window.session, window.session.selected
    session.areas.put(image.name, [SQUARE])
    usual = settle().areas.seen[image.name]["Square"]
    [exported] = session.study.measure_areas(progress=False).measures[image.name]
    assert (exported.predicted_seen, exported.predicted_within_ms) == (usual.seen, 3000)
    assert window.findChild(AreaTools).editors[0]._caption("Square") == f"  {usual.rounded} will look, 4 of 4 looked"

    select(panel.span, 500)
    assert settle().areas.seen[image.name]["Square"].seen < usual.seen - 0.2
    assert "Will look in 0.5 s" in window.findChild(AreasPanel).forecast("Square")
    assert shown_map(window).name == "First 0.5 s"
    select(panel.span, 0)
    assert shown_map(window).name == "Density"


def test_a_clicked_path_changes_the_next_map_and_stays_with_its_image(window, panel, settle, qtbot):
    session, canvas = window.session, window.workspace(Explore).viewer.canvas
    panel.clicking.setChecked(True)
    with qtbot.assertNotEmitted(session.image_clicked):
        for place in ((20.0, 100.0), (40.0, 100.0)):
            canvas.clicked.emit(*place)
    settle()
    expected = sal.next_fixation(session.selected, [(20, 100), (40, 100)])
    near_the_path = shown_map(window).value_at(50 / 160, 100 / 120)
    assert near_the_path == pytest.approx(np.exp(expected[100, 50]) * 160 * 120, rel=0.05)
    assert [row.label for row in panel.cues.rows][:3] == ["static map", "distance", "direction"]
    assert not window.findChild(ReplayBar).isVisible()

    qtbot.mouseClick(
        panel.cues.viewport(), Qt.LeftButton, pos=panel.cues.visualRect(panel.cues.model().index(1)).center()
    )
    assert (shown_map(window).name, shown_map(window).unit) == ("Distance", "bits")
    session.step(1)
    settle()
    assert panel.path == []
    panel.clicking.setChecked(False)
    assert shown_map(window).name == "Density"


def test_a_simulated_viewer_is_replayed_beside_a_real_one(window, panel, settle):
    window.session.toggle_layer("Scanpaths")
    panel.simulated.setChecked(True)
    settle()
    replay, canvas = window.findChild(ReplayBar), window.workspace(Explore).viewer.canvas
    replay.slider.setValue(300)
    items = [item for item in canvas.scene().items() if isinstance(item, Scanpaths)]
    assert {(item.viewer, item.until_ms) for item in items} == {("s0", 300), ("simulated 01", 300)}


def test_rank_scores_scanpaths_until_the_models_change(window, settle, study):
    settle(study)
    window.show_workspace("Rank")
    rank = window.workspace(Rank)
    rank.show_page(rank.scanpaths)
    rank.scanpaths.start.click()
    settle()
    [[_, images, fixations, whole, static, history, _]] = rank.scanpaths.table.texts()
    whole, static, history = (float(text.replace("−", "-")) for text in (whole, static, history))
    assert (images, fixations) == ("3", "24") and whole == pytest.approx(static + history, abs=0.002)
    assert static == pytest.approx(window.session.evaluation.models["default"].means()["ig"], abs=0.001)
    rank.board.add(["rare"])
    settle()
    assert rank.scanpaths.scores is None and rank.scanpaths.start.isEnabled()
