"""What a user chooses about a report: its sections, their order, and the titles and captions that were edited."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from ..errors import UserError
from ..files import refuse_newer

FORMAT = 1
SECTIONS = {
    "leaderboard": "Leaderboard",
    "differences": "Differences between models",
    "examples": "Examples",
    "outcomes": "Successes and failures",
    "concepts": "What draws the gaze",
    "comparison": "Comparison of conditions",
    "areas": "Areas of interest",
    "methods": "Methods",
    "scores": "Scores of every image",
}
NEEDS = {
    "leaderboard": "fixations",
    "differences": "fixations on images that the models were not trained on",
    "outcomes": "fixations on three images that the models were not trained on",
    "concepts": "a model that is aligned with concepts",
    "comparison": "a comparison",
    "areas": "areas of interest",
    "scores": "fixations",
}
"""For the sections that can be empty."""
SCORED_SECTIONS = frozenset(SECTIONS) - {"concepts", "comparison", "methods"}
"""Those that show scores, or the densities that were scored."""
USUAL_SECTIONS = tuple(key for key in SECTIONS if key != "scores")
TITLE = "title"
"""The key of the report's own title among the edited texts."""
PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
WIDTHS = {"single": 89.0, "medium": 136.0, "double": 183.0}
"""Journals' columns, in mm."""
NARROWEST, WIDEST = 80.0, 400.0
MOST_EXAMPLES = 12
REPORT_KINDS = ("html", "pdf")
TABLE_KINDS = ("csv", "xlsx", "tex")


@dataclass(frozen=True)
class Outline:
    sections: tuple[str, ...] = USUAL_SECTIONS
    """Those that have no results behind them are left out."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """Titles by the section's key, and captions by the figure's or table's."""
    examples: int = 4
    """How many images each grid shows."""
    paper: str = "a4"

    def __post_init__(self) -> None:
        for key in self.sections:
            if key not in SECTIONS:
                raise UserError(f"There is no section named {key!r}. Use any of {', '.join(SECTIONS)}.")
        if not 1 <= self.examples <= MOST_EXAMPLES:
            raise UserError(f"A grid cannot show {self.examples} examples; use 1 to {MOST_EXAMPLES}.")
        if self.paper not in PAPERS:
            raise UserError(f"There is no paper named {self.paper!r}. Use {' or '.join(PAPERS)}.")

    def text(self, key: str, usual: str) -> str:
        return self.texts.get(key, "").strip() or usual

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self), "sections": list(self.sections)}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Outline:
        """Any key may be absent."""
        try:
            fields = dict(saved.items())
            refuse_newer("The outline", fields.pop("format", FORMAT), FORMAT)
            outline = cls(tuple(fields.pop("sections", USUAL_SECTIONS)), **fields)
            if isinstance(outline.examples, int) and all(isinstance(text, str) for text in outline.texts.values()):
                return outline
        except (AttributeError, TypeError):
            pass
        raise UserError("An outline has sections (a list), texts (by key), examples (a whole number) and paper.")
