"""From findings and an outline to a document."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import date

from .. import __version__
from ..data.images import Stimulus
from ..errors import UserError
from ..progress import SILENT, Progress
from ..words import counted
from .apa import question
from .compared import without_folders
from .document import Block, Document, Paragraph, Section
from .findings import Findings
from .outline import NEEDS, SECTIONS, TITLE, Outline, Pictures, usual_sections
from .sections import areas, comparison, concepts, examples, heat_maps, methods, one_image, scores

_MAKERS: dict[str, Callable[[Findings, Pictures, Progress], Iterator[Block]]] = {
    "heatmaps": heat_maps.heat_maps,
    "leaderboard": scores.leaderboard,
    "differences": scores.differences,
    "examples": examples.examples,
    "outcomes": examples.outcomes,
    "concepts": concepts.concepts,
    "comparison": comparison.comparison,
    "areas": areas.areas,
    "scores": scores.every_image,
}


class Composer:
    """It keeps the sections that it has made, with their drawings, so that another outline costs little.

    Its documents have the usual titles and captions; `Document.edited` puts the outline's in their place.
    """

    def __init__(self, findings: Findings):
        self.findings = findings
        self._made: dict[tuple[str, Pictures], list[Block]] = {}
        self._page: tuple[Stimulus, list[Block]] | None = None

    def report(self, outline: Outline, repeating: Sequence[Paragraph] = (), progress: Progress = SILENT) -> Document:
        """The methods bring an appendix with them, which `repeating` closes with the commands that give this report."""
        findings, keys = self.findings, outline.sections
        if keys is None:
            keys = usual_sections(compared=findings.compared is not None, models_asked_for=False)
        pictures = Pictures(outline.examples, outline.pictures)
        made = {key: blocks for key in keys if key in _MAKERS and (blocks := self._blocks(key, pictures, progress))}
        shown = list(made)
        if "methods" in keys:
            made["methods"] = list(methods.methods(findings, shown))
        sections = [Section(key, SECTIONS[key], made[key]) for key in dict.fromkeys(keys) if key in made]
        if not sections:
            reasons = (f"“{SECTIONS[key]}” needs {NEEDS[key]}." for key in keys)
            raise UserError(f"The report would be empty. {' '.join(reasons) or 'Choose a section.'}")
        if "methods" in keys:
            sections.append(Section("appendix", "Appendix", list(methods.appendix(findings, shown, repeating))))
        dataset, evaluation = self.findings.dataset, self.findings.evaluation
        stimuli = evaluation.stimuli if evaluation else dataset.stimuli
        facts = [f"Split {evaluation.split}"] if evaluation and evaluation.split else []
        facts.append(counted(len(stimuli), "image"))
        if count := sum(len(dataset.fixations.get(stimulus.name, ())) for stimulus in stimuli):
            facts.append(counted(count, "fixation"))
        title = f"Where people look: {dataset.name}"
        if findings.compared and sections[0].key == "comparison":
            title, facts = question(without_folders(findings.compared)), [dataset.name, *facts]
        return Document(title, _subtitle(facts), sections)

    def page(self, stimulus: Stimulus, repeating: Sequence[Paragraph] = (), progress: Progress = SILENT) -> Document:
        """The one-page report of an image."""
        if not (self._page and self._page[0] == stimulus):
            self._page = stimulus, list(one_image.one_image(self.findings, stimulus, progress))
        key, size = one_image.image_key(stimulus), f"{stimulus.width:,} × {stimulus.height:,} px"
        sections = [Section(f"{key}-page", "", [*self._page[1], *repeating])]
        return Document(stimulus.name, _subtitle([size]), sections, title_key=key)

    @staticmethod
    def title_key(stimulus: Stimulus | None) -> str:
        """Where an outline holds the title of the whole report, or of an image's page."""
        return one_image.image_key(stimulus) if stimulus else TITLE

    def _blocks(self, key: str, pictures: Pictures, progress: Progress) -> list[Block]:
        if (key, pictures) not in self._made:
            progress.check()
            self._made[key, pictures] = list(_MAKERS[key](self.findings, pictures, progress))
        return self._made[key, pictures]


def _subtitle(facts: list[str]) -> str:
    return "  ·  ".join([*facts, date.today().isoformat(), f"Saliency Studio {__version__}"])
