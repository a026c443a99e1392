"""What the user asks to compare."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..data.trial_measures import MEASURES
from ..errors import UserError
from ..models.catalogue import DEFAULT_MODEL

DEFAULT_MEASURES = ("dwell_share",)
MEASURE_TABLES = ("trials", "viewers", "means", "transitions", "time-course")
AUTO, CORRECT, KEEP = OFFSET_CHOICES = ("auto", "correct", "keep")


@dataclass(frozen=True)
class Retraining:
    """A whole model is trained for each condition, as Chen et al. do."""

    architecture: str = "dinov2"
    preset: str = "quick"
    regions: Sequence[Path] = ()
    """Annotations to align the models with. Without any, the regions are model-labelled."""
    folder: Path | None = None
    """Where the models go; by default the data folder."""


@dataclass(frozen=True)
class Question:
    """With neither areas nor concepts, all concepts that are in the images are scanned."""

    by: str = ""
    """A column of the fixations, "tag" for the images' tags, or "time". Empty where data sets are compared."""
    levels: Sequence[str] = ()
    """The values of `by` to compare, in order; by default all."""
    windows_ms: Sequence[float] = ()
    """The edges of the time windows."""
    crossed_with: str = ""
    """A second column, "tag" or "time", for a design such as group by condition."""
    continuous: bool = False
    """Whether to fit a slope on `by` even if it has only a few values."""
    areas: Sequence[str] = ()
    measures: Sequence[str] = DEFAULT_MEASURES
    """Of the areas: keys of `MEASURES`."""
    concepts: Sequence[str] = ()
    offsets: str = AUTO
    """One of `OFFSET_CHOICES`. With `AUTO`, areas are corrected only if the conditions' offsets differ."""
    model: str = DEFAULT_MODEL
    retraining: Retraining | None = None

    def __post_init__(self) -> None:
        for name in ("levels", "windows_ms", "areas", "measures", "concepts"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        if sum(map(bool, (self.areas, self.concepts, self.retraining))) > 1:
            raise UserError("Compare areas, or chosen concepts, or retrained models, but one of these at a time.")
        for measure in self.measures or [""]:
            if measure not in MEASURES:
                raise UserError(f"There is no measure {measure!r}; use one of {', '.join(MEASURES)}.")
        if not self.areas and self.measures != DEFAULT_MEASURES:
            raise UserError("Measures go with areas of interest. Name the areas to compare, or leave the measures out.")
        if self.offsets not in OFFSET_CHOICES:
            raise UserError(f"Offsets cannot be {self.offsets!r}; use one of {', '.join(OFFSET_CHOICES)}.")

    def uses(self, column: str) -> bool:
        return column.casefold() in (self.by.casefold(), self.crossed_with.casefold())

    def options(self) -> list[str]:
        """The options of `salengine compare` that ask this, apart from the model. Files go by their names."""
        given = {
            "--by": [self.by],
            "--levels": self.levels,
            "--windows": [f"{edge:g}" for edge in self.windows_ms],
            "--crossed-with": [self.crossed_with],
            "--area": self.areas,
            "--measure": self.measures if self.areas else (),
            "--concept": self.concepts,
            "--offsets": () if self.offsets == AUTO else [self.offsets],
        }
        words = [word for option, values in given.items() if any(values) for word in (option, *values)]
        if self.continuous:
            words.append("--continuous")
        if how := self.retraining:
            words += ["--retrain", "models", "--arch", how.architecture, "--preset", how.preset]
            words += [f"--regions={path.name}" for path in how.regions]
        return words
