"""What the user asks to compare."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..models.catalogue import DEFAULT_MODEL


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
    by: str = ""
    """A column of the fixations, "tag" for the images' tags, or "time". Empty where data sets are compared."""
    levels: Sequence[str] = ()
    """The values of `by` to compare, in order; by default all."""
    windows_ms: Sequence[float] = ()
    """The edges of the time windows."""
    model: str = DEFAULT_MODEL
    retraining: Retraining | None = None

    def options(self) -> list[str]:
        """The options of `salengine compare` that ask this, apart from the model. Files go by their names."""
        words = ["--by", self.by] if self.by else []
        if self.levels:
            words += ["--levels", *self.levels]
        if self.windows_ms:
            words += ["--windows", *(f"{edge:g}" for edge in self.windows_ms)]
        if how := self.retraining:
            words += ["--retrain", "models", "--arch", how.architecture, "--preset", how.preset]
            words += [f"--regions={path.name}" for path in how.regions]
        return words
