import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

import salengine as sal
from salengine.data.fixations import Fixations
from salengine.data.images import Stimulus
from salengine.errors import Cancelled, UserError
from salengine.evaluation import metrics
from salengine.evaluation.scoring import evaluate
from salengine.models import maps
from salengine.models.catalogue import load_model
from salengine.models.factorized.architecture import RESNET
from salengine.models.factorized.folder import read_card, read_model
from salengine.models.running import predict
from salengine.models.weights import load_weights
from salengine.training.batches import View
from salengine.training.checkpoints import read_checkpoint
from salengine.training.curves import Loss, Validation
from salengine.training.estimate import estimate_seconds
from salengine.training.examples import split_examples
from salengine.training.learner import Learner
from salengine.training.objective import Targets
from salengine.training.recipe import changed, preset
from salengine.training.run import train


@pytest.fixture(autouse=True)
def without_scanpath_part(trained_world, monkeypatch):
    """It has tests of its own, and takes as long as the rest of a small run."""
    monkeypatch.setattr("salengine.training.run.train_scanpath_part", lambda *_: None)


def weights(folder):
    """Of both stages: the bases', and the unexplained part's last layer."""
    trained, _ = read_model(folder)
    return np.r_[trained.weights, trained.encoder["unexplained.out.weight"].ravel()]


def test_a_model_learns_what_viewers_seek_and_its_training_images_are_flagged(world):
    result = evaluate(world.dataset(), {"m": load_model(world.model)}).models["m"]
    assert len(result.trained_on) == 22
    assert sorted(result.held_out) == [f"scene{n}.png" for n in range(22, 30)]
    assert result.means()["ig"] > 0.5


def test_features_that_overflow_the_cache_are_not_computed_ahead_and_change_nothing(
    trained_world, tmp_path, monkeypatch, stop_at
):
    recipe, dataset = trained_world.recipe(epochs=1, size=98), trained_world.dataset()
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
    assert card.recipe["epochs"] == len(card.scores["history"]) == 9
    assert card.scores["validation"]["shapes"]["nss"] == pytest.approx(scored["nss"], abs=0.03)
    assert {path.name for path in (world.model / "checkpoints").iterdir()} == {"best.safetensors", "last.safetensors"}


def test_a_stopped_run_resumes_to_the_very_model_of_an_unbroken_one(world, tmp_path, stop_at):
    with pytest.raises(Cancelled):
        train([world.dataset()], world.recipe(), tmp_path / "m", progress=stop_at("Training", 40))
    with pytest.raises(UserError, match="unfinished run with different recipe"):
        train([world.dataset()], world.recipe(seed=1), tmp_path / "m")
    train([world.dataset()], world.recipe(), tmp_path / "m", progress=(progress := stop_at()))
    assert min(done for stage, done in progress.steps if stage == "Training") == 40
    assert [point.epoch for point in progress.results if isinstance(point, Validation)] == list(range(1, 10))
    assert any(isinstance(point, Loss) for point in progress.results)
    np.testing.assert_allclose(weights(tmp_path / "m"), weights(world.model), atol=1e-4)
    with pytest.raises(UserError, match="already holds a model"):
        train([world.dataset()], world.recipe(), tmp_path / "m")


def test_a_crash_loses_only_the_epoch_in_hand(world, tmp_path, monkeypatch, stop_at):
    def step(self, batch, size, index, step=Learner.step):
        if index == 8:
            raise MemoryError
        return step(self, batch, size, index)

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(Learner, "step", step)
        train([world.dataset()], world.recipe(), tmp_path / "m")
    train([world.dataset()], world.recipe(), tmp_path / "m", progress=(progress := stop_at()))
    assert min(done for stage, done in progress.steps if stage == "Training") == 6
    np.testing.assert_allclose(weights(tmp_path / "m"), weights(world.model), atol=1e-4)


