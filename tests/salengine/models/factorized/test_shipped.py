"""The shipped model."""

import numpy as np
import pytest
from skimage import data

import salengine as sal
from salengine.data.opening import open_dataset
from salengine.models.catalogue import load_model


def test_it_looks_at_a_face_because_of_the_face():
    photo, face = data.astronaut(), np.s_[65:175, 175:275]
    explainer = sal.explain(photo)
    x, y = explainer.peak()
    assert 180 < x < 270
    assert 80 < y < 170
    why = explainer.why()
    assert (why.reasons[0].name, why.reasons[0].kind) == ("face", "concept")
    assert why.reasons[0].bits > max(2, why.unexplained, why.cues)
    muted = explainer.log_density(explainer.bases_named("face"))
    assert np.exp(muted[face]).sum() < 0.5 * np.exp(explainer.log_density()[face]).sum()

    painted = photo.copy()
    painted[20:200, 150:300] = photo[60, 320]
    after = sal.explain(painted).why((x, y))
    assert "face" not in [reason.name for reason in after.reasons]
    assert after.meaning < why.meaning - 0.75 * why.reasons[0].bits


def test_it_is_small_and_its_concepts_make_sense():
    model, weights = load_model("default"), sal.weights(phrases=["a smiling woman", "an empty beach"])
    assert sum(path.stat().st_size for path in model.folder.iterdir()) < 20e6
    assert model.centre_biases == ("photograph", "page", "mit1003", "osie", "fiwi", "scene", "none")
    assert len(weights.concepts) >= 1000
    assert weights.concepts.keys() >= {"running", "wood", "wall", "headline", "body text", "logo", "button", "menu"}
    assert weights.phrases["a smiling woman"].effect > 2 + weights.phrases["an empty beach"].effect
    # The signs that Chen et al. report.
    signs = {name: np.sign(one.weight) for name, one in weights.categories.items()}
    assert [signs[name] for name in ("action", "social", "animal", "vehicle", "clothing", "text")] == [1] * 6
    assert [signs[name] for name in ("sky", "ground", "scene")] == [-1] * 3


@pytest.mark.parametrize("name", ["mit1003", "osie"])
def test_it_has_learned_from_no_test_image_and_knows_its_data_sets(shared, name):
    model, dataset = load_model("default"), open_dataset(shared / name)
    assert not model.trained_on.among(dataset.in_split("test"))
    assert model.readout(dataset).name == name
    assert model.readout().name == "mit1003"
