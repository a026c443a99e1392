import numpy as np
import pytest
from PIL import Image

from salengine.data.areas import Area
from salstudio.explore.panels import ScoresPanel
from salstudio.explore.workspace import Explore


def test_searching_lists_the_images_that_have_every_word(window, settle, study):
    settle(study)
    explore = window.workspace(Explore)
    explore.search.setText("PNG -al")
    assert [stimulus.name for stimulus in explore.images.images.stimuli] == ["b-all.png"]


def test_the_scores_are_those_of_the_selected_image(window, settle, study):
    session, panel = settle(study), window.findChild(ScoresPanel)
    session.step(1)
    # Every fixation is on the square, which is brighter than 95% of the image.
    assert float(panel.values["AUC"].text()) > 0.95 and "rank 1 of 3" in panel.summary.text()
    session.step(1)
    assert float(panel.values["AUC"].text()) < 0.6 and "rank 3 of 3" in panel.summary.text()


def test_the_colour_bar_belongs_to_the_uppermost_map(window, settle, study):
    settle(study).toggle_layer("Viewers' heat map")
    assert window.viewer.colour_bar.layer.name == "Viewers' heat map"
    window.session.toggle_layer("Viewers' heat map")
    assert window.viewer.colour_bar.layer.name == "Density"


def test_contours_enclose_a_quarter_a_half_and_three_quarters_of_a_gaussian(settle, tmp_path, model, monkeypatch):
    y, x = np.mgrid[:120, :160] + 0.5
    log_density = -((x - 80) ** 2 + (y - 60) ** 2) / (2 * 12**2)
    monkeypatch.setattr(model, "prepare", lambda _: (log_density / 3).astype(np.float32))
    Image.new("L", (160, 120)).save(tmp_path / "blank.png")
    [contours] = [layer for layer in settle(tmp_path / "blank.png").scene.layers if layer.name == "Contours"]
    radii = [np.nanmean(np.hypot(*(line.points - (80, 60)).T)) for line in contours.lines]
    assert radii == pytest.approx([12 * np.sqrt(-2 * np.log(1 - mass)) for mass in (0.25, 0.5, 0.75)], abs=0.3)


def test_side_by_side_gives_the_change_from_a_to_b(window, settle, study):
    Image.new("L", (160, 120)).save(study / "plain.png")
    session, pair = settle(study / "a-half.png", study / "plain.png"), window.workspace(Explore).pair
    square = (Area("Square", "rectangle", ((100, 20), (130, 50))),)
    session.areas.load({"a-half.png": square, "plain.png": square})
    pair.toggle()
    settle()
    # The bright square gets nearly half of the attention in A, and in the plain B only its 4.7% of the surface.
    a, b, change = (pair._grid.itemAtPosition(1, column).widget().text() for column in (3, 4, 5))
    assert a.startswith("4") and b == "4.7%" and change.startswith("−4")


def test_adding_an_image_keeps_the_choices_that_other_data_would_reset(window, settle, study):
    session, resets = settle(study / "a-half.png"), []
    session.data.replaced.connect(lambda: resets.append(session.dataset.stimuli[0].name))
    settle(study / "b-all.png")
    session.opener.add([study / "c-none.png"], alone=True)
    settle()
    assert resets == ["c-none.png"]
