"""The shipped model tells web pages from photographs, says so, and can be overruled."""

import json

import numpy as np
from pages import shop
from PIL import Image
from skimage import data

from salengine.models.catalogue import load_model
from salengine.models.factorized.prior import Prior


def test_predict_says_which_images_it_took_for_pages_and_can_be_overruled(cli, tmp_path):
    (images := tmp_path / "images").mkdir()
    shop().save(images / "shop.png")
    Image.fromarray(data.chelsea()).save(images / "cat.png")
    code, _, said = cli("predict", images, "--out", tmp_path / "automatic")
    assert code == 0 and "Taken for web pages: shop.png." in said
    for kind in ("page", "photograph"):
        cli("predict", images, "--out", tmp_path / kind, "--centre-bias", kind)

    def saved(folder, name):
        return np.load(tmp_path / folder / f"{name}.npy")

    assert np.array_equal(saved("automatic", "shop"), saved("page", "shop"))
    assert np.array_equal(saved("automatic", "cat"), saved("photograph", "cat"))
    upper_left = {kind: np.exp(saved(kind, "shop")[:240, :430]).sum() for kind in ("page", "photograph")}
    assert upper_left["page"] > 1.1 * upper_left["photograph"]


def test_stored_scores_keep_the_priors_of_both_kinds():
    stored = Prior.from_json(json.loads(json.dumps(load_model("default").readout().as_json())))
    level = np.ones((4, 4), np.float32)
    assert (stored.for_map(level).name, stored.for_map(-level).name) == ("fiwi", "mit1003")
