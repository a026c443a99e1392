import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import salengine as sal
from salengine.data.trial_measures import restricted_latency

# The face is the top left quarter, and holds the eyes. The sign is the bottom right sixteenth.
AREAS = "image,name,left,top,width,height\na,face,0,0,400,300\na,eyes,100,100,100,60\na,sign,600,450,200,150\n"
GAZE = """image,subject,group,x,y,onset_ms,duration_ms
a,p1,one,500,400,0,100
a,p1,one,150,120,150,200
a,p1,one,300,200,400,100
a,p1,one,700,500,550,150
a,p1,one,300,200,750,250
a,p2,one,700,500,0,300
a,p2,one,500,100,350,250
a,p3,two,500,400,0,800
a,p3,two,350,250,850,150
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    Image.new("L", (800, 600)).save(tmp_path / "data" / "a.png")
    (tmp_path / "data" / "gaze.csv").write_text(GAZE)
    (tmp_path / "areas.csv").write_text(AREAS)
    return tmp_path


@pytest.fixture
def study(folder):
    opened = sal.open_study(folder / "data", progress=False)
    opened.import_areas(folder / "areas.csv")
    return opened


def test_each_trial_by_hand(study):
    face = study.measure_trials(progress=False).trials().query("area == 'face'").set_index("subject")
    by_hand = {
        "dwell_ms": [550, 0, 150],
        "dwell_share": [550 / 800, 0, 150 / 950],
        "dwell_for_size": [4 * 550 / 800, 0, 4 * 150 / 950],
        "fixations": [3, 0, 1],
        "fixation_share": [0.6, 0, 0.5],
        "looked": [1, 0, 1],
        "first_fixation_ms": [150, np.nan, 850],
        "end_ms": [1000, 600, 1000],
        "first_duration_ms": [200, np.nan, 150],
        "revisits": [1, 0, 0],
        "dwell_ms_chance": [200, 137.5, 237.5],
        "looked_chance": [1 - 0.75**5, 7 / 16, 7 / 16],
    }
    for column, values in by_hand.items():
        assert face[column].tolist() == pytest.approx(values, nan_ok=True), column
    assert face.loc["p3", "latency_ms_chance"] == pytest.approx(0 / 4 + 850 * 3 / 16 + 1000 * 9 / 16)
    # Of five fixations at random, 1 + 4 * 3/4 quarters are entries, and all but the first entry are revisits.
    assert face.loc["p1", "revisits_chance"] == pytest.approx(1 - (1 - 0.75**5))


def test_groups_are_means_over_viewers(study):
    means = study.measure_trials("group", progress=False).means().set_index(["area", "measure", "group"])
    dwell = means.loc["face", "dwell_ms", "one"]
    assert (dwell["n"], dwell["mean"], dwell["sd"]) == (2, 275, pytest.approx(550 / 2**0.5))
    assert means.loc[("face", "looked", "one"), "mean"] == 0.5
    assert means.loc[("face", "latency_ms", "one"), "mean"] == (150 + 1000) / 2


def test_a_viewer_with_no_fixation_in_a_time_window_counts_as_not_looking(study):
    viewers = study.filter(from_ms=100, to_ms=300).measure_trials(areas="FACE", progress=False).viewers()
    assert viewers[["subject", "dwell_ms", "looked", "latency_ms"]].values.tolist() == [
        ["p1", 200, 1, 150],
        ["p2", 0, 0, 300],
        ["p3", 0, 0, 300],
    ]


def test_transitions_go_to_the_smallest_area(study):
    table = study.measure_trials(progress=False).transitions()
    counted = table[table["transitions"] > 0]
    assert set(counted.query("subject == 'p1'")[["from", "to"]].itertuples(index=False)) == {
        ("(elsewhere)", "eyes"),
        ("eyes", "face"),
        ("face", "sign"),
        ("sign", "face"),
    }
    assert (len(table), counted["transitions"].sum()) == (3 * 12, 6)
    chance = table.set_index(["subject", "from", "to"])["transitions_chance"]
    assert chance["p1", "face", "sign"] == pytest.approx(4 * (0.25 - 0.0125) / 16, rel=0.01)


def test_the_time_course_counts_a_trial_only_while_it_lasts(study):
    course = study.measure_trials("group", areas="face", progress=False).time_course().query("group == 'one'")
    assert course["time_ms"].tolist() == list(range(50, 1000, 100))
    assert course["share"].tolist() == pytest.approx([0, 0.25, 0.5, 0.25, 0.5, 0, 0, 0.5, 1, 1])


def test_latency_is_statsmodels_kaplan_meier_mean():
    survival = pytest.importorskip("statsmodels.duration.survfunc")
    random = np.random.default_rng(0)
    looks, ends = random.exponential(1500, 80).round(-2), random.uniform(500, 3000, 80).round(-2)
    curve = survival.SurvfuncRight(np.minimum(looks, ends), looks <= ends)
    area = np.diff(np.r_[0, curve.surv_times, np.inf].clip(max=2000)) @ np.r_[1, curve.surv_prob]
    assert restricted_latency(np.where(looks <= ends, looks, np.nan), ends, 2000).mean() == pytest.approx(area)


def test_the_command_prints_the_same_table(folder, study, cli):
    _, out, _ = cli("measures", folder / "data", "--areas", folder / "areas.csv", "--table", "viewers", "--by", "group")
    expected = study.measure_trials("group", progress=False).viewers()
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out)), expected, check_dtype=False)
