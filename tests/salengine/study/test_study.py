import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from salengine.data.areas import Area
from salengine.data.filters import Filter
from salengine.data.import_settings import ImportSettings
from salengine.data.inputs import Inputs
from salengine.errors import UserError
from salengine.study import store
from salengine.study.imported import Imported
from salengine.study.store import NotWritable
from salengine.study.study import SavedStudy
from salengine.study.work import Work

WORK = Work(
    {"a.png": (Area("Tür", "polygon", ((0, 0), (9, 0), (4, 7.5))),)},
    {"b.png": ("dark",)},
    31.5,
    Filter({"group": ("old",)}, (), None, 900),
    {"selected": "b.png"},
    columns=("group",),
)


@pytest.fixture
def project(tmp_path):
    """A folder with `images`, gaze.csv and viewers.csv, and a `study` of them."""
    root = tmp_path / "project"
    (root / "images").mkdir(parents=True)
    for shade, name in enumerate("abc"):
        Image.new("L", (40, 30), 60 * shade).save(root / "images" / f"{name}.png")
    (root / "gaze.csv").write_text(
        "image,subject,x,y,onset\na,é,1.25,2,0\na,p2,3,4,10\nb,é,5,6,20\nb,é,99,6,30", "utf-8"
    )
    (root / "viewers.csv").write_text("subject,group\né,old\np2,young", "utf-8")
    inputs = Inputs((root / "images", root / "gaze.csv"), (), ImportSettings(joins=(str(root / "viewers.csv"),)))
    with closing(SavedStudy.new(root / "study")) as study:
        study.save(WORK, Imported.of(inputs, inputs.open()))
    return root


def confirmed(inputs):
    return replace(Imported.of(inputs, inputs.open()), removal_confirmed=True)


def content(dataset):
    columns = {
        image: [np.nan_to_num(c).tolist() for c in (f.x, f.y, f.subject, f.duration_ms, *f.extra.values())]
        for image, f in dataset.fixations.items()
    }
    return dataset.name, dataset.stimuli, columns, dataset.dropped, dataset.files, dataset.notes()


