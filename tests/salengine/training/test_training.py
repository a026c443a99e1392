import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from salengine.data.images import Stimulus
from salengine.errors import Cancelled, UserError
from salengine.evaluation import metrics
from salengine.evaluation.scoring import evaluate
from salengine.models import maps
from salengine.models.catalogue import load_model
from salengine.models.factorized.folder import read_card, read_model
from salengine.models.factorized.network import build_encoder, load_state
from salengine.models.running import predict
from salengine.training.batches import View
from salengine.training.curves import Loss, Validation
from salengine.training.estimate import estimate_seconds
from salengine.training.examples import split_examples
from salengine.training.learner import Learner
from salengine.training.objective import Targets
from salengine.training.recipe import changed, preset
from salengine.training.run import train


def weights(folder):
    return read_model(folder)[0].weights


def test_a_model_learns_what_viewers_seek_and_its_training_images_are_flagged(world):
    result = evaluate(world.dataset(), {"m": load_model(world.model)}).models["m"]
    assert len(result.trained_on) == 22
    assert sorted(result.held_out) == [f"scene{n}.png" for n in range(22, 30)]
    assert result.means()["ig"] > 0.5


def test_features_that_overflow_the_cache_are_not_computed_ahead_and_change_nothing(
    trained_world, tmp_path, monkeypatch, stop_at
):
    recipe, dataset = trained_world.recipe(epochs=1, size=84), trained_world.dataset()
    roomy = estimate_seconds(preset("dinov2", "standard"), 1000)
    monkeypatch.setenv("SALSTUDIO_FEATURE_CACHE_MB", "1")
    assert estimate_seconds(preset("dinov2", "standard"), 1000) > 1.5 * roomy
    train([dataset], recipe, tmp_path / "tight", progress=(progress := stop_at()))
    assert 5 < max(done for stage, done in progress.steps if stage == "Computing features") < 12
    monkeypatch.delenv("SALSTUDIO_FEATURE_CACHE_MB")
    train([dataset], recipe, tmp_path / "roomy")
    assert weights(tmp_path / "tight") == pytest.approx(weights(tmp_path / "roomy"), abs=0.05)


def test_the_card_has_the_recipe_and_scores_that_evaluation_confirms(world):
    card = read_card(world.model)
    scored = evaluate(world.dataset(), {"m": load_model(world.model)}, "val").models["m"].means()
    assert card.recipe["epochs"] == len(card.scores["history"]) == 10
    assert card.scores["validation"]["shapes"]["nss"] == pytest.approx(scored["nss"], abs=0.03)
    assert {path.name for path in (world.model / "checkpoints").iterdir()} == {"best.safetensors", "last.safetensors"}


def test_a_stopped_run_resumes_to_the_very_model_of_an_unbroken_one(world, tmp_path, stop_at):
    with pytest.raises(Cancelled):
        train([world.dataset()], world.recipe(), tmp_path / "m", progress=stop_at("Training", 8))
    with pytest.raises(UserError, match="unfinished run with different recipe"):
        train([world.dataset()], world.recipe(seed=1), tmp_path / "m")
    train([world.dataset()], world.recipe(), tmp_path / "m", progress=(progress := stop_at()))
    assert min(done for stage, done in progress.steps if stage == "Training") == 8
    assert [point.epoch for point in progress.results if isinstance(point, Validation)] == list(range(1, 11))
    assert any(isinstance(point, Loss) for point in progress.results)
    np.testing.assert_allclose(weights(tmp_path / "m"), weights(world.model), atol=1e-4)
    with pytest.raises(UserError, match="already holds a model"):
        train([world.dataset()], world.recipe(), tmp_path / "m")


def test_a_crash_loses_only_the_epoch_in_hand(world, tmp_path, monkeypatch, stop_at):
    def step(self, batch, size, index, tune, step=Learner.step):
        if index == 8:
            raise MemoryError
        return step(self, batch, size, index, tune)

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(Learner, "step", step)
        train([world.dataset()], world.recipe(), tmp_path / "m")
    train([world.dataset()], world.recipe(), tmp_path / "m", progress=(progress := stop_at()))
    assert min(done for stage, done in progress.steps if stage == "Training") == 6
    np.testing.assert_allclose(weights(tmp_path / "m"), weights(world.model), atol=1e-4)


def test_members_differ_and_the_model_is_their_mean(world, tmp_path):
    train([world.dataset()], world.recipe(members=2), tmp_path / "m")
    trained = load_model(tmp_path / "m").trained
    load_state(neck := build_encoder(trained.card.architecture).eval(), trained.encoder)
    scales = torch.randn(1, 6, 8, 1920), torch.randn(1, 3, 4, 1920)
    first, second = (member(*scales) for member in neck.members)
    assert not torch.allclose(first, second, atol=0.01) and torch.allclose(neck.draw(*scales), (first + second) / 2)
    assert evaluate(world.dataset(), [str(tmp_path / "m")], "test").models[str(tmp_path / "m")].means()["ig"] > 0.5
    assert np.array_equal(trained.bases, load_model(world.model).trained.bases)


def test_a_nan_loss_stops_the_run_with_the_reason(world, tmp_path):
    with pytest.raises(UserError, match="no longer a number"):
        train([world.dataset()], world.recipe(learning_rate=1e12), tmp_path / "m")
    assert not (tmp_path / "m" / "model.json").exists()


