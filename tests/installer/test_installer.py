import configparser
import os
import plistlib
import shlex
import subprocess
import sys

import environment
import install
import launchers
import pytest
import start
from PIL import Image

posix_only = pytest.mark.skipif(os.name == "nt", reason="these launchers are for Linux and macOS")


class Pip:
    """Records what is installed. A requirement that ends in one of `broken` fails."""

    def __init__(self):
        self.calls, self.broken = [], ()

    def __call__(self, command, **options):
        if "install" not in command:
            return 0
        self.calls.append("torch" if "--torch-backend=auto" in command else command[-1])
        return int(self.calls[-1].endswith(self.broken))

    def extras(self):
        return [call.partition("[")[2].rstrip("]") for call in self.calls if os.sep in call]


@pytest.fixture
def pip(tmp_path, monkeypatch):
    def create(folder):
        for name in ("python", "salstudio", "salengine"):
            environment.program(folder, name).parent.mkdir(parents=True, exist_ok=True)
            environment.program(folder, name).touch()

    monkeypatch.setattr(environment, "create", create)
    monkeypatch.setattr(subprocess, "call", made := Pip())
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    (tmp_path / "pyproject.toml").write_text("one")
    return made


def test_it_installs_only_when_something_changed(pip, tmp_path):
    for extras in ([], [], ["dev"], [], ["dev"]):
        start.set_up(tmp_path, extras)
    assert pip.extras() == ["", "dev"]
    (tmp_path / "pyproject.toml").write_text("two")
    start.set_up(tmp_path, [])
    assert pip.extras()[2:] == [""]


def test_it_goes_on_without_pysaliency_or_a_matched_torch(pip, tmp_path, capsys):
    pip.broken = "[pysaliency]", "torch"
    for _ in range(2):
        start.set_up(tmp_path, ["pysaliency"])
    said = capsys.readouterr().out
    assert pip.calls[1] == "torch" and pip.extras() == ["", "pysaliency"]
    assert "without pysaliency" in said and "pip's usual torch" in said


def test_a_failed_installation_is_tried_again(pip, tmp_path):
    pip.broken = (tmp_path.name,)
    with pytest.raises(SystemExit, match="installation failed"):
        start.set_up(tmp_path, [])
    pip.broken = ()
    start.set_up(tmp_path, [])
    assert pip.extras() == ["", ""]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads a desktop entry")
def test_uninstalling_removes_what_was_installed_and_nothing_else(pip, tmp_path):
    folder, foreign = tmp_path / "my programs" / "100% studio", tmp_path / "home/.local/bin/salengine"
    foreign.parent.mkdir(parents=True)
    foreign.write_text("another's")
    install.install(folder)
    entry, icon, command = install.install(folder)
    (fields := configparser.ConfigParser(interpolation=None)).read(entry)
    program = folder / "environment/bin/salstudio"
    assert shlex.split(fields["Desktop Entry"]["Exec"]) == [str(program).replace("%", "%%"), "%F"]
    assert (fields["Desktop Entry"]["Icon"], command.resolve()) == (icon.stem, program)
    (study := folder / "thesis" / "study.json").parent.mkdir()
    study.write_text("{}")
    subprocess.run([sys.executable, folder / "uninstall.py"], check=True)
    left = {path for path in tmp_path.rglob("*") if path.is_file() or path.is_symlink()}
    assert left == {study, foreign, tmp_path / "pyproject.toml"}


def test_a_folder_with_other_files_is_refused(pip, tmp_path):
    with pytest.raises(SystemExit, match="holds other files"):
        install.install(tmp_path)
    assert pip.calls == []


@posix_only
def test_the_macos_bundle_starts_the_program_and_has_the_icon(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (private := tmp_path / "it's here" / "bin").mkdir(parents=True)
    for name, line in (("python", f'exec {shlex.quote(sys.executable)} "$@"'), ("salstudio", 'echo "opened $1"')):
        (private / name).write_text(f"#!/bin/sh\n{line}\n")
        (private / name).chmod(0o755)
    info, script, icon = launchers.macos(private.parent)
    assert plistlib.loads(info.read_bytes())["CFBundleExecutable"] == script.name
    assert subprocess.check_output([script, "a b"], text=True) == "opened a b\n"
    with Image.open(icon) as picture:
        assert picture.format == "ICNS" and picture.convert("RGBA").getpixel((600, 424))[:3] == (0xFC, 0xFF, 0xA4)


@pytest.mark.parametrize(
    ("system", "machine", "build", "reason"),
    [("darwin", "x86_64", "macosx-14.0-x86_64", "Intel"), ("win32", "ARM64", "win-arm64", "64-bit x86")],
)
def test_a_python_without_wheels_is_refused_before_anything_is_built(system, machine, build, reason, monkeypatch):
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr(environment.platform, "machine", lambda: machine)
    monkeypatch.setattr(environment.sysconfig, "get_platform", lambda: build)
    with pytest.raises(SystemExit, match=reason):
        environment.require_python()
