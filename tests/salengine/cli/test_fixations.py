import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image


@pytest.fixture
def study(tmp_path):
    (tmp_path / "images").mkdir()
    Image.new("L", (800, 600)).save(tmp_path / "images/a.png")

    def study(table):
        (tmp_path / "gaze.csv").write_text(table, "utf-8")
        return "fixations", tmp_path / "gaze.csv", "--images", tmp_path / "images"

    return study


@pytest.mark.parametrize(
    "arguments", ["asc", "tobii_pro_lab.tsv", "spreadsheet_de.csv", "data_viewer_report.xls --screen 1920x1080"]
)
def test_known_files(cli, shared, arguments):
    name, *options = arguments.split()
    code, out, _ = cli("fixations", shared / "trackers/known" / name, "--images", shared / "osie/stimuli", *options)
    found, expected = (
        pd.read_csv(source).sort_values(["image", "subject"], kind="stable", ignore_index=True)
        for source in (io.StringIO(out), shared / "trackers/known/expected.csv")
    )
    assert code == 0
    pd.testing.assert_frame_equal(found.drop(columns=["x", "y"]), expected.drop(columns=["x", "y"]))
    np.testing.assert_allclose(found[["x", "y"]], expected[["x", "y"]], atol=0.5)


def test_results_and_notes_are_kept_apart(cli, study):
    code, out, notes = cli(*study("image,subject,x,y,group\na,p,660,340,old\na,p,5,5,old"), "--screen", "1920x1080")
    assert (code, out) == (0, "image,subject,x,y,duration_ms,group\na.png,p,100,100,,old\n")
    assert "1 fixation dropped: off the image." in notes and "centred at their own size" in notes


def test_the_output_has_no_formulas_and_reads_back_the_same(cli, study):
    out = cli(*study("image,subject,x,y,onset,level,=note\na,=1+1,1.5,2,30,-1,@é"), "--times")[1]
    assert out.splitlines() == ["image,subject,x,y,duration_ms,level,'=note,onset_ms", "a.png,'=1+1,1.5,2,,-1,'@é,30"]
    assert cli(*study(out), "--times")[1] == out


def test_saved_settings_are_amended_by_options(cli, study, tmp_path):
    command, saved = study("image,h,v\na,660,340\na,661,340"), tmp_path / "settings.json"
    options = ["--screen", "1920x1080", "--column", "x=h", "--column", "y=v", "--drop-first"]
    first = cli(*command, *options, "--save-settings", saved)[1]
    assert first.splitlines()[1:] == ["a.png,,101,100,"]
    assert cli(*command, "--import-settings", saved)[1] == first
    assert len(cli(*command, "--import-settings", saved, "--no-drop-first")[1].splitlines()) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--screen big", "1920x1080"),
        ("--column colour=x", "ROLE=NAME"),
        ("--column subject=who", "no column 'who'"),
        ("--rectangle 1,2", "4 numbers"),
        ("--distance-cm 60", "screen's width"),
        ("--on-image b", "No image name"),
    ],
)
def test_mistakes_exit_with_2(cli, study, options, message):
    code, out, notes = cli(*study("image,x,y\na,1,2"), *options.split())
    assert (code, out) == (2, "") and message in notes
