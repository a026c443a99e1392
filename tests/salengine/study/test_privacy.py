"""What a study, a copy to share and a report must not tell."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import salengine as sal


def all_text(folder):
    """Of every file and name in a folder, with NumPy's wide characters decoded."""
    texts = [str(path.relative_to(folder)) for path in folder.rglob("*")]
    for path in filter(Path.is_file, folder.rglob("*")):
        if path.suffix == ".npz":
            with np.load(path) as archive:
                texts += [str(archive[name].tolist()) for name in archive]
        else:
            texts.append(path.read_bytes().decode("latin-1"))
    return "\n".join(texts)


def test_a_study_holds_no_absolute_path(lab):
    (lab / "images/broken.png").write_text("no picture")
    lab.create("--join", lab / "people.csv")
    study = sal.open_study(lab / "study")
    view = {"model": f"maps:{lab / 'maps'}", "workspaces": {"Rank": {"models": {str(lab / "mine"): 1}}}}
    study.work = replace(study.work, view=view)
    study.save()
    lab.study("--import-again")
    assert "secret-lab" not in all_text(lab / "study") and sal.open_study(lab / "study").work.view == view


def test_files_in_the_home_folder_do_not_tell_the_users_name(lab, tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: lab.root)
    sal.open_study(lab / "images", lab / "gaze.csv").save(tmp_path / "drive/study")
    assert "secret-lab" not in all_text(tmp_path / "drive")
    assert len(sal.open_study(tmp_path / "drive/study").to_frame()) == 12


def test_only_joined_columns_that_are_taken_up_are_saved(lab):
    assert "no copy of the joined columns born, email, glasses" in lab.create("--join", lab / "people.csv")["notes"]
    assert set(sal.open_study(lab / "study").to_frame().glasses) == {"y", "n"}
    lab.study("--where", "glasses=y")
    lab.study("--no-filter")
    saved = all_text(lab / "study")
    assert "example.org" not in saved and "04-17" not in saved
    lab.study("--keep-column", "born")
    (lab / "people.csv").unlink()
    assert set(sal.open_study(lab / "study").to_frame()) - {"image", "subject", "x", "y", "duration_ms", "trial"} == {
        "group",
        "glasses",
        "born",
    }
    assert "the columns born, glasses, group" in lab.refusal("--import-again")


def test_a_shared_copy_names_nobody_and_gives_the_same_gaze(lab, tmp_path):
    rows = [f"{row},{row.split(',')[1]}_run1,Anna's session" for row in lab.rows()]
    lab.table("gaze.csv", rows, "image,subject,x,y,duration_ms,trial,recording")
    lab.create("--join", lab / "people.csv", "--exclude-viewer", "eva_falk", "--reason", "Eva_Falk fell asleep")
    study = sal.open_study(lab / "study")
    study.work = replace(study.work, offsets={"anna_berg": (2, -1)})
    study.save()
    expected = study.to_frame()
    lab.study("--share", tmp_path / "copy", "--share-key", tmp_path / "key.csv")
    shutil.rmtree(lab.root)
    (tmp_path / "copy").rename(tmp_path / "received")
    text = all_text(tmp_path / "received").lower()
    assert not [
        word for word in ("anna", "carl", "eva_", "secret-lab", "example.org", "04-17", "gaze.csv") if word in text
    ]
    shared, key = sal.open_study(tmp_path / "received"), pd.read_csv(tmp_path / "key.csv")
    found = shared.to_frame()
    found["subject"] = found.subject.map(dict(zip(key.shared_as, key.subject, strict=True)))
    columns = ["image", "subject", "x", "y", "group"]
    assert sorted(found[columns].to_numpy().tolist()) == sorted(expected[columns].to_numpy().tolist())
    assert any("1 viewer was excluded (a viewer fell asleep)" in note for note in shared.notes())
    assert len(pd.read_csv(tmp_path / "received/fixations.csv")) == 8 and not shared.dataset.problems


def test_new_names_are_not_in_the_order_of_the_old(lab, tmp_path):
    study = sal.open_study(
        lab / "images", lab.table("many.csv", lab.rows([f"{c}name" for c in "abcdefghijklmnopqrst"]))
    )
    names = study.share(tmp_path / "copy").viewers
    assert [names[old] for old in sorted(names)] != sorted(names.values())
    with pytest.raises(sal.UserError, match="would be shared"):
        study.share(tmp_path / "other", key=tmp_path / "other/key.csv")
    with pytest.raises(sal.UserError, match="in use"):
        study.share(lab / "images")


def test_a_report_names_no_folder_recording_or_viewer(lab, tmp_path):
    (lab / "recordings").mkdir()
    for name in ("anna_berg", "carl_dahl", "eva_falk"):
        lab.table(
            f"recordings/{name}.csv",
            ["a.png,9,9,0.2", f"b.png,{len(name)},9,0.3", "b.png,999,9,0.2"],
            "image,x,y,duration_s",
        )
    lab.table("recordings/gus_holm.csv", ["1,2"], "what,ever")
    study = sal.open_study(lab / "images", lab / "recordings", joins=[lab / "people.csv"])
    study.exclude("eva_falk", reason="eva_falk wore glasses")
    study.import_areas(lab.table("areas.txt", ["a,Box,0,0,40,40"], "image,name,x,y,w,h"))
    study.filter(viewers=["anna_berg", "carl_dahl"]).report(tmp_path / "r.html", "centerbias", progress=False)
    # Pictures and fonts are long runs of random letters.
    text = re.sub(r"base64,[\w+/=]+", "", (tmp_path / "r.html").read_text("utf-8"))
    assert not [word for word in ("anna_", "carl_", "eva_", "gus_", "secret-lab") if word in text]
    assert "a viewer wore glasses" in text
