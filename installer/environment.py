"""A private Python environment with Saliency Studio in it. The installer's files use only the standard library."""

from __future__ import annotations

import os
import platform
import runpy
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = (3, 11)
OPTIONAL = "pysaliency"
"""An extra that needs a C compiler. The product works without it."""


def require_python() -> None:
    """Stop with the reason if this Python is too old, or is for a processor that the libraries have no builds for."""
    if sys.platform == "darwin" and platform.machine() != "arm64":
        sys.exit("PyTorch has no builds for Macs with Intel processors. On Apple silicon, use a Python built for it.")
    if sysconfig.get_platform() in ("win32", "win-arm64"):
        sys.exit("On Windows, Saliency Studio needs the Python for 64-bit x86 processors, also on an Arm computer.")
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            "Saliency Studio needs Python {}.{} or newer; this is {}.".format(*OLDEST_PYTHON, sys.version.split()[0])
        )


def library_advice(x11: bool) -> str:
    """Root gets Qt's missing system libraries installed. Anyone else gets advice, or "" if all are there."""
    system = runpy.run_path(str(ROOT / "salengine" / "system_libraries.py"))
    command = system["install_command"](missing := system["missing"](x11))
    if missing and command and os.geteuid() == 0:
        if command[0] == "apt-get":
            subprocess.call(["apt-get", "update"])
        subprocess.call(command, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})
    return system["advice"](missing) if (missing := system["missing"](x11)) else ""


def program(folder: Path, name: str = "python") -> Path:
    return folder / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def provide(folder: Path, extras: list[str], *, editable: bool = False, source: Path = ROOT) -> None:
    """Make the environment if it is not there, and install the project in it with these extras."""
    python = program(folder)
    if not python.exists() or subprocess.call([str(python), "-m", "pip", "--version"], stdout=subprocess.DEVNULL):
        create(folder)
    print("Installing Saliency Studio. The first time, this takes some minutes.", flush=True)
    # Developers and CI get the torch that pip's own settings ask for.
    if "dev" not in extras:
        _match_torch(python)

    def project(names: list[str]) -> bool:
        return pip(python, *["-e"] * editable, f"{source}[{','.join(names)}]" if names else str(source))

    if not project([extra for extra in extras if extra != OPTIONAL]):
        sys.exit("The installation failed; pip's reason is above. Run this command again once that is mended.")
    if OPTIONAL in extras and not project([OPTIONAL]):
        print(f"Going on without {OPTIONAL}, which could not be built. It needs a C compiler.", flush=True)


def create(folder: Path) -> None:
    # Only what is an environment already may be emptied.
    clear = (folder / "pyvenv.cfg").exists()
    try:
        venv.create(folder, clear=clear, with_pip=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot create {folder}: {error}\nOn Debian and Ubuntu, run: sudo apt-get install python3-venv")


def pip(python: Path, *arguments: str) -> bool:
    return subprocess.call([str(python), "-m", "pip", "install", "--disable-pip-version-check", *arguments]) == 0


def _match_torch(python: Path) -> None:
    """uv looks at the GPU's driver and takes the build for it, or the small CPU build if there is none."""
    command = [str(python), "-m", "uv", "pip", "install", "--no-cache", "--python", str(python), "--torch-backend=auto"]
    if not pip(python, "uv>=0.8") or subprocess.call([*command, "torch>=2.9", "torchvision"]):
        print(
            "Going on with pip's usual torch. It has CUDA on Linux, and runs on the CPU alone on Windows.", flush=True
        )
