"""Set Saliency Studio up in .venv, if that is still to do, and open it. This needs only Python."""

from __future__ import annotations

import argparse
import hashlib
import os
import subprocess
import sys
from pathlib import Path

import environment
from environment import OPTIONAL, ROOT

TESTS = ["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="images, folders and fixation files to open")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--test", action="store_true", help="run the tests instead, or those in PATH")
    mode.add_argument(
        "--system-libraries", action="store_true", help="only see to the libraries that Qt needs on Linux"
    )
    arguments = parser.parse_args()
    environment.require_python()
    if (arguments.test or arguments.system_libraries) and (
        advice := environment.library_advice(x11=arguments.system_libraries)
    ):
        sys.exit(advice)
    if arguments.system_libraries:
        return 0
    python = set_up(ROOT, ["dev", OPTIONAL] if arguments.test else [OPTIONAL])
    paths = [str(Path(path).absolute()) for path in arguments.paths]
    return subprocess.call([str(python), "-m", *(TESTS if arguments.test else ["salstudio"]), *paths], cwd=ROOT)


def set_up(root: Path, extras: list[str]) -> Path:
    """The environment's Python, with the project and these extras installed."""
    folder = root / ".venv"
    python, stamp = environment.program(folder), folder / "installed.txt"
    # An editable install names its folder, so a moved copy needs installing again too.
    version = hashlib.sha256(os.fsencode(root) + (root / "pyproject.toml").read_bytes()).hexdigest()
    installed = stamp.read_text().split() if stamp.exists() and python.exists() else []
    installed = installed if version in installed else []
    if not {version, *extras} <= set(installed):
        environment.provide(folder, [extra for extra in extras if extra not in installed], editable=True, source=root)
        stamp.write_text("\n".join(sorted({version, *installed, *extras})))
    return python


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
