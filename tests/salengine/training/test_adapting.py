import json
from dataclasses import replace

import numpy as np
import pytest

from salengine.data.fixations import Fixations
from salengine.errors import UserError
from salengine.models.catalogue import load_model
from salengine.semantics.weights import semantic_weights
from salengine.training.adapting import adapt


def test_adapting_follows_other_viewers_and_keeps_the_concepts(world, tmp_path):
    random, dataset = np.random.default_rng(0), world.dataset()

    def on_the_cross(name):
        x, y = (world.boxes[name]["cross"][:2] + random.uniform(8, 34, (30, 2))).T
        return Fixations(x, y, np.full(30, "v"), np.full(30, 200.0))

    other = replace(dataset, name="other", fixations={name: on_the_cross(name) for name in dataset.fixations})
    before = load_model(world.aligned)
    result = adapt(before, other, tmp_path / "m")
    after = load_model(tmp_path / "m")
    assert result.images == 26
    assert 0.5 < result.low < result.after - result.before < result.high
    assert "improved" in str(result)
    assert np.array_equal(after.trained.bases, before.trained.bases)
    assert len(after.trained_on) == 26
    old, new = semantic_weights(before).concepts["cross"], semantic_weights(after).concepts["cross"]
    assert new.effect > old.effect + 0.5
    assert old.effect_interval and new.effect_interval is None


def test_the_command_reports_no_gain_where_there_is_none(world, cli, tmp_path):
    code, out, _ = cli("adapt", world.data, "--model", world.model, "--out", tmp_path / "m", "--json")
    result = json.loads(out)
    assert (code, result["seen_before"]) == (0, 22)
    assert abs(result["after"] - result["before"]) < 0.1


def test_too_few_images_and_untrained_models_are_refused(world, tmp_path):
    dataset = world.dataset()
    with pytest.raises(UserError, match="at least 8 images"):
        adapt(load_model(world.model), replace(dataset, stimuli=dataset.stimuli[:7]), tmp_path / "m")
    with pytest.raises(UserError, match="no trained read-out"):
        adapt(load_model("centerbias"), dataset, tmp_path / "m")
