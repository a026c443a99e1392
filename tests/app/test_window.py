import math
import re

import numpy as np
import pytest
from matplotlib import colormaps
from PIL import Image
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDropEvent, QGuiApplication, QImage, QMouseEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLabel

from salengine.data.areas import Area
from salengine.data.images import Stimulus
from salengine.settings import Settings
from salstudio.explore.panels import LayersPanel, ScoresPanel
from salstudio.explore.workspace import Explore
from salstudio.menus import MENUS, Command
from salstudio.state.layers import Appearance, density_layer
from salstudio.widgets import file_actions, thumbnails
from salstudio.widgets.settings_dialog import SettingsDialog, open_settings

LEFT = Qt.MouseButton.LeftButton


def place(canvas, x, y):
    QApplication.processEvents()
    return canvas.mapFromScene(canvas.view.mapViewToScene(QPointF(x, y)))


def command(window, title):
    [action] = [one for one in window.findChildren(QAction) if one.text() == title]
    return action


def test_a_drop_opens_and_is_never_a_move(window, settle, study):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(study)])
    offered = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    event = QDropEvent(QPointF(500, 300), offered, content, LEFT, Qt.KeyboardModifier.ShiftModifier)
    window.dropEvent(event)
    assert event.dropAction() == Qt.DropAction.CopyAction and settle().dataset.name == "study"


def test_a_pasted_picture_gets_a_lasting_file(window, settle, study, home):
    QGuiApplication.clipboard().setImage(QImage(str(study / "a-half.png")))
    file_actions.paste(window.context)
    QGuiApplication.clipboard().clear()
    scene = settle().scene
    assert scene.analysed and scene.stimulus.path.parent == home / "Pasted" and scene.photo[30, 110, 0] == 255


def test_the_canvas_reports_image_pixels(window, settle, study, qtbot):
    session, canvas = settle(study), window.viewer.canvas
    with qtbot.waitSignal(session.image_clicked) as click:
        qtbot.mouseClick(canvas.viewport(), LEFT, pos=place(canvas, 115.5, 35.5))
    assert click.args == pytest.approx([115.5, 35.5], abs=0.5)
    # The square has e^3 times the density of the rest, and 900 of the 19,200 pixels.
    canvas.hovered.emit(115.5, 35.5)
    reading = re.fullmatch(r"x 115, y 35  ·  ([\d.]+) × chance", window.viewer.readout.text())
    assert float(reading[1]) == pytest.approx(math.e**3 / (1 + (math.e**3 - 1) * 900 / 19_200), rel=0.08)
    shift = Qt.KeyboardModifier.ShiftModifier
    with qtbot.waitSignal(session.box_dragged) as box:
        qtbot.mousePress(canvas.viewport(), LEFT, shift, place(canvas, 100, 20))
        for x in (120, 140):
            qtbot.wait(30)
            point = QPointF(place(canvas, x, 50))
            move = QMouseEvent(QEvent.Type.MouseMove, point, canvas.mapToGlobal(point), Qt.NoButton, LEFT, shift)
            QApplication.sendEvent(canvas.viewport(), move)
        qtbot.mouseRelease(canvas.viewport(), LEFT, shift, place(canvas, 140, 50))
    assert box.args == pytest.approx([100, 20, 140, 50], abs=0.5)


