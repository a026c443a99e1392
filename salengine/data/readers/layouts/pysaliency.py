"""A folder that pysaliency wrote: `stimuli.hdf5` and `fixations.hdf5`, or a pair for each split."""

from __future__ import annotations

from pathlib import Path

from .layout import Layout


def find(folder: Path) -> Layout | None:
    if not (lists := sorted(folder.glob("stimuli*.hdf5"))):
        return None
    from ..pysaliency import stimuli

    split_of = {image: path.stem.removeprefix("stimuli_") for path in lists for image in stimuli(path)}
    gaze = (path.with_name(path.name.replace("stimuli", "fixations")) for path in lists)
    splits = {image: split for image, split in split_of.items() if split in ("train", "val", "test")}
    return Layout(list(split_of), dict.fromkeys(filter(Path.is_file, gaze)), splits)
