"""Remove the Saliency Studio in this folder, where the installer copied this file. Studies and models stay."""

from __future__ import annotations

import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path

RECORD = "launchers.json"
ENVIRONMENT = "environment"


def remove(folder: Path) -> None:
    """Only what the installer made is deleted, so a study that was saved in the folder is safe."""
    record, private = folder / RECORD, folder / ENVIRONMENT
    if not record.is_file():
        sys.exit(f"Saliency Studio is not installed in {folder}.")
    for launcher in map(Path, json.loads(record.read_text())):
        launcher.unlink(missing_ok=True)
        for parent in launcher.parents:
            if any(part.endswith(".app") for part in parent.parts):
                with suppress(OSError):
                    parent.rmdir()
    if private.exists():
        shutil.rmtree(private)
    (folder / "uninstall.py").unlink(missing_ok=True)
    record.unlink()
    with suppress(OSError):
        folder.rmdir()
    print("Saliency Studio was removed. Your studies, models and settings were kept.")


if __name__ == "__main__":
    remove(Path(__file__).resolve().parent)