def test_layers_change_the_saved_view_and_last_across_images(window, settle, study, tmp_path, monkeypatch):
    session = settle(study)
    monkeypatch.setattr(file_actions, "ask_save_path", lambda *_: tmp_path / "view.png")

    def square():
        file_actions.save_view(window.context)
        settle()
        with Image.open(tmp_path / "view.png") as saved:
            return saved.getpixel((saved.width * 125 // 160, saved.width * 23 // 160))

    assert square()[2] < 230
    window.findChild(LayersPanel).rows["Density"].check.click()
    session.step(1)
    settle()
    assert square() == (255, 255, 255) and window.viewer.colour_bar.layer is None


def test_a_view_that_cannot_be_saved_says_why(window, settle, study, monkeypatch):
    settle(study / "a-half.png")
    monkeypatch.setattr(file_actions, "ask_save_path", lambda *_: study / "gaze.csv" / "view.png")
    file_actions.save_view(window.context)
    settle()
    assert window.banner.text.text().startswith("Cannot write")


def test_an_image_without_fixations_says_so(window, settle, study, qtbot):
    session, images = settle(study), window.workspace(Explore).images
    qtbot.keyClick(images, Qt.Key.Key_End)
    assert settle().scene.stimulus.name == "d-unseen.png" and images.summary(session.selected) == "No fixations"
    panel = window.findChild(ScoresPanel)
    assert "no fixations" in panel.summary.text() and not panel.values


def test_every_label_is_plain_and_the_window_fits_a_small_screen(window, settle, study):
    (study / "d-unseen.png").rename(study / f"&lt;b {'long' * 40}.png")
    settle(study).step(-1)
    settle()
    window.session.messages.warn("x" * 5000)
    assert {label.textFormat() for label in window.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 680


def test_no_page_widens_the_window_beyond_a_small_screen(window, settle, study):
    settle(study)
    rank_tabs = window.workspaces["Rank"].tabs
    for workspace, page in [*(("Rank", page) for page in range(rank_tabs.count())), ("Explore", 0)]:
        window.show_workspace(workspace)
        rank_tabs.setCurrentIndex(page)
        settle()
        assert window.width() == 1366, (workspace, page)


def test_themes_switch(window):
    def lightness(choice):
        window.theme.choose(choice)
        return window.grab().toImage().pixelColor(QPoint(20, 300)).lightness()

    assert lightness("Dark") < 50 and lightness("Light") > 200


def test_thumbnails_are_bounded(window, settle, study, monkeypatch):
    monkeypatch.setattr(thumbnails, "CACHED", 2)
    stimuli = [Stimulus.open(path) for path in study.glob("*.png")]
    for stimulus in stimuli:
        assert window.context.thumbnails.get(stimulus) is None
        settle()
    assert [window.context.thumbnails.get(stimulus) is not None for stimulus in stimuli] == [False, False, True, True]


def test_settings_are_checked_and_saved(window, tmp_path):
    open_settings(window.context)
    dialog = window.findChild(SettingsDialog)
    dialog.folder.text.setText(str(tmp_path / "absent"))
    dialog.accept()
    assert "not a folder" in dialog.problem.text() and Settings.load() == Settings()
    dialog.folder.text.setText(str(tmp_path))
    dialog.device.setCurrentIndex(dialog.device.findData("cpu"))
    dialog.cache.setValue(100)
    dialog.accept()
    assert Settings.load() == Settings(device="cpu", weights_folder=str(tmp_path), map_cache_mb=100)


def test_what_a_variable_sets_is_not_saved(window, monkeypatch):
    monkeypatch.setenv("SALSTUDIO_DEVICE", "cpu")
    open_settings(window.context)
    dialog = window.findChild(SettingsDialog)
    dialog.features.setValue(60_000)
    dialog.accept()
    assert Settings.load(environment=False) == Settings(feature_cache_mb=60_000)


def test_every_menu_command_runs_when_it_is_enabled(window, settle, study, monkeypatch):
    """Each file dialog is cancelled. An exception in any command fails the test."""
    monkeypatch.setattr(QDialog, "exec", lambda _: 0)
    monkeypatch.setattr(QFileDialog, "exec", lambda _: 0)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, **__: "")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: ("", ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([], ""))
    settle(study).areas.put("a-half.png", [Area("Logo", "rectangle", ((10, 10), (30, 30)))])
    # These leave the data or the program, or are slow and have tests of their own.
    skipped = {"Open samples", "Close all", "Quit", "Show the log", "Check this computer", "Train a model…"}
    ran = 0
    for one in (one for commands in MENUS.values() for one in commands if isinstance(one, Command)):
        if one.title.replace("&", "") not in skipped and one.needs(window.context):
            one.run(window.context)
            ran += 1
            for dialog in window.findChildren(QDialog):
                dialog.reject()
            window.show_workspace("Explore")
            settle()
    assert ran > 35


def test_a_sharp_peak_leaves_the_rest_of_a_density_visible():
    layer = density_layer("Density", "", Appearance(), np.zeros((1, 1)), peak=160)
    # At a sixteenth of the peak, the colour is a quarter of the way along the scale.
    assert layer.paint[len(layer.paint) // 16, :3].tolist() == list(colormaps["inferno"](0.25, bytes=True)[:3])


def test_no_two_commands_share_a_key(window):
    keys = [key.toString() for action in window.findChildren(QAction) for key in action.shortcuts() if key.count()]
    assert len(keys) == len(set(keys)) > 25


def test_a_saved_view_is_the_same_in_both_themes(window, settle, study):
    def saved(theme):
        window.theme.choose(theme)
        QApplication.processEvents()
        return window.viewer.picture()

    settle(study / "a-half.png")
    dark = saved("Dark")
    assert dark.pixelColor(dark.width() - 1, dark.height() - 1).name() == "#ffffff"
    assert dark == saved("Light")


def test_an_export_cannot_replace_the_open_data(window, settle, study, monkeypatch):
    settle(study)
    for name, export in (("b-all.png", "&Save view…"), ("gaze.csv", "&Export table…")):
        before = (study / name).read_bytes()
        monkeypatch.setattr(file_actions, "ask_save_path", lambda *_, name=name: study / name)
        command(window, export).trigger()
        settle()
        assert (study / name).read_bytes() == before
        assert f"{name} is part of" in window.banner.text.text()


def test_undo_leaves_areas_alone_where_they_are_out_of_sight(window, settle, study, qtbot):
    areas = settle(study / "a-half.png").areas
    areas.put("a-half.png", [Area("Logo", "rectangle", ((10, 10), (30, 30)))])
    with qtbot.waitActive(window):
        window.activateWindow()
    window.show_workspace("Compare")
    qtbot.keyClick(window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert len(areas.on("a-half.png")) == 1
    window.show_workspace("Explore")
    qtbot.keyClick(window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert areas.on("a-half.png") == ()


def test_an_image_that_was_added_by_itself_can_be_removed(window, settle, study):
    settle(study / "a-half.png", study / "b-all.png")
    file_actions.remove_image(window.context)
    assert [stimulus.name for stimulus in settle().dataset.stimuli] == ["b-all.png"]
    file_actions.remove_image(window.context)
    assert settle().dataset is None
    settle(study)
    file_actions.remove_image(window.context)
    assert "came with its folder" in window.banner.text.text() and len(settle().dataset.stimuli) == 4
