"""Build a one-folder application that needs no Python, in dist/saliency-studio, for the system that this runs on."""

from __future__ import annotations

import argparse
import subprocess
import sys
from pathlib import Path

import environment
import launchers
from environment import ROOT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "frozen", help="default: %(default)s")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: %(default)s")
    arguments = parser.parse_args()
    environment.require_python()
    work = arguments.work.resolve()
    python = environment.program(work / "environment")
    # An editable install cannot be frozen. pysaliency is left out, since it would be compiled for this machine.
    environment.provide(work / "environment", ["freeze"])
    launchers.render_icon(python, work / "studio.ico")
    places = "--distpath", str(arguments.out.resolve()), "--workpath", str(work / "steps")
    recipe = ROOT / "installer" / "frozen.spec"
    return subprocess.call([str(python), "-m", "PyInstaller", "--noconfirm", *places, str(recipe)], cwd=work)


if __name__ == "__main__":
    sys.exit(main())
