"""What a user chooses about a report: its sections, their order, and the titles and captions that were edited."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from ..errors import UserError
from ..files import refuse_newer

FORMAT = 2
"""Format 1 always listed its sections, and had no pictures."""
SECTIONS = {
    "comparison": "Comparison of conditions",
    "heatmaps": "Where each group looked",
    "leaderboard": "Leaderboard",
    "differences": "Differences between models",
    "examples": "Examples",
    "outcomes": "Successes and failures",
    "concepts": "What draws the gaze",
    "areas": "Areas of interest",
    "methods": "Methods",
    "scores": "Scores of every image",
}
NEEDS = {
    "comparison": "a comparison",
    "heatmaps": "an up-to-date comparison of groups or conditions",
    "leaderboard": "fixations",
    "differences": "fixations on images that the models were not trained on",
    "outcomes": "fixations on three images that the models were not trained on",
    "concepts": "a model that is aligned with concepts",
    "areas": "areas of interest",
    "scores": "fixations",
}
"""For the sections that can be empty."""
STUDY_SECTIONS = ("comparison", "heatmaps", "methods")
MODEL_SECTIONS = frozenset(SECTIONS) - set(STUDY_SECTIONS)
SCORED_SECTIONS = MODEL_SECTIONS - {"concepts"}
"""Those that show scores, or the densities that were scored."""
TITLE = "title"
"""The key of the report's own title among the edited texts."""
PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
WIDTHS = {"single": 89.0, "medium": 136.0, "double": 183.0}
"""Journals' columns, in mm."""
NARROWEST, WIDEST = 80.0, 400.0
MOST_EXAMPLES = 12
REPORT_KINDS = ("html", "pdf", "docx")
TABLE_KINDS = ("csv", "xlsx", "tex")


def usual_sections(*, compared: bool, models_asked_for: bool) -> tuple[str, ...]:
    """A report with a comparison is about the study, and benchmarks models only when they were asked for."""
    if compared and not models_asked_for:
        return STUDY_SECTIONS
    return tuple(key for key in SECTIONS if key != "scores")


@dataclass(frozen=True)
class Pictures:
    """Which images a section shows."""

    count: int
    names: tuple[str, ...]
    """Those that the user picked, if any."""


@dataclass(frozen=True)
class Outline:
    sections: tuple[str, ...] | None = None
    """None stands for `usual_sections`. Those that have no results behind them are left out."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """Titles by the section's key, and captions by the figure's or table's."""
    examples: int = 4
    """How many images each grid shows."""
    paper: str = "a4"
    pictures: tuple[str, ...] = ()
    """The names of the images on which each group's heat map is shown."""

    def __post_init__(self) -> None:
        if len(self.pictures) > MOST_EXAMPLES:
            raise UserError(f"A report cannot show {len(self.pictures)} pictures; pick up to {MOST_EXAMPLES}.")
        for key in self.sections or ():
            if key not in SECTIONS:
                raise UserError(f"There is no section named {key!r}. Use any of {', '.join(SECTIONS)}.")
        if not 1 <= self.examples <= MOST_EXAMPLES:
            raise UserError(f"A grid cannot show {self.examples} examples; use 1 to {MOST_EXAMPLES}.")
        if self.paper not in PAPERS:
            raise UserError(f"There is no paper named {self.paper!r}. Use {' or '.join(PAPERS)}.")

    def text(self, key: str, usual: str) -> str:
        return self.texts.get(key, "").strip() or usual

    def as_json(self) -> dict[str, Any]:
        sections = None if self.sections is None else list(self.sections)
        return {"format": FORMAT, **asdict(self), "sections": sections, "pictures": list(self.pictures)}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Outline:
        """Any key may be absent."""
        try:
            fields = dict(saved.items())
            refuse_newer("The outline", fields.pop("format", FORMAT), FORMAT)
            lists = {name: tuple(fields[name]) for name in ("sections", "pictures") if fields.get(name) is not None}
            fields.update(lists)
            outline = cls(**fields)
            texts = (*outline.texts.values(), *outline.pictures)
            if isinstance(outline.examples, int) and all(isinstance(text, str) for text in texts):
                return outline
        except (AttributeError, TypeError):
            pass
        raise UserError("An outline has sections and pictures (lists), texts (by key), examples (a count) and paper.")
