"""Fitting and scoring, on viewers whose habits were planted without the model."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import salengine as sal
from salengine.models.library import copy_model
from salengine.scanpaths.examples import gather_examples
from salengine.scanpaths.fitting import adapt_scanpath_model, fit_scanpath_model
from salengine.scanpaths.network import Timing, open_scanpath_model, save_scanpath_model
from salengine.scanpaths.next_fixation import predict_next
from salengine.scanpaths.predictor import ScanpathPredictor
from salengine.scanpaths.simulation import simulate
from salengine.scanpaths.static_map import StaticMap

SIDE, IMAGES = 300, 10
FLAT = StaticMap(np.zeros((1, 1)), (SIDE, SIDE))


def flat(_pixels):
    return np.full((SIDE, SIDE), -2 * np.log(SIDE))


def walking_down(random):
    """From the top, in steps of 30 px, as nobody does who looks freely."""
    start = random.uniform((30, 5), (270, 20))
    return start + np.cumsum(random.normal((0, 30), 4, (8, 2)), 0)


def at_random(random):
    return random.uniform(0, SIDE, (8, 2))


def experiment(folder, scanpath, start=()):
    random, rows = np.random.default_rng(0), []
    for image in range(IMAGES):
        Image.fromarray(random.integers(0, 255, (SIDE, SIDE), np.uint8)).save(folder / f"{image}.png")
        for viewer in range(16):
            for number, (x, y) in enumerate([*start, *scanpath(random)], -len(start)):
                rows.append((f"{image}.png", f"v{viewer}", x, y, 400 * random.lognormal(0, 0.1), 500 + 600 * number))
    table = pd.DataFrame(rows, columns=["image", "subject", "x", "y", "duration_ms", "onset_ms"])
    table.assign(onset_ms=table.onset_ms.clip(0)).to_csv(folder / "gaze.csv", index=False)
    return sal.open_study(folder)


def examples_of(study):
    return gather_examples(study.dataset, ((image, FLAT, "photograph") for image in study.images))


@pytest.mark.parametrize("adapting", [False, True])
def test_a_planted_habit_is_learned_with_its_timing(tmp_path, adapting):
    study = experiment(tmp_path, walking_down)
    examples = examples_of(study)
    model = adapt_scanpath_model(open_scanpath_model(), examples) if adapting else fit_scanpath_model([examples])
    save_scanpath_model(model, tmp_path / "model" / "scanpath.safetensors")
    model = open_scanpath_model(tmp_path / "model")
    predictor = ScanpathPredictor(FLAT, model, model.style(study.dataset.name))

    after = predict_next(predictor, study.images[0], [(100, 40), (100, 70), (100, 100)])
    assert np.hypot(after.peak[0] - 100, after.peak[1] - 130) < 10
    assert after.why(100, 130)["distance"] > after.why(100, 250)["distance"] + 1
    assert after.why(100, 130)["direction"] > after.why(130, 100)["direction"] + 1
    assert after.duration_ms == pytest.approx(400, rel=0.1)
    simulated = simulate(predictor, 100, 3200)
    assert len(simulated) / 100 == pytest.approx(5, abs=0.4), "They begin at 500, 1100, 1700, 2300 and 2900 ms."


def test_fixations_in_no_order_give_no_gain_from_their_history(tmp_path):
    """A fixation that leaked into its own history would show here."""
    study = experiment(tmp_path, at_random)
    model = fit_scanpath_model([examples_of(study)])
    after = predict_next(ScanpathPredictor(FLAT, model, model.styles[0]), study.images[0], [(100, 40), (200, 170)])
    assert np.std(after.log_density) < 0.35
    [shipped] = study.evaluate(flat).scanpaths().standings
    assert shipped.gains["history_ig"].high < 0


def test_the_command_scores_each_fixation_but_the_starting_one(tmp_path, cli):
    study = experiment(tmp_path, walking_down, start=[(151, 149)])
    code, out, notes = cli("evaluate", tmp_path, "--model", "centerbias", "--scanpaths", "--json")
    scores = json.loads(out)["scanpaths"]["centerbias"]
    assert (code, scores["images"], scores["fixations"]) == (0, IMAGES, IMAGES * 16 * 8)
    assert "is not scored" in notes
    assert scores["static_ig"] == 0 and scores["ig"] == pytest.approx(scores["history_ig"])
    assert scores["distance"] > 0.3, "People favour short saccades, and these are short."
    assert examples_of(study).timing.latency_ms == 500


def test_scanpaths_need_viewers_and_their_beginning(tmp_path):
    study = experiment(tmp_path, at_random)
    with pytest.raises(sal.UserError, match="start at 0"):
        study.filter(from_ms=1000).evaluate("centerbias").scanpaths()
    unnamed = sal.open_study(tmp_path, fixations=study.to_frame()[["image", "x", "y"]])
    with pytest.raises(sal.UserError, match="name no viewers"):
        unnamed.evaluate("centerbias").scanpaths()


def test_training_gives_a_model_its_own_which_travels_with_it(world, tmp_path):
    copy_model(world.model, tmp_path / "copy")
    assert open_scanpath_model(tmp_path / "copy").style("shapes").timing == Timing()
    study = sal.open_study(world.data)
    table = study.evaluate(tmp_path / "copy").scanpaths().to_frame()
    assert set(table.image[table.trained_on]) == {image.name for image in study.stimuli_of("train")}
    assert abs(table.history_ig[~table.trained_on].mean()) < 0.15, "These viewers have no memory."

    (tmp_path / "copy" / "scanpath.safetensors").write_bytes(b"half a file")
    with pytest.raises(sal.UserError, match="damaged"):
        sal.next_fixation(study.images[0], [], tmp_path / "copy")
    (tmp_path / "copy" / "scanpath.safetensors").unlink()
    assert sal.next_fixation(study.images[0], [], tmp_path / "copy").shape == study.images[0].shape
