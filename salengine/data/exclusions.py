"""Viewers, trials and images that are left out of every analysis, each for a stated reason."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import UserError
from ..words import counted

KINDS = ("viewer", "trial", "image")
NO_REASON = "no reason given"


@dataclass(frozen=True)
class Exclusion:
    """A viewer alone, an image alone, or both: that viewer's trials on that image."""

    viewer: str | None = None
    image: str | None = None
    trial: str | None = None
    """A value of the `trial` column, which picks one of a viewer's trials."""
    reason: str = ""

    def __post_init__(self) -> None:
        if self.viewer is None and (self.image is None or self.trial is not None):
            raise UserError("Name a viewer, an image, or a viewer's trial to exclude.")

    def __str__(self) -> str:
        parts = {"viewer {}": self.viewer, "trial {}": self.trial, "image {}": self.image}
        return ", ".join(form.format(value or "(none)") for form, value in parts.items() if value is not None)

    @property
    def kind(self) -> str:
        """One of `KINDS`."""
        if self.viewer is None:
            return "image"
        return "viewer" if self.image is None and self.trial is None else "trial"

    @property
    def target(self) -> tuple[str | None, str | None, str | None]:
        """What is excluded, whatever the reason."""
        return self.viewer, self.image, self.trial


def describe_exclusions(exclusions: Sequence[Exclusion]) -> list[str]:
    """A sentence for each kind, with counts by reason. It names no viewer, so it can stand in a paper."""
    sentences = []
    for kind in KINDS:
        reasons = Counter(one.reason.rstrip(". ") or NO_REASON for one in exclusions if one.kind == kind)
        if total := reasons.total():
            listed = [f"{reason}: {count:,}" for reason, count in reasons.most_common()]
            why = "; ".join(listed if len(reasons) > 1 else reasons)
            sentences.append(f"{counted(total, kind)} {'was' if total == 1 else 'were'} excluded ({why}).")
    return sentences
