import re
import shutil
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_examples_run(world, tmp_path, monkeypatch):
    (folder := tmp_path / "experiment").mkdir()
    for path in [*sorted(world.data.glob("*.png"))[:4], world.data / "gaze.csv"]:
        shutil.copy(path, folder)
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "scripting.md").read_text("utf-8"), re.S):
        exec(example, names)
    assert np.exp(names["log_density"]).sum() == pytest.approx(1, abs=1e-3)
    assert names["comparison"].unit == "viewers and images"
    assert len(names["mine"].trained_on) == 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
