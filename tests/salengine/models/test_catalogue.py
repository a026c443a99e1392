import json

import numpy as np
import pytest
from PIL import Image
from scipy.special import logsumexp
from skimage import data

from salengine.data.images import Stimulus
from salengine.errors import UserError
from salengine.models.built_in import CATALOGUE
from salengine.models.catalogue import load_model
from salengine.models.running import predict, predict_all
from salengine.models.tuning import Tuning, shipped_path


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    pictures = {
        "photo": data.astronaut()[::3, ::2],
        "blank": np.full((40, 50), 255, np.uint8),
        "line": data.camera()[:1],
    }
    for name, pixels in pictures.items():
        Image.fromarray(pixels).save(folder / f"{name}.png")
    (folder / "cut.png").write_bytes((folder / "photo.png").read_bytes()[:300])
    return [Stimulus.open(folder / f"{name}.png") for name in ("cut", *pictures)]


@pytest.fixture(scope="module")
def one_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.mark.parametrize("name", [entry.name for entry in CATALOGUE if not entry.needs])
def test_every_model_gives_a_density_for_any_image(name, images, one_cache, monkeypatch):
    monkeypatch.setenv("SALSTUDIO_HOME", str(one_cache))
    model = load_model(name)
    (_, cut), *results = predict_all(model, images)
    assert model.name == name and (isinstance(cut, UserError) or name == "centerbias")
    for stimulus, prediction in results:
        density = model.readout().log_density(prediction.map, stimulus.shape)
        assert density.shape == model.raw_map(prediction.map, stimulus.shape).shape == stimulus.shape
        assert np.isfinite(density).all() and logsumexp(density) == pytest.approx(0, abs=1e-3)
        assert all(0 <= layer.min() <= layer.max() <= 1 for layer in prediction.layers.values())
        np.testing.assert_array_equal(predict(model, stimulus).map, prediction.map)
    assert not model.needs_calibration or model.readout() == Tuning.shipped(name).calibration


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "later version"),
        ({"format": "other"}, "not a tuning file"),
        ({"scales": {"faces": -1}}, "damaged"),
        ({"calibration": {"blur": 1}}, "damaged"),
        ({"model": "mine.json"}, "another tuning file"),
    ],
)
def test_tuning_files_that_cannot_be_used(tmp_path, change, message):
    (tmp_path / "mine.json").write_text(json.dumps(json.loads(shipped_path("rare").read_text()) | change))
    with pytest.raises(UserError, match=message):
        load_model(tmp_path / "mine.json")
