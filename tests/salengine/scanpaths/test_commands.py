import json

import numpy as np
import pytest
from PIL import Image

import salengine as sal

MODEL = ("--model", "centerbias")


@pytest.fixture
def image(tmp_path):
    (tmp_path / "images").mkdir()
    Image.new("RGB", (200, 120), "grey").save(tmp_path / "images" / "a.png")
    return tmp_path / "images" / "a.png"


def test_next_saves_the_density_that_it_explains(cli, image, tmp_path):
    outputs = ("--out", tmp_path / "next.npy", "--figure", tmp_path / "next.svg", "--json")
    code, out, _ = cli("next", image, "--after", "20,30", "60,30", "--at", "90.5,30.5", *MODEL, *outputs)
    times_chance = np.exp(np.load(tmp_path / "next.npy")[30, 90]) * 200 * 120
    assert code == 0 and sum(json.loads(out)["bits"].values()) == pytest.approx(np.log2(times_chance), abs=0.05)
    assert ">momentum<" in (tmp_path / "next.svg").read_text("utf-8")
    assert cli("next", image, "--after", "900,30", *MODEL)[0] == 2


def test_simulated_viewers_open_as_recorded_ones_and_differ_between_images(cli, image, tmp_path):
    Image.new("RGB", (200, 120), "white").save(image.with_name("b.png"))
    code, out, _ = cli("simulate", image.parent, "--viewers", 7, "--within-ms", 2000, *MODEL)
    (tmp_path / "gaze.csv").write_text(out, "utf-8")
    study = sal.open_study(image.parent, fixations=tmp_path / "gaze.csv")
    assert (code, len(study.dataset.viewers), study.dataset.fixation_count) == (0, 7, len(out.splitlines()) - 1)
    assert study.dataset.fixations["a.png"].x[0] != study.dataset.fixations["b.png"].x[0]


def test_timemaps_saves_a_density_for_each_span(cli, image, tmp_path):
    assert cli("timemaps", image, "--within-ms", 500, 1000, "--out", tmp_path / "maps", *MODEL)[0] == 0
    early, later = (np.exp(np.load(tmp_path / "maps" / f"a.{ms}ms.npy")) for ms in (500, 1000))
    assert early.sum() == pytest.approx(1, abs=1e-3)
    assert early[40:80, 70:130].sum() > later[40:80, 70:130].sum(), "People leave the centre gradually."


def test_areas_says_who_will_look_within_the_time_given(cli, image, tmp_path):
    rows = [
        "image,name,left,top,width,height",
        "a.png,all,0,0,200,120",
        "a.png,middle,80,40,40,40",
        "a.png,corner,0,0,40,40",
    ]
    (tmp_path / "areas.csv").write_text("\n".join(rows))

    def measured(*options):
        out = cli("areas", image.parent, "--areas", tmp_path / "areas.csv", "--json", *options)[1]
        return {row["name"]: row for row in json.loads(out)["areas"]}

    usual, brief = measured(*MODEL), measured(*MODEL, "--within-ms", 500)
    assert usual["all"]["predicted_seen"] == pytest.approx(1, abs=1e-3)
    assert 200 < usual["all"]["predicted_first_ms"] < 350, "The first saccade lands after about a quarter of a second."
    assert usual["middle"]["predicted_seen"] > brief["middle"]["predicted_seen"] > usual["corner"]["predicted_seen"]
    assert usual["middle"]["predicted_first_ms"] < usual["corner"]["predicted_first_ms"] < 3000
    assert measured("--model", "none")["all"]["predicted_seen"] is None
