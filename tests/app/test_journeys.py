"""The tutorial's three journeys, through the menus and buttons that it names, and one real start."""

import csv
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageGrab
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog
from reporting import pdf_pages

from salstudio.areas.panel import AreaTools
from salstudio.compare.workspace import Compare
from salstudio.explore.workspace import Explore
from salstudio.models.align_dialog import AlignDialog
from salstudio.rank.workspace import Rank
from salstudio.report.workspace import Report
from salstudio.semantics.explain_panel import ExplainPanel
from salstudio.semantics.workspace import Semantics
from salstudio.widgets import file_actions

LEFT = Qt.MouseButton.LeftButton
TOBII = (
    "Recording timestamp [ms]\tParticipant name\tRecording resolution height [px]\tRecording resolution width [px]\t"
    "Presented Media name\tPresented Media width [px]\tPresented Media height [px]\t"
    "Presented Media position X [DACS px]\tPresented Media position Y [DACS px]\tEye movement type\t"
    "Eye movement event duration [ms]\tEye movement type index\tFixation point X [DACS px]\tFixation point Y [DACS px]"
)


@pytest.fixture
def model(request, monkeypatch):
    """Real models: the shipped one, or where there is a `world`, a small one that knows its shapes."""
    if "world" in request.fixturenames:
        world = request.getfixturevalue("world")
        monkeypatch.setattr("salstudio.state.session.DEFAULT_MODEL", str(world.aligned))
        monkeypatch.setattr("salengine.training.recipe.preset", lambda *_: world.recipe(epochs=5))


class User:
    """Finds things by their titles, answers the file dialog with a `path`, and waits for the work to end."""

    def __init__(self, window, qtbot, monkeypatch):
        self.window, self._qtbot, self._path = window, qtbot, None
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(self._path))
        monkeypatch.setattr(file_actions, "ask_save_path", lambda *_: self._path)

    def choose(self, title, path=None):
        [action] = [one for one in self.window.findChildren(QAction) if one.text().replace("&", "") == title]
        self._use(action, action.trigger, path)

    def press(self, title, path=None):
        button = self.find(title)
        self._use(button, button.click, path)

    def find(self, title):
        def shown():
            return [b for b in self.window.findChildren(QAbstractButton) if b.text() == title and b.isVisible()]

        self._qtbot.waitUntil(lambda: any(one.isEnabled() for one in shown()), timeout=60_000)
        return shown()[0]

    def wait(self):
        self._qtbot.waitUntil(lambda: self.window.session.jobs.idle, timeout=120_000)
        QApplication.processEvents()

    def _use(self, control, use, path):
        assert control.isEnabled()
        self._path = path
        use()
        self.wait()


@pytest.fixture
def user(window, qtbot, monkeypatch):
    return User(window, qtbot, monkeypatch)


def write_screenshots(folder):
    """The button lies from 40, 150 to 160, 200 in the first, and 260 pixels to the right of that in the others."""
    folder.mkdir()
    for index in range(5):
        page, left = Image.new("RGB", (480, 300), "white"), 300 if index else 40
        pen = ImageDraw.Draw(page)
        pen.text((left, 50 + 5 * index), "Go further", "black", font_size=28)
        pen.rounded_rectangle((left, 150, left + 120, 200), 8, "#e8590c")
        pen.text((left + 20, 163), "Sign up", "white", font_size=22)
        page.save(folder / f"Home {'ABCDE'[index]}.png")
    return folder


def test_a_designer_measures_a_button_compares_two_versions_asks_why_and_gets_one_page(user, window, qtbot, tmp_path):
    user.press("Open a folder…", write_screenshots(tmp_path / "designs"))
    explore = window.workspace(Explore)
    canvas = explore.viewer.canvas

    def at(x, y):
        return canvas.mapFromScene(canvas.view.mapViewToScene(QPointF(x, y)))

    user.choose("Draw a rectangle")
    qtbot.mousePress(canvas.viewport(), LEFT, pos=at(40, 150))
    qtbot.mouseMove(canvas.viewport(), at(160, 200))
    qtbot.mouseRelease(canvas.viewport(), LEFT, pos=at(160, 200))
    qtbot.keyClicks(explore.findChild(AreaTools).editors[0].name, "Button\r")
    user.wait()

    # The tool for moving areas is still in hand.
    qtbot.mouseClick(canvas.viewport(), LEFT, pos=at(100, 175))
    user.wait()
    why = window.findChild(ExplainPanel).why
    assert why.total > 1 and sum(bits for _, bits in why.parts()) == pytest.approx(why.total, abs=1e-3)

    user.choose("Side by side")
    user.press("Copy A's areas to B")
    user.wait()
    assert window.session.areas.on("Home B.png")[0].box == pytest.approx((300, 150, 420, 200), abs=3)
    with_button, moved = explore.pair.rows["Button"]
    assert min(with_button, moved) > 120 * 50 / (480 * 300)

    user.choose("Report")
    user.press("Export PDF…", tmp_path / "page.pdf")
    [page] = pdf_pages(tmp_path / "page.pdf")
    assert all(text in page for text in ("Home A.png", "Button", f"{with_button:.1%}", "Why the peak"))


