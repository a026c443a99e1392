import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from salengine.data.opening import open_dataset
from salengine.errors import UserError
from salengine.evaluation.centre_bias import Baseline
from salengine.evaluation.fitting import CalibrationFitter, Example
from salengine.evaluation.gains import Densities
from salengine.evaluation.leaderboard import leaderboard, paired_tests
from salengine.evaluation.scoring import evaluate
from salengine.evaluation.stored import OtherData, load_evaluation, save_evaluation
from salengine.models import maps
from salengine.models.calibration import GRID, Calibration, coarse
from salengine.models.catalogue import load_model
from salengine.models.factorized.prior import Prior
from salengine.models.training_images import TrainingImages

SAVED = Path(__file__).with_name("evaluation-1.json")


def moved(dataset, name):
    """With all of one image's fixations in its corner."""
    fixations = dataset.fixations[name]
    corner = replace(fixations, x=fixations.x * 0, y=fixations.y * 0)
    return replace(dataset, fixations={**dataset.fixations, name: corner})


def test_calibration_recovers_a_known_blur_function_and_centre_bias():
    random, shape = np.random.default_rng(0), (GRID, GRID)
    truth = Calibration(0.03, tuple(np.geomspace(0.01, 1, 20)), tuple(np.geomspace(1, 0.05, 12)), 2.0)
    examples = []
    for _ in range(40):
        grid = coarse(maps.resize(random.random((16, 16)) ** 3, shape))
        density = np.exp(truth.log_density(grid, shape), dtype=float).ravel()
        places = random.choice(density.size, 1500, p=density / density.sum())
        examples.append(Example(grid, shape, (np.stack([places % GRID, places // GRID], 1) + 0.5) / GRID))
    fitted = CalibrationFitter(examples).fit(range(39))
    assert fitted.blur == pytest.approx(0.03, rel=0.15) and fitted.ellipse == pytest.approx(2, rel=0.3)
    expected, found = (one.log_density(examples[-1].grid, shape) for one in (truth, fitted))
    assert (np.exp(expected) * (expected - found)).sum() < 0.002


def test_a_log_density_is_scored_as_it_is(evaluation, dataset, names, spots):
    stimulus = dataset.stimuli[1]
    truth = np.load(spots.parent / "truth" / "spots01.npy")[dataset.fixations[stimulus.name].pixels()]
    expected = (truth - Baseline(dataset).at_fixations(stimulus)).mean() / np.log(2)
    result = evaluation.models[names["truth"]]
    assert result.per_image[stimulus.name]["ig"] == pytest.approx(expected, abs=1e-5) and not result.raw


def test_models_fall_between_floor_and_truth(evaluation, names):
    board = leaderboard(evaluation)
    gain = {row.model: row.scores["ig"].mean for row in board.listed()}
    assert gain[names["truth"]] > gain[names["good"]] > gain[names["truth"]] - 0.15 > 2
    assert abs(gain[names["noise"]]) < 0.5 and gain["centerbias"] == 0 and board.floor.scores["sauc"].mean == 0.5
    best = board.rows[0].scores
    for key, slack in (("ig", 0.5), ("auc", 0.03), ("nss", 0.6)):
        assert best[key].mean - slack < board.ceiling.scores[key].mean < best[key].mean
    assert board.rows[1].raw["auc"].mean < board.rows[1].scores["auc"].mean and board.rows[1].raw["ig"].mean < 0


def test_neither_baseline_nor_calibration_sees_the_images_own_fixations(evaluation, dataset, names):
    stimulus = dataset.stimuli[1]
    changed = moved(dataset, stimulus.name)
    readouts = evaluate(changed, [names["good"]]).models[names["good"]].readouts
    before = evaluation.models[names["good"]].readouts
    assert readouts[stimulus.name] == before[stimulus.name] and readouts != before
    floors = (Baseline(data, (0.1, 0.01)).logits(stimulus) for data in (dataset, changed))
    np.testing.assert_array_equal(*floors)


def test_a_scored_test_split_is_not_fitted_on(dataset, names):
    results = [
        evaluate(data, [names["good"]], "test").models[names["good"]]
        for data in (dataset, moved(dataset, "spots00.png"))
    ]
    assert results[0].readouts == results[1].readouts and len(results[0].per_image) == 4


def test_calibrating_on_another_data_set(dataset, make_spots):
    other = open_dataset(make_spots("others", 10, 1))
    result = evaluate(dataset, ["rare"], "test", calibrate_on=other).models["rare"]
    assert result.calibration == "fitted on 10 images of others" and result.means()["ig"] > 1.5
    with pytest.raises(UserError, match="not among those scored; there are 0"):
        evaluate(dataset, ["rare"], calibrate_on=dataset)


def test_models_are_compared_on_shared_held_out_images(dataset, names, spots, tmp_path):
    for index in range(8):
        shutil.copy(spots.parent / "truth" / f"spots{index:02}.npy", tmp_path)
    trained = load_model(names["noise"])
    trained.trained_on = TrainingImages([dataset.stimuli[0].digest()])
    found = evaluate(dataset, {"part": load_model(f"maps:{tmp_path}"), "trained": trained})
    board, [pair] = leaderboard(found), paired_tests(found)
    assert board.images == tuple(f"spots{index:02}.png" for index in range(1, 8)) and "7 images" in board.note
    assert {row.images for row in board.listed()} == {7} and (pair.images, pair.wins) == (7, 7)
    gain = pair.differences["ig"]
    assert gain.estimate.mean == pytest.approx(board.rows[0].scores["ig"].mean - board.rows[1].scores["ig"].mean)
    assert 0 < gain.estimate.low < gain.estimate.mean < gain.estimate.high and gain.p == pytest.approx(
        2 / 2**7, abs=0.01
    )


def test_a_model_trained_on_everything_takes_nothing_from_the_others(evaluation, names):
    result = evaluation.models[names["good"]]
    both = evaluation.with_models({"seen": replace(result, trained_on=frozenset(result.per_image)), "fresh": result})
    assert [(row.model, row.images) for row in leaderboard(both).rows] == [("fresh", 16), ("seen", 0)]
    assert paired_tests(both)[0].differences["ig"] is None


def test_saved_scores_come_back_whole(evaluation, dataset, names, tmp_path):
    prior = Prior("x", 1.5, 0.9, np.arange(6, dtype=np.float32).reshape(2, 3) / 7)
    result = evaluation.models[names["noise"]]
    evaluation = evaluation.with_models(
        {**evaluation.models, names["noise"]: replace(result, readouts=dict.fromkeys(result.readouts, prior))}
    )
    save_evaluation(evaluation, tmp_path / "scores")
    loaded = load_evaluation(tmp_path / "scores", dataset)
    assert leaderboard(loaded) == leaderboard(evaluation) and loaded.notes() == evaluation.notes()
    for model in (*names.values(), "centerbias"):
        np.testing.assert_array_equal(
            *(Densities(one).logits(model, dataset.stimuli[2]) for one in (loaded, evaluation))
        )
    with pytest.raises(OtherData):
        load_evaluation(tmp_path / "scores", moved(dataset, "spots03.png"))


def test_the_first_version_of_the_format_opens(tiny):
    loaded = load_evaluation(SAVED, tiny)
    assert loaded.models["rare"].means()["auc"] == pytest.approx(0.9587, abs=1e-4)
    assert isinstance(loaded.models["rare"].readouts["a.png"], Calibration)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 99}, "later version"), ({"models": {"m": 3}}, "damaged"), ({"format": ""}, "no saved")],
)
def test_files_that_cannot_be_opened(tiny, tmp_path, change, message):
    (tmp_path / "scores").write_text(json.dumps(json.loads(SAVED.read_text()) | change))
    with pytest.raises(UserError, match=message):
        load_evaluation(tmp_path / "scores", tiny)


@pytest.fixture
def tiny(tmp_path):
    for name, corner in (("a", 10), ("b", 40)):
        image = Image.new("RGB", (80, 60), "grey")
        image.paste("red", (corner, 20, corner + 12, 32))
        image.save(tmp_path / f"{name}.png")
    (tmp_path / "gaze.csv").write_text("image,subject,x,y\na.png,1,15,25\na.png,2,40,30\nb.png,1,45,25\nb.png,2,44,28")
    return open_dataset(tmp_path)


@pytest.mark.parametrize(
    "values", [np.full((9, 7), 0.3), np.full((9, 7), -np.log(63)), np.log(np.arange(1, 64) / 2016).reshape(9, 7)]
)
def test_a_map_that_is_the_same_for_every_image_has_an_sauc_of_a_half(dataset, tmp_path, values):
    for stimulus in dataset.stimuli:
        np.save(tmp_path / f"{stimulus.path.stem}.npy", values)
    [result] = evaluate(dataset, f"maps:{tmp_path}").models.values()
    assert {scores["sauc"] for scores in (*result.per_image.values(), *result.raw.values())} == {0.5}


def test_probabilities_and_letterboxed_logs_score_as_the_logs_do(dataset, evaluation, names, spots, tmp_path):
    for kind in ("probabilities", "letterboxed"):
        (tmp_path / kind).mkdir()
    for path in (spots.parent / "truth").iterdir():
        logs = np.load(path)
        np.save(tmp_path / "probabilities" / path.name, np.exp(logs))
        np.save(tmp_path / "letterboxed" / path.name, np.pad(logs, [((120 - n) // 2,) for n in logs.shape], "constant"))
    expected = evaluation.models[names["truth"]].means()["ig"]
    for result in evaluate(dataset, [f"maps:{folder}" for folder in tmp_path.iterdir()]).models.values():
        assert result.means()["ig"] == pytest.approx(expected, abs=1e-4)


def test_padding_that_is_not_blank_is_noticed_from_the_gaze(dataset, spots, tmp_path):
    random = np.random.default_rng(0)
    for kind in ("padded", "stretched"):
        (tmp_path / kind).mkdir()
    for path in (spots.parent / "truth").iterdir():
        density = np.exp(np.load(path))
        padded = np.pad(density, [((180 - density.shape[0]) // 2,), (0,)])
        for kind, values in (("padded", padded), ("stretched", maps.resize(density, padded.shape))):
            np.save(tmp_path / kind / path.name, values / values.max() + 0.01 * random.random(values.shape))
    assert evaluate(dataset, f"maps:{tmp_path / 'stretched'}").models.popitem()[1].means()["ig"] > 1
    with pytest.raises(UserError, match="Crop the padding off"):
        evaluate(dataset, f"maps:{tmp_path / 'padded'}")
