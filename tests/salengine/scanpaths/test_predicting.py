"""The shipped scanpath model on static maps that are made by hand, against what is known of people's eyes."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.special import logsumexp

import salengine as sal
from salengine.data.fixations import Fixations
from salengine.data.images import Stimulus
from salengine.data.scanpaths import scanpaths
from salengine.scanpaths.cues import read_table
from salengine.scanpaths.network import open_scanpath_model
from salengine.scanpaths.next_fixation import predict_next
from salengine.scanpaths.predictor import ScanpathPredictor
from salengine.scanpaths.recorded import recorded_steps
from salengine.scanpaths.scoring import history_gains
from salengine.scanpaths.simulation import simulate
from salengine.scanpaths.static_map import StaticMap

WIDTH, HEIGHT = 400, 300
STRONG, WEAK = (90, 100), (320, 220)


def two_hills(_pixels=None):
    y, x = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    strong, weak = (np.exp(-((x - a) ** 2 + (y - b) ** 2) / (2 * 16**2)) for a, b in (STRONG, WEAK))
    density = strong + 0.25 * weak + 0.012
    return np.log(density / density.sum())


@pytest.fixture
def image(tmp_path):
    Image.new("RGB", (WIDTH, HEIGHT), "grey").save(tmp_path / "grey.png")
    return Stimulus.open(tmp_path / "grey.png")


@pytest.fixture
def hills(image):
    return sal.predict(image, two_hills)


def predictor(logits):
    model = open_scanpath_model()
    return ScanpathPredictor(StaticMap(logits, (HEIGHT, WIDTH)), model, model.style("photograph"))


def test_tables_are_read_between_their_knots_and_stay_level_beyond():
    knots = np.array([[[0, 10, 20], [100, 110, 140]], [[1, 1, 1], [3, 3, 3]]], np.float32)
    row, column = np.array([[[0, 0.5, 7], [0.25, 1, -1]], [[0.25, 0.75, 2], [0, 0.5, 1]]], np.float32)
    assert read_table(knots, row, column) == pytest.approx(np.array([[5, 70, 140], [1.5, 3, 1]]), abs=0.01)


def test_the_next_fixation_is_a_density_whose_parts_add_up(hills):
    result = sal.next_fixation(hills, [STRONG, (200, 60)])
    assert result.shape == np.asarray(result).shape == (HEIGHT, WIDTH)
    assert logsumexp(result) == pytest.approx(0, abs=1e-4)
    bits = result.why(250.5, 240.5)
    assert sum(bits.values()) == pytest.approx(np.log2(np.exp(result[240, 250]) * WIDTH * HEIGHT), abs=0.05)
    assert bits["static map"] == pytest.approx(np.log2(hills.density[240, 250] * WIDTH * HEIGHT), abs=0.05)
    assert {"distance", "direction", "return"} < set(result.to_frame()["cue"])
    assert 150 < result.duration_ms < 400


def test_cues_have_the_signs_that_people_show(image):
    after = predict_next(predictor(np.zeros((3, 4))), image, [(300, 80), (100, 150), (200, 150)])
    assert after.why(235, 150)["distance"] > after.why(390, 290)["distance"] + 1
    assert after.why(280, 150)["direction"] > after.why(257, 207)["direction"] + 0.5
    assert after.why(100, 150)["return"] > after.why(200, 250)["return"] + 0.3


def test_the_starting_fixation_may_be_given_or_left_out(hills):
    left_out = sal.next_fixation(hills, [STRONG])
    assert np.array_equal(sal.next_fixation(hills, [(WIDTH / 2, HEIGHT / 2), STRONG]), left_out)
    assert np.array_equal(sal.next_fixation(hills, pd.DataFrame({"y": [STRONG[1]], "x": [STRONG[0]]})), left_out)
    assert not np.allclose(sal.next_fixation(hills, []), left_out, atol=0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda on: sal.next_fixation(on, [(100, 350)]), r"\(100, 350\) is not on grey.png"),
        (lambda on: sal.next_fixation(on, [(np.nan, 3)]), "is not on"),
        (lambda on: sal.next_fixation(on, (10, 20)), "pairs"),
        (lambda on: sal.next_fixation(on, [(1, 2), (3,)]), "pairs"),
        (lambda on: sal.simulate(on, viewers=0), "number of viewers"),
        (lambda on: sal.simulate(on, seed=-1), "seed"),
        (lambda on: sal.simulate(on, within_ms=3), "milliseconds"),
        (lambda on: sal.time_maps(on, within_ms=float("inf")), "milliseconds"),
        (lambda on: sal.predict_seen(on, {"a": (1, 2, 3)}), "four numbers"),
        (lambda on: sal.predict_seen(on, [(1, 2, 3, 4)]), "by name"),
    ],
)
def test_mistakes_are_named(hills, call, message):
    with pytest.raises(sal.UserError, match=message):
        call(hills)


def test_a_score_is_that_of_the_full_map_given_only_the_earlier_fixations(image):
    on_hills = predictor(two_hills())
    recorded = simulate(on_hills, 4, 3000, seed=5)
    gains = history_gains(on_hills, recorded_steps(recorded, on_hills.static, keeps_start=False)).sum(1)
    exact, points = [], np.column_stack([recorded.x, recorded.y])
    for rows in scanpaths(recorded):
        for place, row in enumerate(rows):
            pixel = int(recorded.y[row]), int(recorded.x[row])
            exact.append((predict_next(on_hills, image, points[rows[:place]])[pixel] - two_hills()[pixel]) / np.log(2))
    assert gains.mean() == pytest.approx(np.mean(exact), abs=0.04)
    assert np.corrcoef(gains, exact)[0, 1] > 0.98


def test_a_recorded_starting_fixation_is_history_and_is_not_scored():
    x = np.array([201.0, 50, 350, 199, 30])
    fixations = Fixations(x, np.full(5, 150.0), np.array([*"aaab", ""]), np.array([400.0, 100, 200, 300, 50]))
    steps = recorded_steps(fixations, StaticMap(np.zeros((1, 1)), (HEIGHT, WIDTH)), keeps_start=True)
    assert steps.rows.tolist() == [1, 2]
    assert steps.histories.present.real * WIDTH == pytest.approx([1, -150])
    assert steps.present_ms == pytest.approx([np.nan, 100], nan_ok=True)


def test_simulated_viewers_are_seeded_and_as_quick_as_people(hills):
    table = sal.simulate(hills, viewers=40, seed=3).to_frame()
    assert table.equals(sal.simulate(hills, viewers=40, seed=3).to_frame())
    assert not table.x.equals(sal.simulate(hills, viewers=40, seed=4).to_frame().x)
    shorter = sal.simulate(hills, viewers=40, seed=3, within_ms=1000).to_frame()
    assert shorter.equals(table[table.onset_ms < 1000].reset_index(drop=True))
    assert table.x.between(0, WIDTH).all() and table.y.between(0, HEIGHT).all() and table.onset_ms.max() < 3000
    assert 2.3 < len(table) / 40 / 3 < 4, "People make about three fixations a second."


def test_first_simulated_fixations_follow_the_first_map(hills):
    first = sal.simulate(hills, viewers=2000, within_ms=900).to_frame().groupby("subject").first()
    on_strong = first.x.between(50, 130) & first.y.between(60, 140)
    assert on_strong.mean() == pytest.approx(np.exp(sal.next_fixation(hills)[60:140, 50:130]).sum(), abs=0.04)


def test_early_maps_favour_the_strongest_place(hills):
    timed = sal.time_maps(hills)
    on_weak = {ms: np.exp(timed.log_density(ms))[180:260, 280:360].sum() for ms in timed.to_frame().within_ms}
    assert on_weak[500] < 0.9 * on_weak[3000]
    assert timed.log_density(3000) == pytest.approx(hills.log_density, abs=0.05)


def test_seen_agrees_with_a_count_of_simulated_viewers(hills):
    boxes = {"strong": (60, 70, 60, 60), "weak": (290, 190, 60, 60), "corner": (0, 240, 80, 60)}
    predicted = sal.predict_seen(hills, boxes | {"dot": (200, 20, 1, 1), "off": (500, 0, 9, 9)}, within_ms=2000).areas
    table = sal.simulate(hills, viewers=1500, within_ms=2000, seed=1).to_frame()
    for name, (left, top, width, height) in boxes.items():
        inside = table[table.x.between(left, left + width) & table.y.between(top, top + height)]
        first_looks = inside.groupby("subject").onset_ms.min()
        # The count has 1 point of noise, and a median lies up to 4 points from a mean.
        assert predicted[name].seen == pytest.approx(len(first_looks) / 1500, abs=0.06)
        assert predicted[name].first_ms == pytest.approx(first_looks.mean(), rel=0.1)
        assert predicted[name].seen_low < predicted[name].seen < predicted[name].seen_high
    assert predicted["strong"].first_ms < predicted["weak"].first_ms
    assert predicted["dot"].seen < 0.002
    assert (predicted["off"].seen, predicted["off"].first_ms) == (0, None)
