"""Whether and when the areas of one image will be seen, as a result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ..data.area_hits import area_cover
from ..data.areas import Area
from ..data.dataset import Dataset
from ..data.images import Stimulus
from ..figures.bars import Bar, Row
from ..figures.colours import AHEAD
from ..progress import SILENT, Progress
from ..results import Result
from ..words import text_table
from .predictor import ScanpathPredictor
from .seen import COVER_SIDE, RANGE, Seen, seen_and_when

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class SeenAreas(Result):
    image: Stimulus
    within_ms: float
    areas: Mapping[str, Seen]
    """By name."""
    screens: Mapping[str, int] = field(default_factory=dict)
    """On a long page, each name's screen, from 1. Its figures are for viewers who have that screen before them."""

    def summary(self) -> str:
        titles = {name: f"{name} (screen {number})" for name, number in self.screens.items()}
        rows = [[titles.get(name, name), one.share_text(), one.time_text()] for name, one in self.areas.items()]
        header = ["Area", f"Seen within {self.within_ms / 1000:g} s by", "First look after"]
        return (
            f"{text_table(header, rows)}\nThe ranges are the default model's error, and hold for {RANGE:.0%} of areas."
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each area."""
        import pandas as pd

        table = pd.DataFrame([{"image": self.image.name, "name": n, **one.columns()} for n, one in self.areas.items()])
        return table.assign(screen=list(self.screens.values())) if self.screens else table

    def draw(self, width_mm: float) -> Figure:
        from ..figures.charts import Panel, bars

        shares, times = [], []
        for name, one in self.areas.items():
            share = Bar(100 * one.seen, AHEAD, (100 * one.seen_low, 100 * one.seen_high))
            shares.append(Row(name, [share], one.rounded))
            if one.first_ms and one.first_low_ms and one.first_high_ms:
                time = Bar(one.first_ms / 1000, AHEAD, (one.first_low_ms / 1000, one.first_high_ms / 1000))
                times.append(Row(name, [time], f"{time.value:.1f} s"))
        panels = [Panel(f"Viewers who look within {self.within_ms / 1000:g} s (%)", shares)]
        return bars([*panels, Panel("Time to the first look (s)", times)] if times else panels, (), width_mm)


def predict_seen(
    predictor: ScanpathPredictor,
    stimulus: Stimulus,
    areas: Sequence[Area],
    within_ms: float | None = None,
    dataset: Dataset | None = None,
    progress: Progress = SILENT,
) -> SeenAreas:
    """Areas of one name count as one. A `dataset` lends its margin and its rule for areas that overlap."""
    one_image = replace(dataset or Dataset("", ()), areas={stimulus.name: tuple(areas)})
    covers = area_cover(one_image, stimulus, predictor.static.grid_of(COVER_SIDE))
    within_ms = predictor.viewing_ms if within_ms is None else within_ms
    return SeenAreas(stimulus, within_ms, seen_and_when(predictor, covers, within_ms, progress))
