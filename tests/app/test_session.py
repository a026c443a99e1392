import threading

import numpy as np
import pytest
from PIL import Image

from salengine.models.base import Readout
from salstudio.state.composing import PHOTO_SIDE


def layers(session):
    return {layer.name: layer for layer in session.scene.layers}


def test_a_dropped_image_is_analysed_off_the_gui_thread(settle, study, model):
    session = settle(study / "a-half.png")
    assert list(layers(session)) == ["Density", "Contours", "Brightness"]
    density = layers(session)["Density"]
    assert density.values.mean() == pytest.approx(1, abs=1e-4)
    assert density.value_at(115 / 160, 35 / 120) / density.value_at(0.1, 0.9) == pytest.approx(np.e**3, rel=1e-3)
    innermost = layers(session)["Contours"].lines[0].points
    assert (np.nanmin(innermost, 0) > (97, 17)).all() and (np.nanmax(innermost, 0) < (133, 53)).all()
    assert threading.main_thread() not in model.threads


def test_drops_add_up_and_the_new_image_is_selected(window, settle, study):
    window.session.opener.add([study / "b-all.png"])
    session = settle(study / "a-half.png")
    assert len(session.dataset.stimuli) == 2 and session.scene.stimulus.name == "a-half.png"


def test_fixations_may_come_before_their_images(window, settle, study):
    assert settle(study / "gaze.csv").dataset is None
    assert "add the images" in window.banner.text.text()
    assert len(settle(*study.glob("*.png")).evaluation.models[window.session.model].per_image) == 3


def test_a_bad_drop_loses_nothing_and_does_not_spoil_later_ones(window, settle, study, tmp_path):
    before = settle(study / "a-half.png").dataset
    (tmp_path / "bad.csv").write_text("just,words\nand,more\n")
    assert settle(tmp_path / "bad.csv").dataset is before
    assert window.banner.isVisible() and "bad.csv" in window.banner.text.text()
    assert len(settle(study / "b-all.png").dataset.stimuli) == 2


def test_a_broken_image_is_announced(window, settle, study):
    (study / "broken.jpg").write_text("no picture")
    assert len(settle(study).dataset.stimuli) == 4
    assert window.banner.isVisible() and "broken.jpg" in window.banner.text.text()


def test_the_picture_is_the_density_that_was_scored(settle, study, model):
    class Flat(Readout):
        def logits(self, values, shape):
            return values * 0

    session = settle(study)
    session.evaluation.models[session.model].readouts["b-all.png"] = Flat()
    session.step(1)
    assert layers(settle())["Density"].values == pytest.approx(1)


def test_changing_the_model_drops_its_results_at_once(settle, study):
    session = settle(study)
    session.set_model("centerbias")
    assert session.ranking is None and session.scene.layers == ()
    assert settle().evaluation.models["centerbias"].ranking()[0] == "c-none.png"


def test_scores_of_a_closed_data_set_never_arrive(window, settle, study, model, qtbot):
    model.gate.clear()
    window.session.opener.add([study])
    qtbot.waitUntil(lambda: window.session.scene is not None, timeout=60_000)
    assert "Fixations" in layers(window.session) and window.session.scene_status == "Analysing…"
    window.session.opener.close_all()
    model.gate.set()
    assert settle().ranking is None and window.session.scene is None and window.welcome.isVisible()


def test_a_large_photo_shows_through_a_reduced_copy(window, settle, tmp_path):
    Image.new("L", (8660, 5774), 90).save(tmp_path / "large.jpg")
    scene = settle(tmp_path / "large.jpg").scene
    assert scene.photo.shape[1] == PHOTO_SIDE and max(scene.layers[0].values.shape) == 512
    assert window.viewer.canvas.view.viewRect().contains(8650, 5770)


@pytest.mark.parametrize("size", [(1, 1), (3000, 2)])
def test_tiny_and_thin_images_show(settle, tmp_path, size):
    Image.new("RGB", size).save(tmp_path / "odd.png")
    assert settle(tmp_path / "odd.png").scene.analysed


def test_a_folder_takes_the_place_of_the_samples(window, settle, study):
    window.welcome.entrance.click()
    assert settle().dataset.name == "Samples"
    assert len(settle(study).dataset.stimuli) == 4
