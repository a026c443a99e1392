"""Where a model fails: its best and worst images, the failures that all models share, and lost bits by concept."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from os.path import commonpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..data.regions import open_regions
from ..figures.bars import Bar, Row
from ..figures.colours import AHEAD, BEHIND
from ..figures.numbers import number
from ..progress import Progress
from ..results import Result
from ..words import interval_text, text_table
from . import picks
from .gains import Densities
from .leaderboard import GOLD
from .lost_bits import Loss, LostBits, detected_regions, given_regions, lost_bits
from .results import Evaluation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHOWN_FAILURES, _DRAWN_CONCEPTS = 8, 20


@dataclass(frozen=True, eq=False, repr=False)
class ErrorAnalysis(Result):
    """`Scoreboard.errors` returns one."""

    images: Mapping[str, list[str]]
    """The "best" and the "worst", and against another model those where it is most "ahead" and "behind"."""
    outcomes: picks.Outcomes
    lost_bits: LostBits

    def summary(self) -> str:
        lists = "\n".join(f"{title.capitalize()}: {', '.join(names)}" for title, names in self.images.items())
        failures = ([one.image, one.nss, one.agreement, one.cause] for one in self.outcomes.failures[:_SHOWN_FAILURES])
        header = ["Concept", "Images", "Fixated", "Predicted", "Bits lost", "95% interval", "At each fixation"]
        outcomes = [self.outcomes.conclusion(), text_table(["Failure", "NSS", "Viewers' NSS", "Cause"], failures)]
        losses = [self.lost_bits.conclusion(), text_table(header, map(_cells, self.lost_bits.losses))]
        return "\n".join([lists, "", *outcomes, "", *losses])

    def to_frame(self) -> pd.DataFrame:
        """A row for each concept: its share of the fixations and of the prediction, and the bits lost on it."""
        rows = [
            [one.concept, one.images, one.fixated, one.predicted, one.lost.mean, one.lost.low, one.lost.high]
            for one in self.lost_bits.losses
        ]
        return pd.DataFrame(rows, columns=["concept", "images", "fixated", "predicted", "bits_lost", "low", "high"])

    def as_json(self) -> dict[str, Any]:
        bits = asdict(self.lost_bits) | {"total": self.lost_bits.total, "conclusion": self.lost_bits.conclusion()}
        return {**self.images, "outcomes": asdict(self.outcomes), "lost_bits": bits}

    def draw(self, width_mm: float) -> Figure:
        from ..figures.charts import Panel, bars

        rows = []
        for one in self.lost_bits.losses[:_DRAWN_CONCEPTS]:
            bar = Bar(one.lost.mean, BEHIND if one.lost.mean > 0 else AHEAD, one.lost.interval)
            rows.append(Row(one.concept, [bar], number(one.lost.mean)))
        return bars([Panel("Bits lost per fixation", rows)], (), width_mm)


def analyse_errors(
    evaluation: Evaluation,
    model: str,
    reference: str,
    count: int,
    annotations: Path | None,
    objects: bool,
    progress: Progress,
) -> ErrorAnalysis:
    images = {"best": picks.best(evaluation, model, count), "worst": picks.worst(evaluation, model, count)}
    if reference != GOLD:
        images["ahead"] = picks.most_different(evaluation, model, reference, count)
        images["behind"] = picks.most_different(evaluation, reference, model, count)
    if annotations:
        folder = commonpath([stimulus.path.absolute().parent for stimulus in evaluation.dataset.stimuli])
        regions = given_regions(open_regions(annotations, folder, progress))
    else:
        regions = detected_regions(("faces", "text", "objects") if objects else ("faces", "text"), progress)
    lost = lost_bits(Densities(evaluation, progress), model, reference, regions, progress)
    return ErrorAnalysis(images, picks.outcomes(evaluation, list(evaluation.models)), lost)


def _cells(loss: Loss) -> list[object]:
    shares = f"{loss.fixated:.1%}", f"{loss.predicted:.1%}"
    return [loss.concept, loss.images, *shares, loss.lost.mean, interval_text(loss.lost.interval, 3), loss.per_fixation]
