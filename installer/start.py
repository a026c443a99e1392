"""Set Saliency Studio up in .venv, if that is still to do, and open it. This needs only Python."""

from __future__ import annotations

import argparse
import hashlib
import os
import runpy
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = (3, 11)
OPTIONAL = "pysaliency"
"""An extra that needs a C compiler. The product works without it."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="images, folders and fixation files to open")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--test", action="store_true", help="run the tests instead, or those in PATH")
    mode.add_argument(
        "--system-libraries", action="store_true", help="only see to the libraries that Qt needs on Linux"
    )
    arguments = parser.parse_args()
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            "Saliency Studio needs Python {}.{} or newer; this is {}.".format(*OLDEST_PYTHON, sys.version.split()[0])
        )
    if arguments.test or arguments.system_libraries:
        provide_libraries(x11=arguments.system_libraries)
    if arguments.system_libraries:
        return 0
    python = set_up(ROOT, ["dev", OPTIONAL] if arguments.test else [OPTIONAL])
    paths = [str(Path(path).absolute()) for path in arguments.paths]
    return subprocess.call([str(python), "-m", "pytest" if arguments.test else "salstudio", *paths], cwd=ROOT)


def provide_libraries(x11: bool) -> None:
    """Root gets the missing libraries installed; anyone else is told how."""
    system = runpy.run_path(str(ROOT / "app" / "system_libraries.py"))
    command = system["install_command"](missing := system["missing"](x11))
    if missing and command and os.geteuid() == 0:
        if command[0] == "apt-get":
            subprocess.call(["apt-get", "update"])
        subprocess.call(command, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})
    if missing := system["missing"](x11):
        sys.exit(system["advice"](missing))


def set_up(root: Path, extras: list[str]) -> Path:
    """The environment's Python, with the project and these extras installed."""
    folder = root / ".venv"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "installed.txt"
    # An editable install names its folder, so a moved copy needs installing again too.
    version = hashlib.sha256(os.fsencode(root) + (root / "pyproject.toml").read_bytes()).hexdigest()
    installed = stamp.read_text().split() if stamp.exists() and python.exists() else []
    if version not in installed:
        installed = []
    elif set(extras) <= set(installed):
        return python
    if not python.exists() or subprocess.call([str(python), "-m", "pip", "--version"], stdout=subprocess.DEVNULL):
        create(folder)
    print("Installing Saliency Studio. The first time, this takes some minutes.", flush=True)
    required = [extra for extra in extras if extra != OPTIONAL]
    if not install(python, root, required):
        sys.exit("The installation failed; pip's reason is above. Run this command again once that is mended.")
    if OPTIONAL in extras and OPTIONAL not in installed and not install(python, root, [OPTIONAL]):
        print(f"Going on without {OPTIONAL}, which could not be built. It needs a C compiler.", flush=True)
    stamp.write_text("\n".join(sorted({version, *installed, *extras})))
    return python


def create(folder: Path) -> None:
    # Only what is an environment already may be emptied.
    clear = (folder / "pyvenv.cfg").exists()
    try:
        venv.create(folder, clear=clear, with_pip=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot create {folder}: {error}\nOn Debian and Ubuntu, run: sudo apt-get install python3-venv")


def install(python: Path, root: Path, extras: list[str]) -> bool:
    project = f".[{','.join(extras)}]" if extras else "."
    command = [str(python), "-m", "pip", "install", "--disable-pip-version-check", "-e", project]
    return subprocess.call(command, cwd=root) == 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
