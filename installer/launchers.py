"""Each system's way of listing an application, with its icon."""

from __future__ import annotations

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from environment import ROOT, program

NAME = "Saliency Studio"
SUMMARY = "Predict, score and explain where people look"
ICON = ROOT / "resources" / "icons" / "studio.svg"
_RENDER = """
import sys
from PIL import ImageQt
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader
reader = QImageReader(sys.argv[1])
reader.setScaledSize(QSize(1024, 1024))
ImageQt.fromqimage(reader.read()).save(sys.argv[2])
"""
_SHORTCUT = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK); $link.TargetPath = $env:TARGET; "
    "$link.IconLocation = $env:ICON; $link.WorkingDirectory = $env:USERPROFILE; $link.Save()"
)


def make(private: Path) -> list[Path]:
    """Launchers for the program in this environment. Returns every file that was made outside it."""
    if sys.platform == "win32":
        return windows(private)
    return [*(macos if sys.platform == "darwin" else linux)(private), *_commands(private)]


def linux(private: Path) -> list[Path]:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    entry = data / "applications" / "saliency-studio.desktop"
    icon = data / "icons" / "hicolor" / "scalable" / "apps" / "saliency-studio.svg"
    # Quoting is undone after the backslashes of the file's own strings, so a backslash is escaped twice.
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", str(program(private, "salstudio"))).replace("\\", "\\\\").replace("%", "%%")
    fields = {
        "Type": "Application",
        "Name": NAME,
        "Comment": SUMMARY,
        "Exec": f'"{quoted}" %F',
        "Icon": icon.stem,
        "Categories": "Science;DataVisualization;",
        "StartupWMClass": NAME,
    }
    _placed(entry).write_text("[Desktop Entry]\n" + "".join(f"{k}={v}\n" for k, v in fields.items()), "utf-8")
    shutil.copyfile(ICON, _placed(icon))
    return [entry, icon]


def macos(private: Path) -> list[Path]:
    contents = Path.home() / "Applications" / f"{NAME}.app" / "Contents"
    info, script, icon = contents / "Info.plist", contents / "MacOS/salstudio", contents / "Resources/studio.icns"
    fields = {
        "CFBundleName": NAME,
        "CFBundleIdentifier": "org.saliency-studio.salstudio",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": script.name,
        "CFBundleIconFile": icon.name,
        "NSHighResolutionCapable": True,
    }
    _placed(info).write_bytes(plistlib.dumps(fields))
    _placed(script).write_text(f'#!/bin/sh\nexec {shlex.quote(str(program(private, "salstudio")))} "$@"\n', "utf-8")
    script.chmod(0o755)
    render_icon(program(private), _placed(icon))
    return [info, script, icon]


def windows(private: Path) -> list[Path]:
    link = Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs", f"{NAME}.lnk")
    render_icon(program(private), icon := private / "studio.ico")
    # As variables, the paths need no quoting.
    paths = {"LINK": str(_placed(link)), "TARGET": str(program(private, "salstudio")), "ICON": str(icon)}
    subprocess.check_call(["powershell", "-NoProfile", "-Command", _SHORTCUT], env=os.environ | paths)
    return [link]


def render_icon(python: Path, path: Path) -> None:
    """In the format of the path's ending, by the libraries of that Python."""
    subprocess.check_call([str(python), "-c", _RENDER, str(ICON), str(path)])


def _commands(private: Path) -> list[Path]:
    made = []
    for name in ("salstudio", "salengine"):
        link, target = _placed(Path.home() / ".local" / "bin" / name), program(private, name)
        if not link.exists():
            link.unlink(missing_ok=True)
            link.symlink_to(target)
        if link.resolve() == target.resolve():
            made.append(link)
        else:
            print(f"{link} belongs to another installation, and was left. This one's is {target}.")
    return made


def _placed(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