def write_tobii_experiment(world, folder):
    """Each image was shown at five times its size, in the middle of the screen."""
    shutil.copytree(world.data, folder, ignore=shutil.ignore_patterns("*.csv"))
    with (world.data / "gaze.csv").open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["subject"])
    lines = [
        f"{300 * n}\t{row['subject']}\t1080\t1920\t{row['image']}\t1000\t750\t460\t165\tFixation\t250\t{n + 1}\t"
        f"{460 + int(5 * float(row['x']))}\t{165 + int(5 * float(row['y']))}"
        for n, row in enumerate(rows)
    ]
    (folder / "Data export.tsv").write_text("\n".join([TOBII, *lines]), "utf-8-sig")
    groups = sorted({f"{row['subject']},{row['group']}" for row in rows})
    (folder / "participants.csv").write_text("\n".join(["Participant,Group", *groups]))
    return folder


def test_a_psychologist_compares_two_groups_and_takes_a_figure_and_the_methods(world, user, window, tmp_path):
    user.choose("Open folder…", write_tobii_experiment(world, tmp_path / "experiment"))
    assert "participants.csv has no x and y, but seems to list viewers" in window.banner.text.text()
    user.press("Use it for groups…")
    user.press("Import")
    assert not window.banner.isVisible()

    user.choose("Compare")
    user.press("Compare")
    compare = window.workspace(Compare)
    clearest = compare.session.comparison.between("calm", "keen")[0]
    assert clearest.concept == "triangle" and clearest.difference < 0 and clearest.p_adjusted < 0.05
    # The triangle has the same colour on the map as its bar has in the list.
    [layer], (left, top, right, bottom) = compare.viewer.scene.layers, world.boxes["scene00.png"]["triangle"]
    assert layer.value_at((left + right) / 400, (top + bottom) / 300) < 0
    assert f"#{layer.colours[0].tobytes().hex()}" == compare.scan.bars.rows[0].bars[0].colour

    report = window.workspace(Report)
    for item in report.sections.entries():
        if item.text() not in ("Comparison of conditions", "Methods"):
            item.setCheckState(Qt.CheckState.Unchecked)
    user.choose("Report")
    report.sections.keyboardSearch("Methods")
    user.press("Copy the text")
    methods = QApplication.clipboard().text()
    assert all(
        text in methods for text in ("Tobii Pro Lab", "calm (n = 8)", "viewers and images as random", "References")
    )
    assert methods.count("1920x1080") == 1 and str(tmp_path) not in methods
    report.sections.setCurrentRow(0)
    user.press("Export…", tmp_path / "figure.svg")
    assert ">keen<" in (tmp_path / "figure.svg").read_text("utf-8")


def write_maps(world, folder):
    """They find the disc, except on two images, where they take the square for it."""
    folder.mkdir()
    for index, (name, boxes) in enumerate(world.boxes.items()):
        values = Image.new("L", (200, 150))
        ImageDraw.Draw(values).ellipse(boxes["square" if index in (3, 7) else "disc"], 255)
        values.save(folder / name)
    return folder


def test_a_modeller_scores_their_maps_finds_the_failures_and_trains_and_aligns_a_model(world, user, window, tmp_path):
    user.choose("Open folder…", world.data)
    user.choose("Rank")
    rank = window.workspace(Rank)
    rank.add_menu.aboutToShow.emit()
    user.choose("A folder of maps made elsewhere…", write_maps(world, tmp_path / "mine"))
    assert rank.leaderboard.isVisible() and f"maps:{tmp_path / 'mine'}" in rank.leaderboard.listed
    assert "Calibration of Maps: mine" in rank.leaderboard.notes.text()

    rank.show_page(rank.gallery)
    rank.a.setCurrentText("Maps: mine")
    rank.a.activated.emit(0)
    rank.gallery.kind.setCurrentText("Worst for A")
    user.wait()
    assert {stimulus.name for stimulus, _ in rank.gallery.view.sheet.rows[:2]} == {"scene03.png", "scene07.png"}

    user.choose("Train a model…")
    user.press("Train")
    user.press("Use this model")
    assert window.session.ranking.by_key["ig"].mean > 0.3

    user.choose("Align with concepts…")
    dialog = window.findChild(AlignDialog)
    dialog.annotations.text.setText(str(world.masks))
    for box in dialog.labels.values():
        box.setChecked(False)
    user.press("Align")
    semantics = window.workspace(Semantics)
    effects = {name: concept.effect for name, concept in semantics.weights.concepts.items()}
    assert semantics.isVisible() and window.models.currentText() == "My model, aligned"
    assert max(effects, key=effects.get) == "disc"


@pytest.fixture
def display():
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb, a virtual X11 display")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def test_the_program_starts_on_a_real_display_and_shows_the_image_that_it_was_given(display, tmp_path):
    def green_pixels():
        red, green, blue = np.asarray(ImageGrab.grab(xdisplay=display), int).transpose(2, 0, 1)
        return np.count_nonzero(green > np.maximum(red, blue) + 60)

    Image.new("RGB", (400, 300), "#00e000").save(tmp_path / "green.png")
    command, log = [sys.executable, "-m", "salstudio", "green.png"], tmp_path / "errors.txt"
    environment = os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
    with log.open("w") as errors, subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=errors) as program:
        try:
            deadline = time.monotonic() + 90
            while green_pixels() < 100_000:
                assert program.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.25)
            program.terminate()
            assert program.wait(90) == 0
        finally:
            program.kill()
    assert "Traceback" not in log.read_text()
