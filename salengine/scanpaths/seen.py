"""How many viewers will look at an area, and how soon."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..models.image_kinds import PAGE, PHOTOGRAPH
from ..progress import SILENT, Progress
from .predictor import ScanpathPredictor
from .simulation import Step, simulated_steps

COVER_SIDE = 512
"""The longer side of a grid that is fine enough for an area's cover."""
RANGE = 0.8
"""The share of areas whose true figure lies within its range."""
_VIEWERS = 500
_SEEN_ERROR = {PHOTOGRAPH: 1.0, PAGE: 0.6}
_FIRST_ERROR = 0.25
"""The default model's standard errors in the log odds of being seen, and in the log of the time.

benchmarks/scanpaths.py measured them on held-out validation images, with real viewers' sampling noise taken out.
"""


@dataclass(frozen=True)
class Seen:
    """The prediction for one area. Its ranges are the model's error, and not the spread among viewers."""

    within_ms: float
    seen: float
    """The share of viewers, 0..1, who fixate it within `within_ms`. The starting fixation does not count."""
    seen_low: float
    seen_high: float
    first_ms: float | None
    """The mean time from the image's appearance to the first look, of those who look. None if nobody would."""
    first_low_ms: float | None
    first_high_ms: float | None

    def columns(self) -> dict[str, Any]:
        """The figures under the names that tables of areas give them."""
        return {f"predicted_{name}": value for name, value in asdict(self).items()}

    @property
    def rounded(self) -> str:
        """The share who look, in percent."""
        return _percent(self.seen)

    def share_text(self) -> str:
        return f"{self.rounded} ({_percent(self.seen_low).rstrip('%')} to {_percent(self.seen_high)})"

    def time_text(self) -> str:
        if not (self.first_ms and self.first_low_ms and self.first_high_ms):
            return ""
        return f"{self.first_ms / 1000:.1f} s ({self.first_low_ms / 1000:.1f} to {self.first_high_ms / 1000:.1f})"


def _percent(share: float) -> str:
    """A prediction is never certain, so it is not rounded to 0% or 100%."""
    return "<1%" if share < 0.005 else ">99%" if share >= 0.995 else f"{share:.0%}"


def seen_and_when(
    predictor: ScanpathPredictor,
    covers: Mapping[str, NDArray],
    within_ms: float | None = None,
    progress: Progress = SILENT,
) -> dict[str, Seen]:
    """For each area, given as the share (0..1) that it covers of each cell of any grid over the image.

    Without `within_ms`, the time is 3 s for a photograph and 5 s for a page. The same question gets the same answer.
    """
    within_ms = predictor.viewing_ms if within_ms is None else within_ms
    steps = list(simulated_steps(predictor, _VIEWERS, within_ms, progress=progress))
    cells = {}
    for grid in {cover.shape for cover in covers.values()}:
        cells[grid] = [[predictor.static.cells(places, grid) for places in (s.candidates, s.places)] for s in steps]
    found = {}
    for name, cover in covers.items():
        progress.check()
        found[name] = _with_ranges(*_first_looks(steps, cells[cover.shape], cover), within_ms, predictor.kind)
    return found


def _first_looks(
    steps: Sequence[Step], cells: Sequence[Sequence[NDArray]], cover: NDArray
) -> tuple[float, float | None]:
    """The share who look, and the mean time of their first look.

    This is a survival curve over the first, second, ... fixation. It adds up each viewer's chance of looking, which is
    far steadier than counting those who do, and leaves even a tiny area with a figure.
    """
    length = 1 + max(step.number for step in steps)
    has_not_looked = np.ones(_VIEWERS)
    looked, chance, timed_chance = np.zeros((3, length))
    for step, (candidate_cells, fixated_cells) in zip(steps, cells, strict=True):
        waiting = has_not_looked[step.viewers]
        chances = waiting * (step.chances * cover.take(candidate_cells)).sum(1)
        chance[step.number] += chances.sum()
        timed_chance[step.number] += chances @ step.onset_ms
        looks = waiting * cover.take(fixated_cells)
        looked[step.number] += looks.sum()
        has_not_looked[step.viewers] -= looks
    still_waiting = _VIEWERS - (looked.cumsum() - looked)
    hazard = (chance / still_waiting.clip(1e-9)).clip(0, 1)
    first_looks = -np.diff(np.cumprod(1 - hazard), prepend=1)
    if not first_looks.sum():
        return 0.0, None
    mean_onsets = timed_chance / chance.clip(1e-30)
    return min(1.0, float(first_looks.sum())), float(np.average(mean_onsets, weights=first_looks))


def _with_ranges(expected: float, first_ms: float | None, within_ms: float, kind: str) -> Seen:
    """The simulated share is the mean of what the truth may be. The figure given is the median, which misses by less.

    The two differ by 4 points at most. Their ratio in log odds is the probit approximation's.
    """
    from scipy.special import expit, logit, ndtri

    error = _SEEN_ERROR[kind]
    log_odds = logit(expected) * np.sqrt(1 + np.pi * error**2 / 8)
    seen = float(expit(log_odds))
    deviations = ndtri(0.5 + RANGE / 2) * np.array([-1, 1])
    low, high = expit(log_odds + deviations * error).tolist()
    if first_ms is None:
        return Seen(within_ms, seen, low, high, None, None, None)
    early, late = (first_ms * np.exp(deviations * _FIRST_ERROR)).tolist()
    return Seen(within_ms, seen, low, high, first_ms, early, min(late, within_ms))
