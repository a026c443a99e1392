"""One recording's fixations, placed on images."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from .dataset import FileReport

OFF_IMAGE, NO_FIXATION = "off the image", "no fixation"
NUMBERS = ["x", "y", "duration_ms", "onset_ms", "data_loss", "trial_ms"]


@dataclass(frozen=True, eq=False)
class Placed:
    rows: pd.DataFrame
    """A row for each fixation: image, subject, trial, showing, `NUMBERS`, and in `dropped` why it does not count.

    That is empty text for one that counts, and `NO_FIXATION` for a row that stands for a trial without any.
    """
    extra: pd.DataFrame
    """Further columns of text, row by row."""
    report: FileReport
    """Its `dropped` counts the rows that are no longer among `rows`."""
    file: Path
    """Without its ending. A file in an archive is given as if the archive were a folder."""
    sheet: str
    has_viewers: bool
    """Whether the file's content names them."""
    file_names_image: bool
    """Whether the file is named after its image, and so not after its viewer."""
    px_per_degree: float | None
    benchmark_blur_px: float | None
    unchecked: pd.DataFrame | None
    """Where the file does not say what x and y are, some rows for `coordinate_checks`."""
    on_image: bool
