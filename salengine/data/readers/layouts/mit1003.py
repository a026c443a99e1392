"""MIT1003 as distributed: `ALLSTIMULI/` and `DATA/<viewer>/<image>.mat`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ....progress import Progress
from ...images import find_files, find_images
from .layout import Layout, child

if TYPE_CHECKING:
    from ..recording import Recording


def find(folder: Path) -> Layout | None:
    stimuli, data = child(folder, "allstimuli"), child(folder, "data")
    if not stimuli or not data:
        return None

    def read(progress: Progress) -> Recording:
        from ..mat import as_mit1003
        from ..mit_samples import scanpaths
        from ..recording import from_files

        files = [path for path in find_files(data, (".mat",)) if path.parent != data]
        # Viewers began at the centre, and the data set's authors leave that fixation out.
        return as_mit1003(replace(from_files(data, "MIT1003", files, scanpaths, progress), drop_first=True))

    return Layout(find_images(stimuli), {data: read})
