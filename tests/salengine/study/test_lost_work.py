"""A study may hold the only copy of its fixations."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import salengine as sal
from salengine import files
from salengine.study.recent import latest_study_of, remember
from salengine.study.removals import WouldShrink
from salengine.study.store import NotWritable

DAMAGES = {
    "cut": lambda lab: lab.table("gaze.csv", lab.rows()[:3]),
    "deleted": lambda lab: (lab / "gaze.csv").unlink(),
    "unreadable": lambda lab: (lab / "gaze.csv").write_bytes(b"\0\1\2"),
    "moved by a pixel": lambda lab: lab.table(
        "gaze.csv", [row.replace(".", "1.", 2).replace("1.png", ".png") for row in lab.rows()]
    ),
}


def fixations(lab):
    return sal.open_study(lab / "study", progress=False).to_frame()


def places(table):
    return sorted(zip(table.image, table.subject, table.x, table.y, strict=True))


def test_a_second_file_of_fixations_is_added(lab):
    lab.create()
    assert lab.study("--fixations", lab.table("late.csv", lab.rows(["gus"])))["fixations"] == 16


def test_a_second_export_of_the_same_trials_needs_a_decision(lab):
    lab.create()
    corrected = lab.table("corrected.csv", ["a.png,anna_berg,70,50,200", "a.png,anna_berg,60,40,200"])
    assert "--remove" in lab.refusal("--fixations", corrected)
    assert "remove 10 of" in lab.refusal("--fixations", corrected, "--remove", lab / "gaze.csv")
    assert lab.study("--fixations", corrected, "--remove", lab / "gaze.csv", "--yes")["fixations"] == 2


@pytest.mark.parametrize("damage", DAMAGES)
def test_additions_keep_the_saved_fixations_whatever_became_of_their_file(lab, damage):
    lab.create()
    saved = places(fixations(lab))
    DAMAGES[damage](lab)
    Image.new("L", (80, 60)).save(lab / "c.png")
    lab.study("--join", lab / "people.csv")
    assert lab.study("--add", lab / "c.png")["images"] == 3
    lab.study("--fixations", lab.table("late.csv", lab.rows(["gus"], "ac")))
    now = fixations(lab)
    assert places(now[now.subject != "gus"]) == saved and len(now) == 16
    assert dict(zip(now.subject, now.group, strict=True)) == {
        "anna_berg": "A",
        "carl_dahl": "B",
        "eva_falk": "A",
        "gus": "",
    }


def test_an_addition_keeps_a_missing_image(lab):
    lab.create()
    shutil.move(lab / "images/b.png", lab / "b.png")
    assert lab.study("--join", lab / "people.csv")["missing"] == ["b.png"]
    assert "Missing images: b.png" in lab.refusal("--import-again")
    assert lab.study("--relink", lab.root)["fixations"] == 12


def test_a_removal_needs_confirming_and_can_be_undone_and_redone(lab):
    lab.create()
    saved = places(fixations(lab))
    DAMAGES["cut"](lab)
    assert "remove 9 of the study's 12 fixations. Changed since the import: gaze.csv" in lab.refusal("--import-again")
    shrunk = lab.study("--import-again", "--yes")
    assert (shrunk["fixations"], shrunk["earlier"][0]["fixations"]) == (3, 12)
    lab.study("--restore")
    assert places(fixations(lab)) == saved
    assert lab.study("--restore")["fixations"] == 3
    assert "--yes" in lab.refusal("--forget-earlier")
    lab.study("--forget-earlier", "--yes")
    assert "has none" in lab.refusal("--restore") and len(list((lab / "study/parts").glob("fixations*"))) == 1


def test_other_rows_of_the_same_number_are_a_removal_too(lab):
    lab.create()
    lab.table("gaze.csv", lab.rows(["x", "y", "z"]))
    assert "remove 12 of" in lab.refusal("--import-again")


def test_a_wrong_screen_cannot_import_nothing_over_the_saved_rows(lab):
    shutil.move(lab / "gaze.csv", lab / "images/gaze.csv")
    lab.study("--from", lab / "images")
    lab.refusal("--screen", "1920x1080")
    assert len(fixations(lab)) == 12


def test_a_replaced_table_of_areas_can_be_restored(lab):
    header = "image,name,left,top,width,height"
    lab.create("--areas", lab.table("drawn.csv", ["a,One,0,0,9,9", "a,Two,9,9,9,9"], header))
    assert lab.study("--areas", lab.table("other.csv", ["a,Three,0,0,9,9"], header))["areas"] == 1
    assert lab.study("--restore")["areas"] == 2


def test_the_api_guards_and_restores_alike(lab):
    sal.open_study(lab / "images", pd.read_csv(lab / "gaze.csv"), progress=False).save(lab / "study")
    study = sal.open_study(lab / "study", progress=False)
    study.add(fixations=pd.read_csv(lab.table("late.csv", lab.rows(["gus"]))), progress=False)
    study.save()
    fewer = sal.open_study(lab / "study", lab / "late.csv", progress=False)
    with pytest.raises(WouldShrink, match="12 of the study's 16"):
        fewer.save()
    fewer.save(confirmed=True)
    with pytest.raises(NotWritable, match="changed elsewhere"):
        study.save()
    fewer.restore()
    assert len(fewer.to_frame()) == len(fixations(lab)) == 16


def test_no_filter_readmits_what_is_excluded(lab):
    lab.create("--without-viewer", "eva_falk", "--to-ms", 100)
    lab.study("--exclude-trial", "Anna_Berg", "b", "--reason", "blinked")
    described = lab.study("--no-filter")
    assert described["filter"] == "" and described["fixations"] == 12
    counts = fixations(lab).groupby(["subject", "image"], observed=True).size().to_dict()
    assert counts == {("anna_berg", "a.png"): 2, ("carl_dahl", "a.png"): 2, ("carl_dahl", "b.png"): 2}
    assert sal.open_study(lab / "study").notes()[:2] == [
        "1 viewer was excluded (no reason given).",
        "1 trial was excluded (blinked).",
    ]
    assert "nothing to analyse" in lab.refusal("--exclude-image", "a", "b")
    assert "no exclusion of viewer carl_dahl" in lab.refusal("--readmit-viewer", "carl_dahl")
    lab.study("--readmit-viewer", "eva_falk", "--readmit-trial", "anna_berg", "b")
    assert len(fixations(lab)) == 12


def test_a_larger_copy_of_an_image_never_gets_the_old_coordinates(lab):
    lab.create("--px-per-degree", 10, "--areas", lab.table("areas.csv", ["a,Box,8,6,8,6"], "image,name,x,y,w,h"))
    before = fixations(lab)
    for name in "ab":
        Image.new("L", (160, 120), 9).save(lab / f"images/{name}.png")
    assert lab.study("--resized", "scale")["px_per_degree"] == 20
    for _ in range(2):
        study = sal.open_study(lab / "study")
        assert study.to_frame()[["x", "y"]].to_numpy() == pytest.approx(2 * before[["x", "y"]].to_numpy())
        assert study.dataset.areas["a.png"][0].box == (16, 12, 32, 24) and not study.dataset.problems
        lab.study("--import-again")


def test_importing_again_does_not_clear_the_warning_of_another_size(lab):
    lab.create()
    Image.new("L", (160, 60)).save(lab / "images/a.png")
    for options in (["--import-again"], ["--join", lab / "people.csv"]):
        described = lab.study(*options)
        assert (described["resized"], described["fixations"]) == (["a.png"], 6) and "another size" in described["notes"]
    assert "another shape" in lab.refusal("--resized", "scale")
    assert lab.study("--resized", "keep")["fixations"] == 12


def test_other_pixels_per_degree_detect_the_fixations_again(lab):
    # Two steady looks of 200 ms, 15 px apart: one fixation within a degree of 24 px, and two within one of 10 px.
    samples = [f"a.png,p1,{20 + 15 * (ms >= 200)},30,{ms}" for ms in range(0, 400, 4)]
    lab.table("gaze.csv", samples, "image,subject,x,y,time_ms")
    assert lab.create("--rows", "samples")["fixations"] == 1
    assert sal.open_study(lab / "study", px_per_degree=10).to_frame().x.tolist() == [20, 35]
    assert [lab.study("--px-per-degree", scale)["fixations"] for scale in (10, 24)] == [2, 1]
    (lab / "gaze.csv").unlink()
    assert "detected again" in lab.refusal("--px-per-degree", 10)


def test_the_study_of_an_image_folder_is_found_again(lab):
    lab.create()
    remember(lab / "study")
    assert latest_study_of([lab / "images/b.png"]) == lab / "study" and latest_study_of([lab / "b.png"]) is None


def test_no_output_replaces_a_study_a_model_or_an_input(lab):
    lab.create()
    (lab / "maps").mkdir(), (lab / "model").mkdir()
    np.save(lab / "maps/a.npy", np.ones((3, 4)))
    for name in ("model.json", "weights.safetensors"):
        (lab / "model" / name).write_text("{}")
    (lab / "link.csv").symlink_to(lab / "gaze.csv")
    study, model = sal.open_study(lab / "study").filter(viewers="eva_falk"), sal.load_model(f"maps:{lab / 'maps'}")
    study.import_areas(lab.table("areas.csv", ["a,Box,8,6,8,6"], "image,name,x,y,w,h"))
    study.exclude(image="b")
    assert study.dataset and model
    inputs = "gaze.csv", "link.csv", "images/b.png", "maps/a.npy", "areas.csv", "study/../study/study.json"
    for path in (*map(lab.root.joinpath, inputs), *(lab / "model").iterdir(), *(lab / "study/parts").iterdir()):
        before = path.read_bytes()
        with pytest.raises(files.WouldOverwrite):
            files.write_bytes(path, b"result")
        assert path.read_bytes() == before
    for content in (b"first", b"second"):
        files.write_bytes(lab / "study/scores.csv", content)
    assert (lab / "study/scores.csv").read_bytes() == b"second"


def test_a_rename_that_windows_refuses_for_a_moment_is_tried_again(tmp_path, monkeypatch):
    refusals, replace = [3], os.replace

    def scanned(source, target):
        refusals[0] -= 1
        if refusals[0] >= 0:
            raise PermissionError(13, "Access is denied", str(source))
        replace(source, target)

    monkeypatch.setattr(Path, "replace", scanned)
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
    files.write_bytes(tmp_path / "checkpoint", b"first")
    refusals[0] = 100
    with pytest.raises(sal.UserError, match="Access is denied"):
        files.write_bytes(tmp_path / "checkpoint", b"second")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first"]
