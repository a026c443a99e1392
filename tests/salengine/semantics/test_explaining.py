import json
import math
from dataclasses import replace

import numpy as np
import pytest

from salengine.errors import UserError
from salengine.evaluation.metrics import information_gain
from salengine.models import maps
from salengine.models.catalogue import load_model
from salengine.models.running import predict
from salengine.semantics.explaining import explain


@pytest.fixture
def explainer(world):
    return explain(load_model(world.aligned), world.dataset().stimuli[-1])


def middle(world, shape):
    x0, y0, x1, y1 = world.boxes["scene29.png"][shape]
    return (x0 + x1) // 2, (y0 + y1) // 2


def test_the_parts_add_up_to_the_density_at_a_point_and_in_a_box(world, explainer):
    bits = (explainer.log_density() + math.log(200 * 150)) / math.log(2)
    x, y = middle(world, "disc")
    for box, expected in (((x + 0.5, y + 0.5) * 2, bits[y, x]), ((20, 30, 120, 90), bits[30:90, 20:120].mean())):
        why = explainer.why(box, 2)
        assert why.total == pytest.approx(expected, abs=0.01)
        assert sum(value for _, value in why.parts()) == pytest.approx(why.total, abs=1e-5)
    assert why.competition == pytest.approx(explainer.why((0, 0, 0, 0)).competition, abs=1e-3)


def test_the_reasons_name_what_is_there(world, explainer):
    assert str(explainer.why(middle(world, "disc") * 2).reasons[0]) == "disc"
    assert str(explainer.why(middle(world, "square") * 2).reasons[-1]) == "square"
    with pytest.raises(UserError, match="off the image"):
        explainer.why((201, 5, 201, 5))


def test_overlays_light_up_their_concept_and_polarity_has_its_signs(world, explainer):
    def at(values, shape):
        return maps.resize(values, (150, 200))[middle(world, shape)[::-1]]

    active, polarity = explainer.activation(explainer.bases_named("square")), explainer.polarity()
    assert at(active, "square") > 5 * at(active, "disc")
    assert (polarity.min(), polarity.max()) == (-1, 1)
    assert at(polarity, "disc") > 0.3
    assert at(polarity, "square") < -0.3


def test_muting_equals_a_model_without_those_weights(world, explainer):
    model, stimulus, muted = explainer.model, explainer.stimulus, explainer.bases_named("disc")
    weights, fixations = model.trained.weights.copy(), world.dataset().fixations[stimulus.name]
    weights[muted] = 0
    prediction = predict(model, stimulus)
    without = replace(prediction, map=model.activations(prediction.features) @ weights)
    after, before = (model.readout().log_density(one.map, stimulus.shape) for one in (without, prediction))
    np.testing.assert_allclose(explainer.log_density(muted), after, atol=1e-3)
    expected = information_gain(after[fixations.pixels()], before[fixations.pixels()])
    assert explainer.gain_change(muted, fixations) == pytest.approx(expected, abs=1e-3)
    assert expected < -0.2


def test_a_model_that_is_not_aligned_is_explained_by_its_bases(world):
    why = explain(load_model(world.model), world.dataset().stimuli[-1]).why(middle(world, "disc") * 2)
    assert all(reason.name == f"basis {reason.bases[0]}" for reason in why.reasons)
    assert len(why.reasons) == 6


def test_the_command_explains_the_peak_and_saves_maps(world, cli, tmp_path):
    arguments = "explain", world.data / "scene29.png", "--model", world.aligned, "--out", tmp_path
    code, out, _ = cli(*arguments, "--bases", "disc", "3", "--json")
    assert (code, json.loads(out)["reasons"][0]["name"]) == (0, "disc")
    assert np.exp(np.load(tmp_path / "muted.npy")).sum() == pytest.approx(1, abs=1e-3)
    code, _, error = cli(*arguments, "--bases", "unicorn")
    assert code == 2
    assert "'unicorn' is none of" in error
