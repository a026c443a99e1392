"""Simulated viewers of one image, as a result."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING

from ..data.fixations import Fixations
from ..data.images import Stimulus
from ..errors import UserError
from ..progress import SILENT, Progress
from ..results import Result
from ..words import counted
from .predictor import ScanpathPredictor
from .simulation import simulate

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

VIEWERS = 15


@dataclass(frozen=True, eq=False, repr=False)
class SimulatedViewers(Result):
    image: Stimulus
    fixations: Fixations
    viewers: int
    duration_ms: float
    seed: int

    def summary(self) -> str:
        return (
            f"{counted(self.viewers, 'simulated viewer')} of {self.image.name} made "
            f"{counted(len(self.fixations), 'fixation')} within {self.duration_ms / 1000:g} s (seed {self.seed})."
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each fixation, in a table that can be opened as recorded fixations can."""
        import pandas as pd

        found = self.fixations
        times = {"duration_ms": found.duration_ms, "onset_ms": found.extra["onset_ms"]}
        return pd.DataFrame({"image": self.image.name, "subject": found.subject, "x": found.x, "y": found.y, **times})

    def draw(self, width_mm: float) -> Figure:
        from .plots import draw_scanpaths

        return draw_scanpaths(self.image, self.fixations, width_mm)


def simulate_viewers(
    predictor: ScanpathPredictor,
    stimulus: Stimulus,
    viewers: int = VIEWERS,
    duration_ms: float | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> SimulatedViewers:
    """Without `duration_ms`, they view a photograph for 3 s and a page for 5 s."""
    if not isinstance(seed, Integral) or seed < 0:
        raise UserError(f"The seed is {seed!r}; use a whole number of 0 or more.")
    # Each image gets random numbers of its own, or viewer 1 would make much the same moves on all of them.
    own_seed = int(seed) << 32 | int(stimulus.digest()[:8], 16)
    duration_ms = predictor.viewing_ms if duration_ms is None else duration_ms
    return SimulatedViewers(
        stimulus, simulate(predictor, viewers, duration_ms, own_seed, progress), viewers, duration_ms, seed
    )
