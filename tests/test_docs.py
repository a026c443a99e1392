import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_examples_run(world, tmp_path, monkeypatch):
    (folder := tmp_path / "experiment").mkdir()
    for path in [*sorted(world.data.glob("*.png"))[:4], world.data / "gaze.csv"]:
        shutil.copy(path, folder)
    Image.new("RGB", (64, 48), "teal").save(folder / "photo.png")
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "scripting.md").read_text("utf-8"), re.S):
        exec(example, names)
    assert np.exp(names["log_density"]).sum() == pytest.approx(1, abs=1e-3)
    assert names["comparison"].unit == "viewers and images"
    assert len(names["mine"].trained_on) == 3


def test_the_gallery_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    listed = re.findall(r"\{literalinclude\} (\S+)", (ROOT / "docs" / "gallery.md").read_text("utf-8"))
    assert sorted(listed) == sorted(f"examples/{path.name}" for path in (ROOT / "docs" / "examples").glob("*.py"))
    made = {Path(name).stem: runpy.run_path(str(ROOT / "docs" / name)) for name in listed}
    x, y = made["explain_a_prediction"]["prediction"].peak
    assert 175 < x < 275 and 70 < y < 180, "The peak lies on the astronaut's face."
    seen = made["will_it_be_seen"]["seen"].areas
    assert seen["face"].seen > 0.8 > seen["flag"].seen
    assert made["score_your_own_model"]["scores"].leaderboard.rows[0].model == "default"
    assert [condition.viewers for condition in made["compare_two_groups"]["comparison"].conditions] == [8, 8]
    assert (tmp_path / "report.docx").exists()


def test_the_site_builds_without_a_warning_and_has_the_reference(tmp_path):
    command = [sys.executable, "-m", "sphinx", "-q", "-W", "--keep-going", ROOT / "docs", tmp_path]
    built = subprocess.run(command, capture_output=True, text=True)
    assert (built.returncode, built.stderr) == (0, "")
    reference = (tmp_path / "api.html").read_text("utf-8")
    assert all(f'id="salengine.{name}"' in reference for name in ("predict", "Study.evaluate", "Scoreboard.plot"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
