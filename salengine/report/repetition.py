"""The closing paragraphs of a report, with the commands that give it again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..data.images import Stimulus
from .commands import RECORDING, VIEWER_NAME, command
from .document import Paragraph
from .outline import TITLE, Outline

_UNNAMED = "No command can repeat it until its data are saved as a study, and its models as files."


@dataclass(frozen=True)
class Repetition:
    words: Sequence[str] | None
    """The arguments that name the data, the models and the comparison, or None if no command line can."""
    usual_sections: Sequence[str] = ()
    """Those that the words give by themselves."""
    earlier_commands: Sequence[str] = ()
    """Those that must run first."""
    out: str = "report.pdf"

    def paragraphs(self, outline: Outline, image: Stimulus | None) -> list[Paragraph]:
        if self.words is None:
            return [] if image else [Paragraph(_UNNAMED)]
        words = ["report", *self.words]
        if image:
            return [Paragraph(command(*words, "--image", image.name, "--out", self.out), "command")]
        if outline.sections and outline.sections != tuple(self.usual_sections):
            words += ["--sections", *outline.sections]
        if outline.examples != Outline.examples:
            words += ["--examples", str(outline.examples)]
        if outline.pictures:
            words += ["--pictures", *outline.pictures]
        if outline.paper != Outline.paper:
            words += ["--paper", outline.paper]
        if title := outline.texts.get(TITLE):
            words.append(f"--title={title}")
        advice = "Run this in the folder that holds the files it names, or put their folders before their names."
        if any(word == RECORDING or word.endswith(f"viewer={VIEWER_NAME}") for word in words):
            advice += f" {RECORDING} and {VIEWER_NAME} stand for files and viewers, which a report never names."
        commands = [*self.earlier_commands, command(*words, "--out", self.out)]
        return [Paragraph(advice, "note"), *(Paragraph(line, "command") for line in commands)]