def test_no_copy_of_a_held_out_image_is_learned_from(world, tmp_path):
    first = world.dataset()
    shutil.copy(world.data / "scene29.png", tmp_path / "copy.png")
    copy = Stimulus.open(tmp_path / "copy.png")
    second = replace(
        first,
        stimuli=(copy, *first.stimuli[:3]),
        fixations={"copy.png": first.fixations["scene29.png"], **first.fixations},
        splits=dict.fromkeys(["copy.png", *first.fixations], "train"),
    )
    examples = split_examples([first, second])
    assert copy.digest() not in {example.digest for example in (*examples.training, *examples.validation)}
    assert {e.digest for e in examples.training}.isdisjoint(e.digest for e in examples.validation)
    assert [source.name for source in examples.sources] == ["shapes", "shapes-2"]
    with pytest.raises(UserError, match="test split"):
        split_examples([first], ["train", "TEST"])


def test_without_splits_the_seed_holds_out_a_tenth(world):
    plain = replace(world.dataset(), splits={})
    held = [{e.digest for e in split_examples([plain], seed=seed).validation} for seed in (0, 0, 1)]
    assert len(held[0]) == 3
    assert held[0] == held[1] != held[2]


def test_the_objectives_are_the_metrics(world):
    example = split_examples([world.dataset()]).validation[0]
    shape, pixels = example.stimulus.shape, example.fixations.pixels()
    logits = maps.blur(np.random.default_rng(0).normal(0, 8, shape).astype(np.float32), 6, 6)
    log_density = maps.log_density(logits, shape)
    density, seen = np.exp(log_density), metrics.heat_map(example.fixations, shape, 24)
    expected = {
        "likelihood": -metrics.log_likelihood(log_density[pixels]) - np.log2(density.size),
        "nss-cc-kld": 10 * metrics.kld(density, seen)
        - 2 * metrics.cc(density, seen)
        - metrics.nss(density[pixels], density),
    }
    for objective, value in expected.items():
        targets = Targets.of([View(example)], shape, objective, torch.device("cpu"))
        loss = targets.losses(torch.from_numpy(logits)[None, None])
        assert float(loss) == pytest.approx(value, abs=1e-3)


@pytest.mark.parametrize(("name", "bases"), [("dinet", 20), ("salicon", 0), ("transalnet", 20)])
def test_the_papers_architectures_train_and_keep_their_stages(world, tmp_path, name, bases):
    dataset = world.dataset()
    few = replace(dataset, stimuli=(*dataset.stimuli[:4], dataset.stimuli[23]))
    staged = name == "transalnet"
    recipe = changed(preset(name, "quick"), size=64, width=8, bases=bases, epochs=2, batch=2, keep_stages=staged)
    train([few], recipe, tmp_path / "m")
    prediction = predict(load_model(tmp_path / "m"), dataset.stimuli[-1])
    assert prediction.map.shape == (6, 8)
    assert prediction.map.std() > 0
    assert (read_model(tmp_path / "m")[0].bases is None) == (bases == 0)
    if staged:
        from salengine.models.weights import load_weights

        pretrained = load_weights(recipe.architecture.backbone)["conv1.weight"].numpy()
        frozen, tuned = (
            read_model(tmp_path / "m/stages" / s)[0].encoder["backbone.conv1.weight"] for s in ("frozen", "one-epoch")
        )
        assert np.array_equal(frozen, pretrained)
        assert not np.array_equal(tuned, pretrained)


def test_half_precision_trains_as_well(world, tmp_path, monkeypatch):
    monkeypatch.setattr("salengine.models.device._half_type", lambda device: torch.bfloat16)
    dataset = world.dataset()
    train([replace(dataset, stimuli=dataset.stimuli[14:])], world.recipe(epochs=1), tmp_path / "m")
    assert evaluate(dataset, {"m": load_model(tmp_path / "m")}, "val").models["m"].means()["ig"] > 0.3


# A process group that outlives its run keeps threads, which now and then abort the interpreter as it exits.
TRAIN_AND_LEAVE_NO_GROUP = """
import sys, weakref
from torch import distributed as dist
from salengine.cli import main

groups, destroy = [], dist.destroy_process_group
dist.destroy_process_group = lambda: (groups.append(weakref.ref(dist.group.WORLD)), destroy())
assert main(sys.argv[1:]) == 0
assert [group() for group in groups] == [None], "the process group is still alive"
"""


def test_two_processes_under_torchrun_train_one_model(world, tmp_path):
    (tmp_path / "run.py").write_text(TRAIN_AND_LEAVE_NO_GROUP)
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", tmp_path / "run.py"]
    command += ["train", world.data, "--out", tmp_path / "m", "--size=168", "--bases=60", "--learning-rate=0.005"]
    ended = subprocess.run(
        [*command, "--device=cpu"],
        capture_output=True,
        text=True,
        timeout=280,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
    )
    assert ended.returncode == 0, ended.stderr[:6000]
    assert ended.stdout.count("Validation") == 1
    assert read_card(tmp_path / "m").scores["validation"]["shapes"]["ig"] > 0.5


def test_the_command_trains_on_two_sets_and_keeps_a_centre_bias_for_each(world, cli, tmp_path):
    other = shutil.copytree(world.data, tmp_path / "other")
    code, out, _ = cli("train", world.data, other, "--out", tmp_path / "m", "--size=168", "--bases=30", "--epochs=1")
    assert (code, out.split()[0]) == (0, "Validation")
    assert load_model(tmp_path / "m").centre_biases == ("shapes", "other", "none")
    code, out, _ = cli("evaluate", world.data, "--model", tmp_path / "m", "--json")
    assert json.loads(out)["models"][str(tmp_path / "m")]["images"] == 8


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [(["--split", "test"], "test split"), (["--keep-stages"], "no stages"), (["--bases", "1"], "at least 2")],
)
def test_mistakes_exit_with_2_and_write_nothing(world, cli, tmp_path, arguments, reason):
    code, _, error = cli("train", world.data, "--out", tmp_path / "m", *arguments)
    assert code == 2
    assert reason in error
    assert not (tmp_path / "m").exists()
