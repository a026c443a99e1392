"""Where people look within the first moments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..data.images import Stimulus
from ..errors import UserError
from ..figures.colours import half_share
from ..files import write_array
from ..models import maps
from ..models.maps import Map
from ..progress import SILENT, Progress
from ..results import Result
from .predictor import ScanpathPredictor
from .simulation import check_time, simulated_steps

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

TIME_SPANS_MS = (500, 1000, 3000, 5000)
_VIEWERS = 500
_GRID_SIDE = 64
_SMOOTHING_CELLS = 1.5
_PRIOR_FIXATIONS = 0.02
"""Added to each cell, so that the static map stands where hardly any simulated viewer looks."""


@dataclass(frozen=True, eq=False, repr=False)
class TimeMaps(Result):
    image: Stimulus
    logits: Mapping[float, Map]
    """By the time span in ms: the log density, at a coarse size, of the fixations that begin within it."""

    def log_density(self, within_ms: float) -> Map:
        """The natural-log density at the image's size, for one of the time spans."""
        if within_ms not in self.logits:
            raise UserError(f"There is no map for {within_ms!r} ms; use one of {', '.join(map(str, self.logits))}.")
        return maps.log_density(self.logits[within_ms], self.image.shape)

    def save(self, folder: Path | str) -> list[Path]:
        """Save each log density as `<stem>.<span>ms.npy`, and return the files."""
        files = {span: Path(folder) / f"{self.image.path.stem}.{span:g}ms.npy" for span in self.logits}
        for span, path in files.items():
            write_array(path, self.log_density(span))
        return list(files.values())

    def summary(self) -> str:
        shares = ", ".join(f"{half_share(np.exp(one)):.0%} within {ms / 1000:g} s" for ms, one in self.logits.items())
        return f"The share of {self.image.name} that holds half of the fixations: {shares}."

    def to_frame(self) -> pd.DataFrame:
        """A row for each time span: its map's peak, and the smallest share of the image that holds half of it."""
        import pandas as pd

        rows = []
        for within_ms, logits in self.logits.items():
            y, x = divmod(int(self.log_density(within_ms).argmax()), self.image.width)
            rows.append((within_ms, x, y, half_share(np.exp(logits))))
        return pd.DataFrame(rows, columns=["within_ms", "peak_x", "peak_y", "half_share"])

    def draw(self, width_mm: float) -> Figure:
        from .plots import draw_time_maps

        return draw_time_maps(self.image, self.logits, width_mm)


def predict_time_maps(
    predictor: ScanpathPredictor,
    stimulus: Stimulus,
    spans_ms: Sequence[float] = TIME_SPANS_MS,
    progress: Progress = SILENT,
) -> TimeMaps:
    """The static map, times how much more simulated viewers look at each place in a span than in the usual time.

    So the map of the usual viewing time is the static map itself, and the others keep its detail.
    """
    for span in spans_ms:
        check_time(span)
    static, grid = predictor.static, predictor.static.grid_of(_GRID_SIDE)
    counts = {span: np.zeros(grid[0] * grid[1]) for span in {*spans_ms, predictor.viewing_ms}}
    for step in simulated_steps(predictor, _VIEWERS, max(counts), progress=progress):
        cells = static.cells(step.candidates, grid)
        for span, total in counts.items():
            early = step.onset_ms < span
            total += np.bincount(cells[early].ravel(), step.chances[early].ravel(), len(total))
    smooth = {
        span: maps.blur(total.reshape(grid).astype(np.float32), _SMOOTHING_CELLS, _SMOOTHING_CELLS)
        for span, total in counts.items()
    }
    usual, logits = smooth[predictor.viewing_ms], {}
    for span in spans_ms:
        if not smooth[span].any():
            raise UserError(f"Nobody has left the starting fixation within {span:g} ms. Choose a longer time.")
        ratio = (smooth[span] + _PRIOR_FIXATIONS) / (usual * (smooth[span].sum() / usual.sum()) + _PRIOR_FIXATIONS)
        logits[span] = maps.log_density(static.salience + maps.resize(np.log(ratio), static.grid), static.grid)
    return TimeMaps(stimulus, logits)
