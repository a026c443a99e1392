"""Install Saliency Studio for this user, with a launcher. Run it again to upgrade."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import environment
import launchers
import uninstall


def usual_folder() -> Path:
    """Apart from the data folder, which holds studies and models."""
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"], "Programs", "Saliency Studio")
    return Path.home() / ".local" / "opt" / "saliency-studio"


def install(folder: Path) -> list[Path]:
    """The launchers that were made."""
    record, private = folder / uninstall.RECORD, folder / uninstall.ENVIRONMENT
    if not record.exists():
        if folder.is_file() or (folder.exists() and any(folder.iterdir())):
            sys.exit(f"{folder} holds other files. Choose a new or empty folder with --folder.")
        folder.mkdir(parents=True, exist_ok=True)
        record.write_text("[]")
    shutil.copy(uninstall.__file__, folder)
    environment.provide(private, [environment.OPTIONAL])
    made = launchers.make(private)
    record.write_text(json.dumps(sorted({*json.loads(record.read_text()), *map(str, made)})))
    return made


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=usual_folder(), help="default: %(default)s")
    parser.add_argument("--uninstall", action="store_true", help="remove the program, and keep studies and models")
    arguments = parser.parse_args()
    folder = arguments.folder.expanduser().resolve()
    if arguments.uninstall:
        uninstall.remove(folder)
        return 0
    environment.require_python()
    made = install(folder)
    print(environment.library_advice(x11=True), flush=True)
    subprocess.call([str(environment.program(folder / uninstall.ENVIRONMENT, "salengine")), "doctor"])
    print("\nSaliency Studio is in your applications menu. These were added:", *made, sep="\n  ")
    print(f"To remove it, run this file with Python: {folder / 'uninstall.py'}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
