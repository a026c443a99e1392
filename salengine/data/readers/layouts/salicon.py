"""SALICON: `images/<split>/`, with `annotations/fixations_*.json` or `fixations/<split>/<image>.mat`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ....progress import Progress
from ...images import find_files, find_images
from .layout import Layout

if TYPE_CHECKING:
    from ..recording import Recording


def find(folder: Path) -> Layout | None:
    annotations, fixations = sorted(folder.glob("annotations/fixations_*.json")), folder / "fixations"
    if not (folder / "images").is_dir() or not (annotations or any(fixations.glob("**/COCO_*.mat"))):
        return None

    def read(progress: Progress) -> Recording:
        from .. import mat, salicon
        from ..recording import from_files

        files = [path for path in find_files(fixations, (".mat",)) if "_test" not in path.name]
        return from_files(fixations, salicon.TITLE, files, lambda p: salicon.scanpaths(p, mat.load(p)), progress)

    images = find_images(folder / "images")
    # The test images' fixations are not published.
    named = ((image, re.match(r"COCO_(train|val|test)", image.name)) for image in images)
    splits = {image: split[1] for image, split in named if split}
    return Layout(images, dict.fromkeys(annotations) or {fixations: read}, splits)