def files(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*.*") if path.is_file()}


def test_it_reopens_whole_without_reading_or_altering_its_sources(project, monkeypatch):
    before = files(project)
    study = SavedStudy.open(project / "study")
    assert study.work == WORK and content(study.dataset()) == content(study.imported.inputs.open())
    assert (study.dataset().px_per_degree, study.dataset().areas) == (31.5, WORK.areas) and files(project) == before
    monkeypatch.setattr("salengine.study.links.Link.to", None)
    monkeypatch.setattr(Image, "open", None)
    (project / "gaze.csv").unlink()
    assert len(SavedStudy.open(project / "study").dataset().fixations["a.png"]) == 2


@pytest.mark.parametrize("how", ["the study", "everything", "a copy with new dates"])
def test_it_survives_being_moved(project, tmp_path, how):
    root, folder = tmp_path / "far" / "away", tmp_path / "far" / "away" / "study"
    if how == "the study":
        root.mkdir(parents=True)
        shutil.move(project / "study", folder)
        root = project
    elif how == "everything":
        shutil.move(project, root)
    else:
        shutil.copytree(project, root, copy_function=shutil.copyfile)
    for _ in range(2):
        with closing(SavedStudy.open(folder, writing=True)) as study:
            assert study.dataset().problems == () and study.dataset().stimuli[0].path == root / "images/a.png"
            assert study.imported.inputs.files == (root / "images", root / "gaze.csv", root / "viewers.csv")
            study.save(study.work)


def test_missing_images_keep_their_fixations_until_they_are_relinked(project, tmp_path):
    (tmp_path / "new").mkdir()
    (project / "images/a.png").rename(tmp_path / "new/renamed.png")
    Image.new("L", (40, 30), 200).save(tmp_path / "new/a.png")
    with closing(SavedStudy.open(project / "study", writing=True)) as study:
        assert study.missing == ["a.png"] and list(study.dataset().fixations) == ["b.png"]
        study.save(study.work, study.imported)
    with closing(SavedStudy.open(project / "study", writing=True)) as study:
        with pytest.raises(UserError, match="None of the missing images"):
            study.relink(project)
        study.relink(tmp_path / "new")
    dataset = SavedStudy.open(project / "study").dataset()
    assert dataset.stimuli[0].path.name == "renamed.png" and len(dataset.fixations["a.png"]) == 2
    assert dataset.problems == () and dataset.areas == WORK.areas


def test_relinking_finds_the_other_sources_too(project, tmp_path):
    shutil.move(project / "study", tmp_path / "study")
    project.rename(tmp_path / "renamed")
    with closing(SavedStudy.open(tmp_path / "study", writing=True)) as study:
        with pytest.raises(UserError, match="--relink"):
            study.dataset()
        study.relink(tmp_path / "renamed")
        assert content(study.imported.inputs.open())[2] == content(study.dataset())[2]


def test_changes_are_noticed(project):
    Image.new("L", (40, 30), 61).save(project / "images/b.png")
    Image.new("L", (4, 3)).save(project / "images/a.png")
    os.utime(project / "images/c.png", (1, 1))
    (project / "gaze.csv").write_text("image,x,y\nc,1,1")
    dataset = SavedStudy.open(project / "study").dataset()
    assert [problem.rpartition(": ")[2] for problem in dataset.problems] == ["a.png.", "b.png.", "gaze.csv."]
    assert list(dataset.fixations) == ["b.png"] and [s.name for s in dataset.stimuli] == ["b.png", "c.png"]


def test_one_writer_at_a_time_and_any_number_of_readers(project):
    with closing(SavedStudy.open(project / "study", writing=True)):
        with pytest.raises(NotWritable, match="another window"):
            SavedStudy.open(project / "study", writing=True)
        with pytest.raises(NotWritable, match="reading only"):
            SavedStudy.open(project / "study").save(Work())
    with closing(SavedStudy.open(project / "study", writing=True)) as study:
        assert study.work == WORK


def test_a_newer_format_is_refused_untouched(project):
    path = project / "study/study.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99}))
    before = files(project)
    with pytest.raises(UserError, match=r"format 99.*update"):
        SavedStudy.open(project / "study", writing=True)
    assert files(project) == before


def test_a_folder_in_use_is_not_taken(project):
    for folder in (project / "images", project / "study", project / "gaze.csv"):
        with pytest.raises(UserError, match="in use"):
            SavedStudy.new(folder)


def test_damage_names_the_file(project):
    random = np.random.default_rng(0)
    for path in [project / "study/study.json", *(project / "study/parts").iterdir()]:
        whole = path.read_bytes()
        for cut in (0, len(whole) // 2):
            path.write_bytes(whole[:cut])
            with pytest.raises(UserError, match=path.name):
                SavedStudy.open(project / "study")
        for place in random.integers(len(whole), size=60):
            path.write_bytes(whole[:place] + bytes([random.choice(list(b'0x"[\xff'))]) + whole[place + 1 :])
            with suppress(UserError):
                SavedStudy.open(project / "study").dataset()
        path.write_bytes(whole)


def test_a_full_disk_at_any_step_leaves_the_last_state(project, monkeypatch):
    fsync, inputs = os.fsync, Inputs((project / "images/c.png",))
    before = content(SavedStudy.open(project / "study").dataset()), files(project).keys()
    with closing(SavedStudy.open(project / "study", writing=True)) as study:
        for room in range(3):
            written = iter(range(room))

            def full(descriptor, written=written):
                if next(written, None) is None:
                    raise OSError(errno.ENOSPC, "No space left on device")

            monkeypatch.setattr(os, "fsync", full)
            with pytest.raises(UserError, match="No space left"):
                study.save(Work(), confirmed(inputs))
            assert (content(SavedStudy.open(project / "study").dataset()), files(project).keys()) == before
        monkeypatch.setattr(os, "fsync", fsync)
        study.save(Work(), confirmed(inputs))
    assert len(SavedStudy.open(project / "study").dataset().stimuli) == 1


def test_writes_that_stop_at_100_random_sizes_leave_the_last_state(project):
    resource = pytest.importorskip("resource")
    limits, inputs = resource.getrlimit(resource.RLIMIT_FSIZE), Inputs((project / "images", project / "gaze.csv"))
    with closing(SavedStudy.open(project / "study", writing=True)) as study:
        before, data = content(study.dataset()), confirmed(inputs)
        for size in np.random.default_rng(0).integers(4000, size=100).tolist():
            with pytest.raises(UserError, match="Cannot save"):
                try:
                    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
                    study.save(Work(view={"filler": "x" * 4000}), data)
                finally:
                    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            reopened = SavedStudy.open(project / "study")
            assert (reopened.work, content(reopened.dataset())) == (WORK, before)


def test_an_interrupt_just_after_the_commit_deletes_nothing_that_it_names(project, monkeypatch):
    def flush(folder):
        if folder.name == "study":
            raise KeyboardInterrupt

    inputs = Inputs((project / "images/c.png",))
    monkeypatch.setattr(store, "_flush", flush)
    with closing(SavedStudy.open(project / "study", writing=True)) as study, pytest.raises(KeyboardInterrupt):
        study.save(Work(), confirmed(inputs))
    assert len(SavedStudy.open(project / "study").dataset().stimuli) == 1


KILLER = """
import os, random, signal, sys, time
from dataclasses import replace
from itertools import count
from pathlib import Path
import salengine.data.joins  # Once, and not in each child.
from salengine.study.imported import Imported
from salengine.study.study import SavedStudy

folder, random = Path(sys.argv[1]), random.Random(0)
for _ in range(100):
    heard, tell = os.pipe()
    if not (child := os.fork()):
        study = SavedStudy.open(folder, writing=True)
        inputs, dataset = study.imported.inputs, study.imported.complete
        for n in count(study.work.view.get("n", 0) + 1):
            gaze = {image: replace(f, duration_ms=f.x * 0 + n) for image, f in dataset.fixations.items()}
            imported = Imported.of(inputs, replace(dataset, name=str(n), fixations=gaze))
            study.save(replace(study.work, view={"n": n}), imported)
            os.write(tell, f"{n:9}".encode())
    os.close(tell)
    saved = os.read(heard, 9)
    time.sleep(random.uniform(0, 0.02))
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    saved = int((saved + os.read(heard, 1 << 16))[-9:])
    os.close(heard)
    study = SavedStudy.open(folder)
    dataset = study.dataset()
    print(saved, study.work.view["n"], dataset.name, int(dataset.fixations["b.png"].duration_ms[0]), flush=True)
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs fork and SIGKILL")
def test_killed_at_100_random_moments(project):
    ended = subprocess.run(
        [sys.executable, "-c", KILLER, project / "study"], capture_output=True, text=True, timeout=300
    )
    states = [list(map(int, line.split())) for line in ended.stdout.splitlines()]
    assert len(states) == 100, ended.stderr
    assert all(manifest == sources == gaze and manifest - saved in (0, 1) for saved, manifest, sources, gaze in states)
    with closing(SavedStudy.open(project / "study", writing=True)) as study:
        study.forget_earlier()
    assert len([path for path in (project / "study").rglob("*") if path.is_file() and path.name != ".lock"]) == 3


def test_a_copy_has_all_of_it(project, tmp_path):
    (project / "images/a.png").rename(tmp_path / "a.png")
    original = SavedStudy.open(project / "study")
    SavedStudy.create(tmp_path / "copy", original.work, original.imported, original).close()
    (tmp_path / "a.png").rename(project / "images/a.png")
    assert content(SavedStudy.open(tmp_path / "copy").dataset()) == content(
        SavedStudy.open(project / "study").dataset()
    )


def test_work_follows_an_image_whose_name_grows(project, tmp_path):
    before = SavedStudy.open(project / "study").dataset()
    (tmp_path / "more").mkdir()
    shutil.copy(project / "images/c.png", tmp_path / "more/a.png")
    after = Inputs((project / "images", tmp_path / "more")).open()
    assert WORK.renamed(before, after) == replace(WORK, areas={"images/a.png": WORK.areas["a.png"]})