def test_the_unexplained_part_changes_nothing_of_what_was_fitted_before_it(world, tmp_path, stop_at):
    dataset, recipe = world.dataset(), world.recipe(epochs=3, members=2)
    dataset = replace(dataset, stimuli=dataset.stimuli[:16])
    options = {"splits": ["train", "val"]}
    with pytest.raises(Cancelled):
        train([dataset], recipe, tmp_path / "m", progress=stop_at("Training", 8), **options)
    between = read_checkpoint(tmp_path / "m", "last").part("average.")
    train([dataset], recipe, tmp_path / "m", **options)
    after = read_checkpoint(tmp_path / "m", "last").part("average.")
    changed_since = {name for name in after if not torch.equal(between[name], after[name])}
    assert not between["encoder.unexplained.out.weight"].any()
    assert changed_since == {name for name in after if name.startswith("encoder.unexplained.")}


def test_a_checkpoint_that_another_program_holds_open_does_not_end_the_run(world, tmp_path, monkeypatch):
    refused = []

    def rename(source, target):
        if target.parent.name == "checkpoints" and target.exists():
            refused.append(target.name)
            raise PermissionError(13, "Access is denied", str(source))
        source.replace(target)

    monkeypatch.setattr("salengine.files.rename", rename)
    train([world.dataset()], world.recipe(), tmp_path / "m")
    assert set(refused) == {"best.safetensors", "last.safetensors"}
    np.testing.assert_allclose(weights(tmp_path / "m"), weights(world.model), atol=1e-4)


def test_a_nan_loss_stops_the_run_with_the_reason(world, tmp_path):
    with pytest.raises(UserError, match="no longer a number"):
        train([world.dataset()], world.recipe(learning_rate=1e12), tmp_path / "m")
    assert not (tmp_path / "m" / "model.json").exists()


def test_no_copy_of_a_held_out_image_is_learned_from(world, tmp_path):
    first = world.dataset()
    Image.open(world.data / "scene29.png").resize((400, 300)).save(tmp_path / "copy.png")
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


def test_without_splits_a_tenth_is_held_out_whatever_the_seed(world, tmp_path):
    plain = replace(world.dataset(), splits={})
    first, second = (train([plain], world.recipe(epochs=1, seed=seed), tmp_path / str(seed)) for seed in (0, 1))
    assert first.scores["validation"]["shapes"]["images"] == 3
    assert first.training_images == second.training_images
    assert not np.allclose(*(read_model(tmp_path / seed)[0].bases for seed in "01"), atol=0.1)


def test_a_batchs_losses_are_the_scores_of_its_images(world):
    """The metrics, which are held to pysaliency's, work on one image at its own size."""
    examples = split_examples([world.dataset()]).validation[:2]
    shape, random = examples[0].stimulus.shape, np.random.default_rng(0)
    logits = [maps.blur(random.normal(0, 8, shape).astype(np.float32), 6, 6) for _ in examples]
    # The second image is shown mirrored, and so is its map.
    views, shown = [View(examples[0]), View(examples[1], True)], np.stack([logits[0], logits[1][:, ::-1]])[:, None]
    losses = {
        objective: Targets.of(views, shape, objective, torch.device("cpu")).losses(torch.from_numpy(shown))[:, 0]
        for objective in ("likelihood", "nss-cc-kld")
    }
    for index, example in enumerate(examples):
        log_density, pixels = maps.log_density(logits[index], shape), example.fixations.pixels()
        density, seen = np.exp(log_density), metrics.heat_map(example.fixations, shape, 24)
        above_uniform = metrics.information_gain(log_density[pixels], -np.log(density.size))
        kld, cc, nss = metrics.kld(density, seen), metrics.cc(density, seen), metrics.nss(density[pixels], density)
        assert -losses["likelihood"][index] == pytest.approx(above_uniform, abs=0.01)
        assert losses["nss-cc-kld"][index] == pytest.approx(10 * kld - 2 * cc - nss, abs=0.02)


def test_a_map_with_half_its_mass_on_a_quarter_that_has_all_the_fixations_gains_one_bit(world):
    example = split_examples([world.dataset()]).validation[0]
    corner = Fixations(np.array([10.0, 60]), np.array([20.0, 50]), np.full(2, "v"), np.full(2, 200.0))
    logits = torch.zeros(1, 1, 150, 200)
    logits[..., :75, :100] = np.log(3)
    targets = Targets.of([View(replace(example, fixations=corner))], (150, 200), "likelihood", torch.device("cpu"))
    assert targets.losses(logits).item() == pytest.approx(-1, abs=1e-4)


