import json
import os
import shutil
import subprocess
import sys

from environment import ROOT
from reporting import write_experiment

RUN = """
import sys, salengine.cli, salstudio.window, salstudio_resources
assert all(sys.argv[1] in module.__file__ for module in (salengine, salstudio, salstudio_resources))
assert not salengine.cli.main(["evaluate", "my data", "--json"])

import salengine as sal
assert sal.predict("my data/z.png").log_density.shape == (120, 80)
assert sal.next_fixation("my data/z.png", [(40, 30)]).shape == (120, 80)
study = sal.open_study("my data", fixations="my data/gaze.csv")
assert len(study.evaluate(["default", "rare", lambda image: image.mean(2)]).to_frame()) == 3 * 8
study.report("report.pdf", sections=["leaderboard", "methods"])
"""


def test_the_wheel_does_the_main_job_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("app", "salengine", "resources"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source], check=True)
    [wheel] = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", "--no-deps", "--no-compile", "--target", site, wheel], check=True)
    shutil.rmtree(source)
    write_experiment(tmp_path)
    settings = os.environ | {"PYTHONPATH": str(site)}
    printed = subprocess.check_output([sys.executable, "-c", RUN, site], cwd=tmp_path, env=settings)
    assert json.loads(printed)["models"]["default"]["ig"] > 1
    assert {path.name for path in site.iterdir() if not path.suffix} >= {"salengine", "salstudio"}
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert (site / "salengine" / "py.typed").exists()
    assert not (site / "app").exists() and not (site / "resources").exists()
