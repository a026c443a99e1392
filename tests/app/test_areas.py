import csv

import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from salengine.data.areas import Area
from salstudio.areas import actions
from salstudio.areas.panel import AreasPanel, AreaTools
from salstudio.explore.workspace import Explore
from salstudio.widgets import file_actions

LEFT, KEY = Qt.MouseButton.LeftButton, Qt.Key
SQUARE = Area("Square", "rectangle", ((100, 20), (130, 50)))


@pytest.fixture
def explore(window, settle, study):
    settle(study).select(window.session.dataset.stimuli[0])
    settle()
    return window.workspace(Explore)


@pytest.fixture
def drag(explore, qtbot):
    """Presses at the first place on the image, and releases at the last."""
    canvas = explore.viewer.canvas

    def drag(*places):
        QApplication.processEvents()
        points = [canvas.mapFromScene(canvas.view.mapViewToScene(QPointF(*place))) for place in places]
        qtbot.mousePress(canvas.viewport(), LEFT, pos=points[0])
        for point in map(QPointF, points[1:]):
            move = QMouseEvent(
                QEvent.Type.MouseMove, point, canvas.mapToGlobal(point), Qt.NoButton, LEFT, Qt.NoModifier
            )
            QApplication.sendEvent(canvas.viewport(), move)
        qtbot.mouseRelease(canvas.viewport(), LEFT, pos=points[-1])

    return drag


def boxes(session):
    return [pytest.approx(area.box, abs=0.8) for area in session.areas.on("a-half.png")]


def test_drawing_naming_moving_reshaping_and_undoing(explore, drag, qtbot):
    session = explore.session
    with qtbot.assertNotEmitted(session.image_clicked), qtbot.assertNotEmitted(session.box_dragged):
        explore.findChild(AreaTools).buttons["rectangle"].click()
        drag((10, 10))
        drag((130, 50), (120, 30), (100, 20))
        qtbot.keyClicks(explore.findChild(AreaTools).editors[0].name, "<b>Logo")
        qtbot.keyClick(explore.findChild(AreaTools).editors[0].name, KEY.Key_Return)
        assert boxes(session) == [(100, 20, 130, 50)] and session.areas.on("a-half.png")[0].name == "<b>Logo"
        drag((115, 35), (159, 45))
        assert boxes(session) == [(130, 30, 160, 60)]
        drag((130, 60), (90, 100))
        assert boxes(session) == [(90, 30, 160, 100)]
        qtbot.keyClick(explore.viewer.canvas, KEY.Key_Delete)
    with qtbot.waitSignal(session.image_clicked):
        drag((5, 5))
    assert boxes(session) == []
    session.step(1)
    for _ in range(3):
        session.areas.undo()
    assert boxes(session) == [(100, 20, 130, 50)] and session.selected.name == "a-half.png"
    session.areas.redo()
    assert boxes(session) == [(130, 30, 160, 60)]


def test_a_polygon_closes_at_its_first_corner_and_escape_ends_editing(explore, drag, qtbot):
    explore.findChild(AreaTools).buttons["polygon"].click()
    for corner in ((20, 20), (80, 20), (50, 90), (20, 20)):
        drag(corner)
    [area] = explore.session.areas.on("a-half.png")
    assert (area.name, area.shape, len(area.points)) == ("Area 1", "polygon", 3)
    qtbot.keyClick(explore.findChild(AreaTools).editors[0].name, KEY.Key_Escape)
    qtbot.keyClick(explore.viewer.canvas, KEY.Key_Escape)
    with qtbot.waitSignal(explore.session.image_clicked):
        drag((50, 40))


def test_the_keyboard_alone_makes_an_area(explore, qtbot):
    explore.findChild(AreaTools).toggle("ellipse")
    qtbot.keyClick(explore.viewer.canvas, KEY.Key_Return)
    qtbot.keyClick(explore.findChild(AreaTools).editors[0].name, KEY.Key_Return)
    qtbot.keyClick(explore.viewer.canvas, KEY.Key_Left)
    qtbot.keyClick(explore.viewer.canvas, KEY.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    assert boxes(explore.session) == [(59, 45, 99, 76)]


def test_the_panel_and_the_export_agree_and_nothing_is_scored_again(window, explore, settle, tmp_path, monkeypatch):
    session, ranking = explore.session, explore.session.ranking
    session.areas.put("a-half.png", [SQUARE])
    settle()
    bars, surface, _ = window.findChild(AreasPanel).shares("Square")
    assert bars["Observed"] == 0.5 and surface == pytest.approx(900 / 19200) and 0.4 < bars["Predicted"] < 0.5
    assert session.ranking is ranking and session.annotated.areas == {"a-half.png": (SQUARE,)}
    monkeypatch.setattr(file_actions, "ask_save_path", lambda *_: tmp_path / "areas.csv")
    actions.export_areas(window.context)
    settle()
    [row] = csv.DictReader((tmp_path / "areas.csv").read_text("utf-8-sig").splitlines())
    assert float(row["predicted_share"]) == pytest.approx(bars["Predicted"])
    session.areas.undo()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "areas.csv"), ""))
    actions.import_areas(window.context)
    assert settle().areas.by_image == {"a-half.png": (SQUARE,)}
    actions.copy_to_all(window.context)
    assert len(session.areas.by_image) == 4


def test_two_designs_share_a_colour_scale_and_need_no_fixations(window, settle, study):
    Image.new("L", (320, 240)).save(study / "plain.png")
    session, pair = settle(study / "a-half.png", study / "plain.png"), window.workspace(Explore).pair
    alone = window.viewer.colour_bar.layer.levels
    session.areas.put("a-half.png", [SQUARE])
    pair.toggle()
    settle()
    pair.copy.click()
    settle()
    assert pair.viewer.colour_bar.layer.levels == window.viewer.colour_bar.layer.levels == alone
    with_square, plain = pair.rows["Square"]
    assert with_square > 0.4 and plain == pytest.approx(900 / 19200)
    assert window.viewer.picture().width() > 1.9 * pair.viewer.picture().width()
    pair.toggle()
    assert not pair.viewer.isVisible() and session.beside is None
