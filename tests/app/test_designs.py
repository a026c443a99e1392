import os

import pypdfium2
from pages import page, screen
from PIL import Image

from salengine.data.areas import Area
from salstudio.explore.designs import Designs
from salstudio.explore.panels import ViewportPanel
from salstudio.explore.workspace import Explore
from salstudio.semantics.explain_panel import ExplainPanel
from salstudio.widgets import file_actions

BUTTON = Area("button", "rectangle", ((80, 600), (180, 630)))


def test_variants_are_compared_and_exported_with_an_edited_summary(window, settle, tmp_path, monkeypatch):
    old = page(tmp_path / "old.png", screen((80, 600, 100, 30), shade=150))
    session = settle(old, page(tmp_path / "proposal.png", screen((520, 280, 200, 60))))
    session.areas.put("old.png", [BUTTON])
    window.show_workspace("Designs")
    designs = window.workspace(Designs)
    designs.variants.item(1).setText("Bigger")
    designs.compare()
    settle()
    assert designs.summary.toPlainText().startswith("The button is seen by") and len(designs.table.texts()) == 1
    assert abs(session.areas.on("proposal.png")[0].box[0] - 520) < 8

    designs.summary.setPlainText("Take the bigger one.")
    monkeypatch.setattr(file_actions, "ask_save_path", lambda *_: tmp_path / "page.pdf")
    designs.export.click()
    settle()
    text = pypdfium2.PdfDocument(tmp_path / "page.pdf")[0].get_textpage().get_text_range()
    assert "Take the bigger one." in text and "B: Bigger" in text

    session.areas.put("old.png", [BUTTON.transformed(shift=(9, 0))])
    assert not designs.export.isEnabled() and "Compare again" in designs.status.text()


def test_a_long_page_shows_its_folds_until_the_viewport_is_off(window, settle, tmp_path):
    session = settle(page(tmp_path / "long.png", screen(), screen(seed=1)))
    [folds] = (layer for layer in session.scene.layers if layer.name == "Folds")
    assert [line.points.tolist() for line in folds.lines] == [[[0, 720], [1280, 720]]]
    choice = window.findChild(ViewportPanel).choice
    choice.setCurrentIndex(choice.findData("off"))
    choice.activated.emit(choice.currentIndex())
    settle()
    assert all(layer.name != "Folds" for layer in session.scene.layers)


def test_copying_areas_stays_in_sight_below_many(window, settle, study):
    session, pair = settle(study / "a-half.png", study / "b-all.png"), window.workspace(Explore).pair
    session.areas.put("a-half.png", [Area(f"Area {n}", "rectangle", ((n, n), (n + 9, n + 9))) for n in range(12)])
    pair.toggle()
    settle()
    assert pair.copy.visibleRegion().boundingRect() == pair.copy.rect()


def test_a_replaced_file_gets_a_new_thumbnail(window, settle, tmp_path):
    Image.new("RGB", (40, 30), "red").save(path := tmp_path / "a.bmp")
    stimulus, thumbnails = settle(path).selected, window.context.thumbnails
    for colour, name in (("red", "#ff0000"), ("blue", "#0000ff")):
        Image.new("RGB", (40, 30), colour).save(path)
        os.utime(path, (len(colour), len(colour)))
        thumbnails.get(stimulus)
        settle()
        assert thumbnails.get(stimulus).pixelColor(5, 5).name() == name


def test_an_answer_is_scrolled_into_view_once_it_has_grown(window, settle, study, qtbot):
    session = settle(study / "a-half.png")
    session.areas.put("a-half.png", [Area(f"Area {n}", "rectangle", ((n, n), (n + 9, n + 9))) for n in range(9)])
    settle()
    panel = window.findChild(ExplainPanel)
    panel.show()
    panel.answered.emit()
    panel.setMinimumHeight(400)
    qtbot.waitUntil(lambda: panel.visibleRegion().boundingRect().height() >= 399)
