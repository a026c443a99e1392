"""The closing paragraphs of a report, with the commands that give it again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..data.images import Stimulus
from .commands import command
from .document import Paragraph
from .outline import TITLE, Outline

_UNNAMED = "No command can repeat it until its data are saved as a study, and its models as files."


@dataclass(frozen=True)
class Repetition:
    words: Sequence[str] | None
    """The arguments that name the data, the models and the comparison, or None if no command line can."""
    earlier_commands: Sequence[str] = ()
    """Those that must run first."""
    out: str = "report.pdf"

    def paragraphs(self, outline: Outline, image: Stimulus | None) -> list[Paragraph]:
        if self.words is None:
            return [] if image else [Paragraph(_UNNAMED)]
        words = ["report", *self.words]
        if image:
            return [Paragraph(command(*words, "--image", image.name, "--out", self.out), "command")]
        if outline.sections != Outline.sections:
            words += ["--sections", *outline.sections]
        if outline.examples != Outline.examples:
            words += ["--examples", str(outline.examples)]
        if outline.paper != Outline.paper:
            words += ["--paper", outline.paper]
        if title := outline.texts.get(TITLE):
            words.append(f"--title={title}")
        commands = [*self.earlier_commands, command(*words, "--out", self.out)]
        advice = "Run this in the folder that holds the files it names, or put their folders before their names."
        if any(word.endswith(("RECORDING", "=NAME")) for word in words):
            advice += " RECORDING and NAME stand for files of gaze and for viewers, which a report does not name."
        return [Paragraph(advice), *(Paragraph(line, "command") for line in commands)]
