"""Long work that is cancelled, or whose files, disk or network fail under it."""

import json
import os
import shutil
import subprocess
import sys
import threading
from itertools import count

import numpy as np
import pytest

from salengine.data.opening import open_dataset
from salengine.data.regions import open_regions
from salengine.errors import Cancelled, UserError
from salengine.evaluation.gains import Densities
from salengine.evaluation.lost_bits import given_regions, lost_bits
from salengine.evaluation.scoring import evaluate
from salengine.evaluation.search import tune
from salengine.evaluation.submission import export_maps
from salengine.models.catalogue import load_model
from salengine.progress import Progress
from salengine.semantics.aligning import align
from salengine.semantics.weights import semantic_weights
from salengine.study.comparing.conditions import divide
from salengine.study.comparing.groups import compare
from salengine.training.adapting import adapt
from salengine.training.run import train


class Staged(Progress):
    """Calls `act` at each stage's first report and at its second step."""

    def __init__(self, act):
        super().__init__()
        self._act, self._seen = act, set()

    def show(self, stage, done, total):
        if (point := (stage, done > 1)) not in self._seen:
            self._seen.add(point)
            self._act(self, point)


def scoring(world, data, out, progress):
    return evaluate(data, ["rare", str(world.model)], "test", progress).models["rare"].means()["ig"]


def tuning(world, data, out, progress):
    return tune(load_model("rare"), [(data, data.stimuli)], progress=progress).tuning.calibration.blur


def exporting(world, data, out, progress):
    export_maps(load_model("rare"), data, data.stimuli, out / "maps.zip", None, True, progress)
    return (out / "maps.zip").stat().st_size


def losing(world, data, out, progress):
    regions = given_regions(open_regions(world.masks, data.stimuli[0].path.parent))
    densities = Densities(evaluate(data, ["rare"], "test"))
    return lost_bits(densities, "rare", regions=regions, progress=progress).total


def training(world, data, out, progress):
    train([data], world.recipe(epochs=2, bases=20), out, progress=progress)
    return load_model(out).trained.weights.sum()


def adapting(world, data, out, progress):
    return adapt(load_model(world.aligned), data, out, progress=progress).after


def aligning(world, data, out, progress):
    align(load_model(world.model), open_regions(world.masks, data.stimuli[0].path.parent), out, progress=progress)
    return semantic_weights(load_model(out)).concepts["disc"].effect


def comparing(world, data, out, progress):
    return compare(divide(data, "group"), str(world.aligned), progress).differences[0].difference


JOBS = pytest.mark.parametrize("job", [scoring, tuning, exporting, losing, training, adapting, aligning, comparing])


@JOBS
def test_a_job_cancelled_in_each_of_its_stages_ends_as_an_unbroken_one(job, world, tmp_path):
    data, threads, stopped = world.dataset(), set(threading.enumerate()), set()

    def cancel_once(progress, point):
        if point not in stopped and not progress._cancelled.is_set():
            stopped.add(point)
            progress.cancel()

    for attempt in count():
        try:
            result = job(world, data, tmp_path / "broken", Staged(cancel_once))
            break
        except Cancelled:
            assert attempt < 60
    assert attempt > 1 and result == pytest.approx(job(world, data, tmp_path / "whole", Progress()), rel=1e-4)
    assert [thread for thread in threading.enumerate() if thread not in threads and not thread.daemon] == []
    assert not list(tmp_path.rglob("*.part"))


@JOBS
def test_an_image_removed_in_mid_run_is_left_out_or_named(job, world, tmp_path):
    data = open_dataset(shutil.copytree(world.data, tmp_path / "data"))
    doomed = [stimulus.path for stimulus in data.stimuli]

    def remove_one(*_):
        doomed.pop(-2 if len(doomed) % 9 == 0 else len(doomed) // 3).unlink()

    try:
        assert np.isfinite(job(world, data, tmp_path / "out", Staged(remove_one)))
    except UserError as error:
        assert job is not scoring and "scene" in str(error)


def test_corrupt_caches_change_no_result(world, home):
    def scores():
        found = evaluate(world.dataset(), ["rare", str(world.model)], "test")
        return [result.means()["ig"] for result in found.models.values()]

    before, random = scores(), np.random.default_rng(0)
    for index, path in enumerate(sorted((home / "cache").rglob("*.npz"))):
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 0xFF
        path.write_bytes([b"", content[: len(content) // 2], content, random.bytes(99)][index % 4])
    assert scores() == pytest.approx(before, abs=0.01)


def run(*arguments, before="", **settings):
    script = f"{before}\nimport sys, salengine.cli\nsys.exit(salengine.cli.main())"
    command = [sys.executable, "-B", "-c", script, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=300)


def test_scoring_needs_no_folder_of_its_own(world, tmp_path, cli, monkeypatch):
    expected = json.loads(cli("evaluate", world.data, "--model", "rare", "--json")[1])["models"]["rare"]["ig"]
    (tmp_path / "file").touch()
    monkeypatch.setenv("SALSTUDIO_HOME", str(tmp_path / "file" / "home"))
    assert json.loads(cli("evaluate", world.data, "--model", "rare", "--json")[1])["models"]["rare"]["ig"] == expected


@pytest.mark.skipif(os.name == "nt", reason="the limit on a file's size is POSIX's")
def test_a_full_disk_gives_a_message_and_keeps_the_old_file(world, tmp_path):
    (old := tmp_path / "scene00.npy").write_bytes(b"old")
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))"
    ended = run("predict", world.data, "--model", "rare", "--out", tmp_path, before=full)
    assert ended.returncode == 2 and "Traceback" not in ended.stderr and str(old) in ended.stderr
    assert (list(tmp_path.iterdir()), old.read_bytes()) == ([old], b"old")
