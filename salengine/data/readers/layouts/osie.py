"""OSIE's layout: `stimuli/` and `eye/fixations.mat`, which its repository keeps in `data/`."""

from __future__ import annotations

from pathlib import Path

from ...images import find_images
from .layout import Layout


def find(folder: Path) -> Layout | None:
    for root in (folder, folder / "data"):
        if (root / "stimuli").is_dir() and (root / "eye" / "fixations.mat").is_file():
            return Layout(find_images(root / "stimuli"), {root / "eye" / "fixations.mat": None})
    return None
