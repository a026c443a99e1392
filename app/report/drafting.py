"""The job that turns the window's results into a report. It imports the engine when it runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from salengine.comparison.comparison import Comparison
from salengine.data.dataset import Dataset
from salengine.data.images import Stimulus
from salengine.models import catalogue
from salengine.progress import Progress
from salengine.report.commands import command, model_words
from salengine.report.document import Document, Paragraph
from salengine.report.outline import USUAL_SECTIONS, Outline

if TYPE_CHECKING:
    from salengine.evaluation.results import Evaluation
    from salengine.report.composing import Composer


@dataclass(eq=False)
class Sources:
    """The window's results at one moment."""

    dataset: Dataset
    models: Sequence[str]
    centre_bias: str | None
    """Of the first model."""
    calibrate_on: Path | None
    evaluation: Evaluation | None
    compared: Comparison | None
    data_words: Sequence[str] | None
    in_study: bool
    _composer: Composer | None = field(default=None, init=False)

    def composer(self) -> Composer:
        from salengine.report.composing import Composer
        from salengine.report.findings import Findings

        if self._composer is None:
            models = {name: catalogue.load_model(name) for name in self.models}
            chosen = {self.models[0]: self.centre_bias}
            self._composer = Composer(Findings(self.dataset, models, self.evaluation, self.compared, chosen))
        return self._composer

    def repeating(self, outline: Outline, image: Stimulus | None) -> list[Paragraph]:
        if self.data_words is None or (self.dataset.areas and not self.in_study):
            text = "It was made in the window, from data that no command can name until they are saved as a study."
            return [] if image else [Paragraph(text)]
        words = ["report", *self.data_words, *model_words(self.models)]
        words += ["--centre-bias", self.centre_bias] if self.centre_bias else []
        words += ["--calibrate-on", self.calibrate_on.name] if self.calibrate_on else []
        if image:
            return [Paragraph(command(*words, "--image", image.name, "--out", "report.pdf"), "command")]
        said, commands = ["It was made in the window. To repeat it, put the folder before each file's name."], []
        if self.compared and "comparison" in outline.sections:
            if self.compared.command and not self.in_study:
                commands.append(f"{self.compared.command} --json > comparison.json")
            elif not self.in_study:
                said.append("The comparison is the one that the Compare workspace saves as comparison.json.")
            words += [] if self.in_study else ["--comparison", "comparison.json"]
        words += ["--sections", *outline.sections] if outline.sections != USUAL_SECTIONS else []
        words += ["--examples", str(outline.examples)] if outline.examples != Outline.examples else []
        commands.append(command(*words, "--out", "report.pdf"))
        return [Paragraph(" ".join(said)), *(Paragraph(line, "command") for line in commands)]


@dataclass(frozen=True, eq=False)
class Draft:
    usual: Document
    """Without the user's titles and captions."""
    labels: Mapping[str, str]
    """Such as "Figure 2", by key."""
    pdf: bytes
    pages: int
    places: Mapping[str, tuple[int, float]]
    """The page of each section, figure and table, and how far down it is."""
    warning: str


def document(sources: Sources, outline: Outline, image: Stimulus | None, progress: Progress) -> Document:
    composer, repeating = sources.composer(), sources.repeating(outline, image)
    return composer.page(image, repeating, progress) if image else composer.report(outline, repeating, progress)


def draft(sources: Sources, outline: Outline, image: Stimulus | None, progress: Progress) -> Draft:
    from salengine.report.exporting import missing_characters
    from salengine.report.pdf_pages import typeset

    usual = document(sources, outline, image, progress)
    edited = usual.edited(outline)
    pdf = typeset(edited, progress)
    return Draft(
        usual,
        {part.key: part.label for part in edited.parts},
        pdf.content,
        pdf.pages,
        pdf.places,
        missing_characters(edited),
    )
