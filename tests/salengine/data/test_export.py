import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import salengine as sal
from salengine.data.import_settings import ImportSettings, saved_names
from salengine.errors import UserError

TABLE = """image,subject,x,y,onset_ms,duration,age,code
a,007,10.5,20,0,200,31.5,=1+1
a,007,30,40,250,100,31.5,
b,p2,5,6,0,90,NA,x"""


@pytest.fixture
def study(put):
    return sal.open_study([put("a.png"), put("b.png")], put("gaze.csv", TABLE), progress=False)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_exported_fixations_import_as_they_were(study, tmp_path, name):
    study.export_fixations(tmp_path / name)
    again = sal.open_study([image.path for image in study.images], tmp_path / name, progress=False)
    pd.testing.assert_frame_equal(again.to_frame(), study.to_frame())


def test_a_workbook_has_numbers_as_numbers_and_names_as_text(study, tmp_path, cli):
    cli("fixations", tmp_path / "gaze.csv", "--images", tmp_path, "--out", tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert rows[0] == ("image", "subject", "x", "y", "duration_ms", "age", "code", "onset_ms")
    assert rows[1] == ("a.png", "007", 10.5, 20, 200, 31.5, "=1+1", 0) and rows[3][5] is None


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_exported_areas_import_as_they_were(study, put, tmp_path, name):
    areas = "image,name,shape,left,top,width,height,points\na,O,ellipse,1,2,3,4,\nb,V,polygon,0,0,9,9,0 0 9 0 4.5 9"
    study.import_areas(put("areas.csv", areas))
    study.export_areas(tmp_path / name)
    again = sal.open_study([image.path for image in study.images], progress=False)
    again.import_areas(tmp_path / name)
    assert again.dataset.areas == study.dataset.areas and again.dataset.areas["b.png"][0].points[2] == (4.5, 9)


def test_settings_are_used_again_by_name(put, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("SALSTUDIO_HOME", str(tmp_path / "home"))
    paths = put("a.png"), put("g.csv", "7,660,340,200\n8,670,350,300")
    options = ["--column", "x=2", "--column", "y=3", "--screen", "1920x1080"]
    assert cli("fixations", paths[1], "--images", paths[0], *options, "--save-settings", "Lab 2")[0] == 0
    assert saved_names() == ["Lab 2"]
    assert sal.open_study(*paths, settings="Lab 2", progress=False).to_frame()["x"].tolist() == [100, 110]
    assert "a.png,,110,110" in cli("fixations", paths[1], "--images", paths[0], "--import-settings", "Lab 2")[1]
    with pytest.raises(UserError, match="the saved ones are Lab 2"):
        ImportSettings.load("Lab 3")


def test_an_archive_is_a_folder_of_viewers_within_a_limit(put, listed, load, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "made.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, x in (("p1", 10), ("p2", 30)):
            archive.writestr(f"export/{name}.csv", f"image,x,y\na,{x},20" + "\n" * 2000)
    packed = (tmp_path / "made.zip").read_bytes()
    assert listed(load(packed, "all.zip")) == [("a.png", "p1", 10, 20, None), ("a.png", "p2", 30, 20, None)]
    monkeypatch.setattr("salengine.data.readers.text.MAX_BYTES", 1000)
    for name, content in (("all.zip", packed), ("g.csv.gz", gzip.compress(b"\n" * 2000))):
        with pytest.raises(UserError, match="which is the limit"):
            load(content, name)


@pytest.mark.parametrize(
    ("name", "content", "truth"),
    [
        ("p.EDF", "SR_RESEARCH", "edf2asc"),
        ("p.idf", "?", "IDF Converter"),
        ("p.pkl", "?", "pickle"),
        ("p.csv", "Pilot\n1,2,3\n4,5,6", "no header .* line 2 has 1, 2, 3.* --column x=2"),
        ("p.csv", "a.png;p1;1,5;2,5\nb.png;p1;3;4", "no header"),
        ("p.json", '[{"x": 1, "y": 2}]', "is JSON, but not"),
        ("p.csv.gz", b"\x1f\x8b\x08junk", "Cannot read"),
        (
            "p.tsv",
            "Sensor\tEye movement type\tFixation point X\tFixation point Y\nGyroscope\tFixation\t1\t2",
            "scene video",
        ),
        ("sub-1_task-a_physio.tsv", "1\t2\t3", "sidecar"),
    ],
)
def test_a_refusal_says_what_is_true(load, name, content, truth):
    with pytest.raises(UserError, match=truth):
        load(content, name)


def test_pymovements_events_go_out_and_come_back(study):
    pytest.importorskip("pymovements")
    events = study.to_pymovements()
    assert events.frame["location"].to_list()[0] == [10.5, 20] and events.frame["offset"].to_list() == [200, 350, 90]
    again = sal.open_study([image.path for image in study.images], events, progress=False).to_frame()
    pd.testing.assert_frame_equal(again, study.to_frame(), check_like=True)


@pytest.mark.parametrize("with_events", [False, True])
def test_a_pymovements_gaze_brings_its_screen(put, with_events):
    pymovements, polars = pytest.importorskip("pymovements"), pytest.importorskip("polars")
    places = np.repeat([(760.0, 390), (1000, 500), (900, 700), (600, 300)], 100, 0)
    samples = {"time": np.tile(np.arange(0, 400, 2), 2), "x": places[:, 0], "y": places[:, 1]}
    gaze = pymovements.Gaze(
        polars.DataFrame(samples | {"stimulus": ["a"] * 200 + ["b"] * 200}),
        pymovements.Experiment(1920, 1080, 48, 27, 57.29, "upper left", 500),
        trial_columns="stimulus",
        time_column="time",
        pixel_columns=["x", "y"],
    )
    if with_events:
        gaze.pix2deg()
        gaze.detect("idt")
    study = sal.open_study([put("a.png"), put("b.png")], gaze, placement="center", progress=False)
    found = study.to_frame()
    np.testing.assert_allclose(found[["x", "y"]], [(200, 150), (440, 260), (340, 460), (40, 60)], atol=5)
    np.testing.assert_allclose(found[["onset_ms", "duration_ms"]], [(0, 200), (200, 200)] * 2, atol=5)
    assert study.dataset.px_per_degree == pytest.approx(40, 1e-3)