@pytest.mark.parametrize(("name", "bases"), [("dinet", 20), ("salicon", 0), ("transalnet", 20)])
def test_the_papers_architectures_learn_to_find_the_disc_and_keep_their_stages(world, tmp_path, name, bases):
    dataset = world.dataset()
    few = replace(dataset, stimuli=(*dataset.stimuli[:12], dataset.stimuli[23]))
    staged = name == "transalnet"
    small = {"size": 64, "width": 16, "features": 24, "bases": bases, "batch": 2, "learning_rate": 3e-3}
    steps = {"epochs": 3, "frozen_epochs": 2 if staged else 3, "backbone_rate": 0.01, "keep_stages": staged}
    train([few], changed(preset(name, "quick"), **small, **steps), tmp_path / "m")
    model, leads = load_model(tmp_path / "m"), []
    for stimulus in dataset.stimuli[24:]:
        values = maps.resize(predict(model, stimulus).map, stimulus.shape)
        disc, square = (world.boxes[stimulus.name][shape] for shape in ("disc", "square"))
        leads.append(values[disc[1] + 21, disc[0] + 21] - values[square[1] + 21, square[0] + 21])
    assert np.median(leads) > 0.2
    assert (model.trained.bases is None) == (bases == 0)
    if staged:
        pretrained = load_weights(RESNET)["conv1.weight"].numpy()
        frozen, tuned = (
            read_model(tmp_path / "m/stages" / s)[0].encoder["backbone.conv1.weight"] for s in ("frozen", "one-epoch")
        )
        assert np.array_equal(frozen, pretrained)
        assert not np.array_equal(tuned, pretrained)


def test_a_model_without_bases_learns_too(world, tmp_path):
    card = train([world.dataset()], world.recipe(bases=0, epochs=6), tmp_path / "m")
    assert card.scores["validation"]["shapes"]["ig"] > 0.4
    assert load_model(tmp_path / "m").trained.bases is None


def test_a_model_tells_the_two_kinds_of_image_that_it_learned_from(world, tmp_path):
    random, photographs = np.random.default_rng(0), world.dataset()
    pages = []
    for index in range(8):
        page = Image.new("RGB", (200, 150), "white")
        for top in range(random.integers(2, 12), 140, 12):
            ImageDraw.Draw(page).text((random.integers(4, 60), top), f"Line {random.integers(10**12)}", "black")
        page.save(tmp_path / f"page{index}.png")
        pages.append(Stimulus.open(tmp_path / f"page{index}.png"))
    upper_left = {
        page.name: Fixations(*random.uniform(5, 60, (2, 40)), np.full(40, "v"), np.full(40, 200.0)) for page in pages
    }
    site = replace(photographs, name="site", stimuli=tuple(pages[:-1]), fixations=upper_left, splits={})
    train([photographs, site], world.recipe(epochs=2), tmp_path / "m", pages=["site"])
    page, photograph = (sal.predict(image, tmp_path / "m") for image in (pages[-1], photographs.stimuli[-1]))
    overruled = sal.predict(pages[-1], tmp_path / "m", centre_bias="photograph")
    assert (page.kind, photograph.kind, overruled.kind) == ("page", "photograph", "photograph")
    assert page.density[:60, :60].sum() > 2 * overruled.density[:60, :60].sum()


def test_half_precision_trains_as_well(world, tmp_path, monkeypatch):
    monkeypatch.setattr("salengine.models.device._half_type", lambda device: torch.bfloat16)
    dataset = world.dataset()
    train([replace(dataset, stimuli=dataset.stimuli[14:])], world.recipe(epochs=5), tmp_path / "m")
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
    [
        (["--split", "test"], "test split"),
        (["--keep-stages"], "no stages"),
        (["--bases", "1"], "at least 2"),
        (["--pages", "site"], "no data set named 'site'"),
        (["--pages", "shapes"], "a data set of each"),
    ],
)
def test_mistakes_exit_with_2_and_write_nothing(world, cli, tmp_path, arguments, reason):
    code, _, error = cli("train", world.data, "--out", tmp_path / "m", *arguments)
    assert code == 2
    assert reason in error
    assert not (tmp_path / "m").exists()
