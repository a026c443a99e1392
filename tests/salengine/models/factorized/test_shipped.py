"""The shipped model, which is also the sample of model and alignment format 1."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

from salengine.data.images import Stimulus
from salengine.data.opening import open_dataset
from salengine.models.catalogue import load_model
from salengine.semantics.explaining import explain
from salengine.semantics.weights import semantic_weights


def test_it_looks_at_a_face_and_says_why(tmp_path):
    Image.fromarray(data.astronaut()).save(tmp_path / "a.png")
    explainer = explain(load_model("default"), Stimulus.open(tmp_path / "a.png"))
    x, y = explainer.peak()
    assert 180 < x < 270
    assert 80 < y < 170
    reason = explainer.why((x, y, x, y)).reasons[0]
    assert semantic_weights(explainer.model).concepts[reason.name].category in ("social", "action")
    muted = explainer.log_density(explainer.bases_named("social"))
    assert np.exp(muted[80:170, 180:270]).sum() < 0.5 * np.exp(explainer.log_density()[80:170, 180:270]).sum()


def test_it_is_small_and_its_concepts_make_sense():
    model = load_model("default")
    concepts = semantic_weights(model).concepts
    assert sum(path.stat().st_size for path in model.folder.iterdir()) < 20e6
    assert model.centre_biases == ("mit1003", "osie", "none")
    assert len(concepts) >= 150
    assert all(concepts[name].model_labelled for name in ("sky", "water", "grass", "sitting"))
    assert min(concepts[n].effect for n in ("face", "text", "sign")) > 1 + max(
        concepts[n].effect for n in ("road", "tree")
    )


@pytest.mark.parametrize("name", ["mit1003", "osie"])
def test_it_has_learned_from_no_test_image_and_knows_its_data_sets(shared, name):
    model, dataset = load_model("default"), open_dataset(shared / name)
    assert not model.trained_on.among(dataset.in_split("test"))
    assert model.readout(dataset).name == name
    assert model.readout().name == "mit1003"
