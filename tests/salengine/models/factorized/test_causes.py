"""A model's parts add up to its map, and are its causes."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import salengine as sal
from salengine.models import maps
from salengine.models.catalogue import load_model
from salengine.models.factorized.architecture import CUES
from salengine.models.factorized.cues import measure_cues
from salengine.models.factorized.folder import save_model
from salengine.models.running import predict


def held_out_gain(world, model):
    return sal.open_study(world.data).evaluate({"m": model}, split="test").to_frame()["ig"].mean()


def test_the_log_density_is_the_parts_plus_a_centre_bias_plus_a_constant(world):
    model, stimulus = load_model(world.model), world.dataset().stimuli[-1]
    prediction, prior = predict(model, stimulus), model.readout()
    parts = model.parts_of(prediction)
    contents = [prior.content(part) for part in (parts.meaning(), *parts.cues.values(), parts.unexplained)]
    rebuilt = sum(maps.resize(part, stimulus.shape) for part in [*contents, prior.centre(prediction.map.shape)])
    log_density = prior.log_density(prediction.map, stimulus.shape)
    assert np.ptp(log_density) > 2
    assert np.ptp(log_density - rebuilt) < 1e-3
    assert np.exp(log_density).sum() == pytest.approx(1, abs=1e-4)
    weights = np.random.default_rng(0).random(prediction.map.shape, np.float32)
    on_patches = parts.pooled(weights) * (parts.activations @ parts.weights)
    assert on_patches.sum() == pytest.approx((weights * parts.meaning()).sum(), abs=0.01)


@pytest.mark.parametrize("field", ["weights", "bases"])
def test_shuffling_ruins_the_map(world, tmp_path, field):
    trained = load_model(world.model).trained
    shuffled = np.random.default_rng(0).permutation(getattr(trained, field))
    save_model(replace(trained, **{field: shuffled}), tmp_path)
    assert held_out_gain(world, tmp_path) < 0.5 * held_out_gain(world, world.model)


def test_the_map_does_nearly_as_well_without_the_unexplained_part(world, tmp_path):
    trained = load_model(world.model).trained
    save_model(replace(trained, term_weights=trained.term_weights * np.float32([1, 1, 1, 0])), tmp_path)
    assert held_out_gain(world, tmp_path) > 0.9 * held_out_gain(world, world.model)


def test_painting_out_an_object_takes_away_what_its_meaning_was_credited_with(world, tmp_path):
    model, stimulus = load_model(world.model), world.dataset().stimuli[-1]
    left, top, right, bottom = world.boxes[stimulus.name]["disc"]
    pixels = stimulus.pixels().copy()
    pixels[top : bottom + 1, left : right + 1] = np.random.default_rng(0).integers(120, 136, (43, 43, 3))
    Image.fromarray(pixels).save(tmp_path / "painted.png")

    def above_the_rest(values):
        return (
            maps.resize(values, stimulus.shape)[top + 12 : bottom - 12, left + 12 : right - 12].mean() - values.mean()
        )

    before, after = predict(model, stimulus), predict(model, tmp_path / "painted.png")
    credit = above_the_rest(model.parts_of(before).meaning())
    assert credit > 1
    assert above_the_rest(model.parts_of(after).meaning()) < 0.25 * credit
    assert above_the_rest(before.map) - above_the_rest(after.map) > 0.75 * credit


def test_the_cues_measure_what_they_are_named_for():
    """On plain ground lie an object of 7 x 7 patches and one of a single patch."""
    shown = torch.zeros(20, 26, dtype=torch.long)
    shown[6:13, 4:11], shown[9, 20] = 1, 2
    rarity, size, centre = measure_cues(torch.eye(3)[shown][None])[0].unbind(-1)
    large, edge, small, ground = (9, 7), (9, 4), (9, 20), (16, 16)
    assert CUES == ("rarity", "object size", "object centre")
    assert rarity[small] > rarity[large] > rarity[ground]
    assert size[small] < size[large] < size[ground]
    assert centre[large] > centre[edge] + 1
    # Each of 520 patches counts 1 if it is of the same thing, and exp(-5) if not.
    assert rarity[small] - rarity[large] == pytest.approx(np.log((49 + 471 / 148.4) / (1 + 519 / 148.4)), abs=1e-3)
