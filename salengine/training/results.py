"""What training and adapting give back."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import UserError
from ..figures.bars import Bar, Row
from ..figures.colours import AHEAD, NEUTRAL
from ..models.factorized.folder import Card
from ..results import Result
from ..words import text_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_GAIN = "Held-out information gain (bits per fixation)"


@dataclass(frozen=True, eq=False, repr=False)
class Training(Result):
    """A model that has been trained and saved. Wherever a model is asked for, give its `folder`."""

    folder: Path
    card: Card

    def summary(self) -> str:
        if not (rows := self._rows()):
            return f"{self.card.summary()} No image was held out, so it has no scores."
        return text_table(["Validation", "Images", "IG", "NSS"], rows)

    def to_frame(self) -> pd.DataFrame:
        """A row for each data set: how many of its images were held out, and their mean `ig` and `nss`."""
        import pandas as pd

        return pd.DataFrame(self._rows(), columns=["data_set", "images", "ig", "nss"])

    def draw(self, width_mm: float) -> Figure:
        """The gain on the validation images after each epoch."""
        gains = {f"Epoch {point['epoch']}": point["ig"] for point in self.card.scores["history"]}
        if not gains:
            raise UserError("No image was held out from this training, so it has no curve to draw.")
        return _gain_bars([Row(name, [Bar(gain, AHEAD)], f"{gain:.3f}") for name, gain in gains.items()], width_mm)

    def _rows(self) -> list[list]:
        return [[name, row["images"], row["ig"], row["nss"]] for name, row in self.card.scores["validation"].items()]


@dataclass(frozen=True, repr=False)
class Adaptation(Result):
    """Mean information gain before and after adapting, each image scored by a fit that had not seen it."""

    images: int
    before: float
    after: float
    low: float
    high: float
    """`low` and `high` bound the 95% interval of the change."""
    seen_before: int
    """How many of the images the original model was trained on, which flatters `before`."""

    def summary(self) -> str:
        verdict = "improved" if self.low > 0 else "got worse" if self.high < 0 else "did not change measurably"
        seen = f" The original was trained on {self.seen_before} of them." if self.seen_before else ""
        return (
            f"Held-out information gain {verdict}: {self.before:.3f} to {self.after:.3f} bit "
            f"(95% interval of the change {self.low:+.3f} to {self.high:+.3f}), over {self.images} images.{seen}"
        )

    def to_frame(self) -> pd.DataFrame:
        """One row, with a column for each field."""
        import pandas as pd

        return pd.DataFrame([asdict(self)])

    def draw(self, width_mm: float) -> Figure:
        before = Row("Original", [Bar(self.before, NEUTRAL)], f"{self.before:.3f}")
        after = Row("Adapted", [Bar(self.after, AHEAD)], f"{self.after:.3f}")
        return _gain_bars([before, after], width_mm)


def _gain_bars(rows: list[Row], width_mm: float) -> Figure:
    from ..figures.charts import Panel, bars

    return bars([Panel(_GAIN, rows)], [], width_mm)
