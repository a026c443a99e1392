import json
import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import salengine as sal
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


def test_the_reasons_name_what_is_there_and_keep_cues_apart(world, explainer):
    disc, square = (explainer.why(middle(world, shape)).reasons for shape in ("disc", "square"))
    assert [(str(reasons[0]), reasons[0].kind) for reasons in (disc, square)] == [
        ("disc", "concept"),
        ("square", "concept"),
    ]
    assert disc[0].bits > 0.5 > 0 > square[0].bits
    assert {reason.name for reason in disc if reason.kind == "cue"} == set(explainer.model.cues)
    assert {reason.name for reason in disc if reason.kind == "concept"} <= {*world.boxes["scene29.png"], "unnamed"}


@pytest.mark.parametrize("place", [(201, 5), (5, float("nan")), (1, 2, 3)])
def test_a_place_that_is_none_is_refused(explainer, place):
    with pytest.raises(UserError, match="place is"):
        explainer.why(place)


def test_muting_a_term_takes_away_its_bits_alone(world, explainer):
    point, cue = middle(world, "disc"), explainer.model.cues[0]
    before = explainer.why(point)
    after = explainer.why(point, muted=["Unexplained", explainer.bases_named(cue)])
    assert before.unexplained != 0
    assert after.unexplained == 0
    assert [reason.bits for reason in after.reasons if reason.name == cue] == [0]
    assert (after.meaning, after.centre_bias) == pytest.approx((before.meaning, before.centre_bias))
    assert np.ptp(explainer.log_density(explainer.names.terms)) < 1e-4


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
    parts = model.parts_of(prediction)
    without = replace(prediction, map=parts.meaning(weights) + sum(parts.cues.values()) + parts.unexplained)
    after, before = (model.readout().log_density(one.map, stimulus.shape) for one in (without, prediction))
    np.testing.assert_allclose(explainer.log_density(muted), after, atol=1e-3)
    expected = information_gain(after[fixations.pixels()], before[fixations.pixels()])
    assert explainer.gain_change(muted, fixations) == pytest.approx(expected, abs=1e-3)
    assert expected < -0.2


def test_predict_mutes_by_name(world, cli, explainer, tmp_path):
    image = world.data / "scene29.png"
    code, _, _ = cli("predict", image, "--model", world.aligned, "--out", tmp_path, "--mute", "disc", "unexplained")
    muted, (x, y) = np.load(tmp_path / "scene29.npy"), middle(world, "disc")
    assert code == 0
    assert muted[y, x] < sal.predict(image, world.aligned).log_density[y, x] - 0.5
    np.testing.assert_allclose(muted, explainer.log_density(["disc", "unexplained"]), atol=1e-4)
    code, _, error = cli("predict", image, "--model", "centerbias", "--out", tmp_path, "--mute", "disc")
    assert code == 2
    assert "no bases" in error


def test_the_command_explains_the_peak_and_saves_maps(world, cli, tmp_path):
    arguments = "explain", world.data / "scene29.png", "--model", world.aligned, "--out", tmp_path
    code, out, _ = cli(*arguments, "--bases", "disc", "3", "--similar", world.data, "--json")
    why = json.loads(out)
    assert (code, why["reasons"][0]["name"]) == (0, "disc")
    terms = ("meaning", "cues", "unexplained", "centre_bias", "competition")
    assert sum(why[term] for term in terms) == pytest.approx(why["total"])
    assert np.exp(np.load(tmp_path / "muted.npy")).sum() == pytest.approx(1, abs=1e-3)
    assert Image.open(tmp_path / "similar.png").getpixel((80, 80)) == (0xD0, 0x30, 0x20)
    code, _, error = cli(*arguments, "--bases", "5000")
    assert code == 2
    assert "no basis 5000" in error
