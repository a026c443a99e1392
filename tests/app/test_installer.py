import importlib.util
import os
from pathlib import Path

import pytest


@pytest.fixture
def start(tmp_path, monkeypatch):
    """The installer, with pip's installs recorded in `calls`. Those with an extra in `broken` fail."""
    spec = importlib.util.spec_from_file_location("start", Path(__file__).parents[2] / "installer" / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.calls, module.broken = [], set()

    def create(folder):
        python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        python.parent.mkdir(parents=True)
        python.touch()

    def call(command, **options):
        if "install" in command:
            module.calls.append(command[-1])
        return int(command[-1] in module.broken)

    monkeypatch.setattr(module, "create", create)
    monkeypatch.setattr(module.subprocess, "call", call)
    (tmp_path / "pyproject.toml").write_text("one")
    return module


def test_it_installs_only_when_something_changed(start, tmp_path):
    for extras in ([], [], ["dev"], [], ["dev"]):
        start.set_up(tmp_path, extras)
    assert start.calls == [".", ".[dev]"]
    (tmp_path / "pyproject.toml").write_text("two")
    start.set_up(tmp_path, [])
    assert start.calls[2:] == ["."]


def test_it_goes_on_without_pysaliency(start, tmp_path, capsys):
    start.broken = {".[pysaliency]"}
    for _ in range(2):
        start.set_up(tmp_path, ["dev", "pysaliency"])
    assert start.calls == [".[dev]", ".[pysaliency]"] and "without pysaliency" in capsys.readouterr().out


def test_a_failed_installation_is_tried_again(start, tmp_path):
    start.broken = {"."}
    with pytest.raises(SystemExit, match="installation failed"):
        start.set_up(tmp_path, [])
    start.broken = set()
    start.set_up(tmp_path, [])
    assert start.calls == [".", "."]
