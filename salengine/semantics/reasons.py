"""Why a place is salient, as a list of reasons that add up."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal

from ..data.regions.region import Box
from ..results import Result
from ..words import text_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

OTHER_MEANING, UNEXPLAINED_PART = "Other meaning", "Unexplained"
CENTRE_BIAS_PART, COMPETITION = "Centre bias", "Rest of the image"


@dataclass(frozen=True)
class Reason:
    name: str
    """A cue, a concept, or "unnamed" where no name is sure enough."""
    bits: float
    kind: Literal["concept", "cue"]
    bases: tuple[int, ...] = ()
    """Those that carry a concept here, the most active first."""
    absent: bool = False
    """Whether the bases count mainly by being less active here than elsewhere in the image."""

    def __str__(self) -> str:
        if self.kind == "cue":
            return f"{self.name} (cue)"
        return f"no {self.name}" if self.absent else self.name


@dataclass(frozen=True, repr=False)
class Why(Result):
    """In bits: `total` is the sum of the reasons, `other_bases`, `unexplained`, `centre_bias` and `competition`."""

    box: Box
    total: float
    """The log2 density above chance; for a box, its mean."""
    reasons: tuple[Reason, ...]
    """The concepts and then the cues, each from the most bits down. At a point, what is there comes first."""
    other_bases: float
    """The meaning that is not listed among the reasons."""
    unexplained: float
    centre_bias: float
    competition: float
    """What the rest of the image takes away, since a density sums to 1."""

    @property
    def meaning(self) -> float:
        """All that the bases give."""
        return self.other_bases + sum(reason.bits for reason in self.reasons if reason.kind == "concept")

    @property
    def cues(self) -> float:
        return sum(reason.bits for reason in self.reasons if reason.kind == "cue")

    def parts(self) -> list[tuple[str, float]]:
        """The name and bits of everything that adds up to `total`, the reasons first."""
        return [(label, bits) for label, _, bits in self._rows()]

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"meaning": self.meaning, "cues": self.cues}

    def summary(self) -> str:
        x0, y0, x1, y1 = self.box
        place = f"At {x0:.0f}, {y0:.0f}" if (x0, y0) == (x1, y1) else f"From {x0:.0f}, {y0:.0f} to {x1:.0f}, {y1:.0f}"
        return text_table([place, "Bits"], [*self.parts(), ("Above chance", self.total)])

    def to_frame(self) -> pd.DataFrame:
        """A row for each part: name, kind and bits."""
        import pandas as pd

        return pd.DataFrame(self._rows(), columns=["name", "kind", "bits"])

    def draw(self, width_mm: float) -> Figure:
        from ..figures.bars import Bar, Row
        from ..figures.charts import Panel, bars
        from ..figures.colours import DRAWS, REPELS
        from ..figures.numbers import number

        rows = [Row(name, [Bar(bits, DRAWS if bits > 0 else REPELS)], number(bits, 2)) for name, bits in self.parts()]
        return bars([Panel(f"Bits, which add up to {number(self.total, 2)} above chance", rows)], (), width_mm)

    def _rows(self) -> list[tuple[str, str, float]]:
        return [
            *((str(reason), reason.kind, reason.bits) for reason in self.reasons),
            (OTHER_MEANING, "concept", self.other_bases),
            (UNEXPLAINED_PART, "unexplained", self.unexplained),
            (CENTRE_BIAS_PART, "centre bias", self.centre_bias),
            (COMPETITION, "competition", self.competition),
        ]
