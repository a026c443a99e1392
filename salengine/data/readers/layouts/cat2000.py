"""CAT2000's training set: `Stimuli/<category>/001.jpg` and `FIXATIONLOCS/<category>/001.mat`."""

from __future__ import annotations

from pathlib import Path

from ...images import find_images
from .layout import Layout, child
from .maps import reader


def find(folder: Path) -> Layout | None:
    root = child(folder, "trainset") or folder
    stimuli, maps = child(root, "stimuli"), child(root, "fixationlocs")
    if not stimuli or not maps:
        return None
    # Each category has an Output folder of models' maps.
    images = [image for image in find_images(stimuli) if "Output" not in image.relative_to(stimuli).parts]
    return Layout(images, {maps: reader(maps, category=True)})
