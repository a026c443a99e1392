"""OSIE's mouse tracks: a MATLAB file for each image, with `fixations.subj` and `fixations.coord` (row, column)."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from ...errors import UserError
from .recording import Recording, from_scanpaths, matlab_points

TITLE = "OSIE mouse tracks"


def read(path: Path, content: dict[str, Any]) -> Recording | None:
    """The tracks have no times, so each position counts as a fixation, as it does in OSIE's own maps."""
    tracks = content.get("fixations")
    if not isinstance(tracks, dict) or "coord" not in tracks:
        return None
    try:
        points, viewers = np.reshape(tracks["coord"], (-1, 2)), np.ravel(tracks["subj"]).astype(int)
        scanpaths = [
            ({"image": path.stem, "subject": str(viewer)}, matlab_points(points[viewers == viewer], rows_first=True))
            for viewer in np.unique(viewers)
        ]
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise UserError(
            f"{path}: fixations.coord needs a row and a column for each entry of fixations.subj."
        ) from error
    return from_scanpaths(path, TITLE, scanpaths)
