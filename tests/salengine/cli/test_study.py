import csv
import io
import json

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def study(tmp_path, cli):
    (tmp_path / "images").mkdir()
    for shift, name in enumerate("ab"):
        pixels = np.zeros((60, 80), np.uint8)
        pixels[10:20, 50 + shift : 60] = 255
        Image.fromarray(pixels).save(tmp_path / f"images/{name}.png")
    rows = (
        f"{i},p{p},{55 if p == 1 else 5 + n},{15 + n},200,{'ab'[p > 1]}"
        for i in "ab"
        for p in (1, 2, 3)
        for n in (0, 1)
    )
    (tmp_path / "gaze.csv").write_text("\n".join(["image,subject,x,y,duration,group", *rows]))
    (tmp_path / "areas.csv").write_text("image,name,left,top,width,height\na,Square,50,10,10,10")
    sources = "--from", tmp_path / "images", "--fixations", tmp_path / "gaze.csv", "--areas", tmp_path / "areas.csv"
    assert cli("study", tmp_path / "study", *sources, "--px-per-degree", 3)[0] == 0
    return tmp_path / "study"


def rows(out):
    return list(csv.DictReader(io.StringIO(out)))


def test_a_study_scores_as_its_sources_do_with_any_filter(cli, study, tmp_path):
    def scores(*data):
        return json.loads(cli("evaluate", *data, "--model", "centerbias", "--json")[1])["models"]["centerbias"]

    plain = tmp_path / "images", "--fixations", tmp_path / "gaze.csv", "--px-per-degree", 3
    assert (
        scores(study) == scores(*plain) != scores(study, "--where", "group=B") == scores(*plain, "--viewer", "p2", "p3")
    )


def test_a_saved_filter_holds_until_it_is_amended_or_ignored(cli, study):
    assert cli("study", study, "--without-viewer", "p1", "--to-ms", 100)[0] == 0
    _, out, notes = cli("fixations", study)
    assert len(rows(out)) == 4 and "keeps 4 of 8 fixations" in notes
    assert [len(rows(cli("fixations", study, *more)[1])) for more in (["--to-ms", 500], ["--no-filter"])] == [8, 8]


def test_import_options_read_the_sources_again_and_only_the_study_command_saves_that(cli, study):
    assert len(rows(cli("fixations", study, "--drop-first")[1])) == 6
    assert json.loads(cli("study", study, "--json")[1])["fixations"] == 12
    assert json.loads(cli("study", study, "--drop-first", "--json")[1])["fixations"] == 6


def test_areas_are_measured(cli, study):
    [square] = rows(cli("areas", study, "--model", "rare")[1])
    assert float(square["predicted_share"]) > float(square["image_share"]) == pytest.approx(100 / 4800)
    assert [float(square[key]) for key in ("observed_share", "dwell_ms", "first_fixation_ms")] == pytest.approx(
        [1 / 3, 400 / 3, 0]
    )
    [square] = json.loads(cli("areas", study, "--model", "none", "--viewer", "p1", "--json")[1])["areas"]
    assert (square["observed_share"], square["predicted_share"]) == (1, None)


def test_results_are_kept_until_an_image_changes(cli, study, tmp_path):
    def results():
        return json.loads(cli("study", study, "--model", "rare", "--json")[1])["results"]

    [first] = results()
    assert results() == [first] and "rare" in cli("study", study)[1]
    Image.new("L", (80, 60), 9).save(tmp_path / "images/b.png")
    assert results()[-1]["means"] != first["means"]


def test_moved_images_are_relinked(cli, study, tmp_path):
    (tmp_path / "images").rename(tmp_path / "stimuli")
    code, _, message = cli("predict", study, "--model", "centerbias", "--out", tmp_path / "maps")
    assert code == 2 and "--relink" in message
    assert json.loads(cli("study", study, "--relink", tmp_path, "--json")[1])["missing"] == []
    assert len(cli("predict", study, "--model", "centerbias", "--out", tmp_path / "maps")[1].splitlines()) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--viewer p9", "no viewer 'p9'; use one of p1, p2, p3"),
        ("--where age=3", "no column 'age'"),
        ("--where group", "COLUMN=VALUE"),
        ("--tag faces", "no tag 'faces'"),
        ("--from-ms 900", "No fixation passes"),
        ("--from-ms 900 --to-ms 100", "time window"),
        ("--from .", "in use"),
    ],
)
def test_mistakes_exit_with_2_and_change_nothing(cli, study, options, message):
    before = (study / "study.json").read_bytes()
    code, _, said = cli("study", study, *options.split())
    assert code == 2 and message in said and (study / "study.json").read_bytes() == before


@pytest.mark.parametrize("change", ["--import-again", "--drop-first"])
@pytest.mark.parametrize(("content", "reason"), [(None, "Gone: gaze.csv"), ("image,x,y\na,oops,1", "Changed since")])
def test_importing_again_never_loses_a_file_that_lay_in_the_folder(cli, study, tmp_path, change, content, reason):
    table = (tmp_path / "gaze.csv").rename(tmp_path / "images" / "gaze.csv")
    assert cli("study", tmp_path / "other", "--from", tmp_path / "images")[0] == 0
    table.write_text(content) if content else table.unlink()
    code, _, error = cli("study", tmp_path / "other", change)
    assert (code, reason in error) == (2, True)
    assert len(rows(cli("fixations", tmp_path / "other")[1])) == 12


def test_leaving_out_a_viewer_lets_later_ones_in_and_drops_outdated_scores(cli, study, tmp_path):
    assert cli("study", study, "--without-viewer", "p1", "--model", "rare")[0] == 0
    with (tmp_path / "gaze.csv").open("a") as file:
        file.write("\na,p4,9,9,200,b")
    described = json.loads(cli("study", study, "--import-again", "--json")[1])
    assert ([one["viewer"] for one in described["exclusions"]], described["results"]) == (["p1"], [])
    assert {row["subject"] for row in rows(cli("fixations", study)[1])} == {"p2", "p3", "p4"}


def test_no_result_takes_the_place_of_its_input(cli, study, tmp_path):
    images, maps, table = tmp_path / "images", tmp_path / "maps", tmp_path / "gaze.csv"
    assert cli("predict", images, "--model", "rare", "--raw", "--out", maps)[0] == 0
    assert cli("export", images, "--model", "rare", "--out", tmp_path / "all.hdf5")[0] == 0
    before = {path: path.read_bytes() for path in (table, maps / "a.npy", tmp_path / "all.hdf5")}
    for words in (
        ("predict", images, "--model", f"maps:{maps}", "--out", maps),
        ("export", images, "--model", f"maps:{tmp_path / 'all.hdf5'}", "--out", tmp_path / "all.hdf5"),
        ("fixations", table, "--images", images, "--save-settings", table),
    ):
        code, _, error = cli(*words)
        assert (code, "is part of" in error) == (2, True)
    assert {path: path.read_bytes() for path in before} == before


def test_areas_are_measured_for_each_viewer_and_each_group(cli, study):
    def measured(column):
        return [
            (r.get("subject"), r["group"], r["dwell_ms"], r["viewings"])
            for r in rows(cli("areas", study, "--by", column)[1])
        ]

    assert measured("subject") == [("p1", "a", "400", "1"), ("p2", "b", "0", "1"), ("p3", "b", "0", "1")]
    assert measured("Group") == [(None, "a", "400", "1"), (None, "b", "0", "2")]
