"""Models that commit e257bd5 trained, aligned and adapted, beside the log densities that it gave."""

import json
from pathlib import Path

import numpy as np
import pytest

from salengine.models.catalogue import load_model
from salengine.models.factorized.folder import read_model, save_model
from salengine.models.running import predict
from salengine.semantics.weights import semantic_weights

SAMPLES = Path(__file__).with_name("format_1")


def log_density(model):
    return model.readout().log_density(predict(model, SAMPLES / "scene.png").map, (30, 40))


@pytest.mark.parametrize("name", ["trained", "adapted"])
def test_it_gives_the_same_map_and_keeps_its_concepts(name, monkeypatch, tmp_path):
    monkeypatch.setenv("SALSTUDIO_PRECISION", "float32")
    model, expected = load_model(SAMPLES / name), np.load(SAMPLES / f"{name}.npy")
    assert np.ptp(expected) > 2
    np.testing.assert_allclose(log_density(model), expected, atol=0.02)
    assert {"disc", "square"} <= semantic_weights(model).concepts.keys()
    # Adapting saves it anew.
    save_model(read_model(SAMPLES / name)[0], tmp_path)
    assert json.loads((tmp_path / "model.json").read_text())["format"] == 2
    assert not load_model(tmp_path).bases_are_causes
    np.testing.assert_allclose(log_density(load_model(tmp_path)), expected, atol=0.02)


def test_all_of_its_map_is_unexplained():
    model = load_model(SAMPLES / "trained")
    prediction = predict(model, SAMPLES / "scene.png")
    parts = model.parts_of(prediction)
    assert not parts.meaning().any() and not parts.cues
    assert np.array_equal(parts.unexplained, prediction.map)


def test_scores_stored_for_it_stay_current():
    assert load_model(SAMPLES / "trained").version == (
        "factorized/1/Architecture(name='dinov2', backbone='timm/vit_small_patch14_reg4_dinov2.lvd142m', size=112, "
        "width=8, features=24, bases=24, members=1)/44d88bb1d0862513cba24cb82e2aed73426d92e2f3875943a265f268d8f7daea"
    )
