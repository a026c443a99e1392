"""A finished report, and the files that it or its figures and tables become."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..data.images import Stimulus
from ..errors import UserError
from ..files import FIGURE_KINDS, check_outputs, write_bytes
from ..progress import SILENT, Progress
from ..progress_bars import reporting
from ..results import Result
from ..words import counted
from .composing import Composer
from .document import Document, Figure, Part
from .exporting import missing_characters, write_part, write_report
from .outline import NEEDS, SECTIONS, TABLE_KINDS, WIDTHS, Outline
from .pdf_pages import Pdf, typeset
from .repetition import Repetition

if TYPE_CHECKING:
    from matplotlib.figure import Figure as MatplotlibFigure

CAPTIONS = "captions.txt"


@dataclass(frozen=True, eq=False, repr=False)
class Report(Result):
    """Sections of text, figures and tables. `Study.report` returns one."""

    composer: Composer
    repetition: Repetition
    outline: Outline
    image: Stimulus | None
    """The image that a one-page report is about."""
    unedited: Document
    """With the usual titles and captions."""

    @classmethod
    def compose(
        cls,
        composer: Composer,
        repetition: Repetition,
        outline: Outline,
        image: Stimulus | None,
        progress: Progress = SILENT,
    ) -> Report:
        closing = repetition.paragraphs(outline, image)
        document = composer.page(image, closing, progress) if image else composer.report(outline, closing, progress)
        return cls(composer, repetition, outline, image, document)

    def revised(self, outline: Outline, image: Stimulus | None = None, progress: Progress = SILENT) -> Report:
        """The same results under another outline. What has been drawn already is not drawn again."""
        return self.compose(self.composer, self.repetition, outline, image, progress)

    @cached_property
    def document(self) -> Document:
        """With your titles and captions, and with its figures and tables numbered."""
        return self.unedited.edited(self.outline)

    def part(self, key: str) -> Part:
        """One figure or table. `to_frame` lists the keys."""
        parts = {part.key: part for part in self.document.parts}
        if key not in parts:
            raise UserError(f"This report has nothing named {key!r}. It has {', '.join(parts) or 'none'}.")
        return parts[key]

    def save(self, path: Path | str, progress: Progress | bool = True) -> None:
        """Save the whole report, as .pdf, .html or .docx."""
        with reporting(progress) as progress:
            write_report(self.document, Path(path), progress)

    def save_part(self, key: str, path: Path | str, width_mm: float = WIDTHS["double"]) -> None:
        """Save a figure as .svg, .pdf or .png, or a table as .csv, .xlsx or .tex."""
        write_part(self.part(key), Path(path), width_mm)

    def part_files(self, folder: Path | str, formats: Collection[str]) -> dict[Path, Part]:
        """Where `save_parts` puts each figure and table: under its key, in those of the formats that suit it."""
        return {
            Path(folder, f"{part.key}.{kind}"): part
            for part in self.document.parts
            for kind in (FIGURE_KINDS if isinstance(part, Figure) else TABLE_KINDS)
            if kind in formats
        }

    def save_parts(
        self,
        folder: Path | str,
        formats: Collection[str] = ("svg", "csv"),
        width_mm: float = WIDTHS["double"],
        progress: Progress | bool = True,
    ) -> list[Path]:
        """Save every figure and table as a file of its own, with their captions in captions.txt. Returns the files."""
        files = self.part_files(folder, formats)
        captions = Path(folder, CAPTIONS)
        check_outputs([*files, captions])
        with reporting(progress) as progress:
            for path, part in progress.track(files.items(), "Writing figures and tables"):
                write_part(part, path, width_mm)
        write_bytes(captions, self.document.captions().encode())
        return [*files, captions]

    def pages(self, progress: Progress = SILENT) -> Pdf:
        """The PDF in memory, with the place of each section, figure and table."""
        return typeset(self.document, progress)

    def missing_characters(self) -> str:
        """A warning about the characters drawn so far that no shipped font has, or empty text."""
        return missing_characters(self.document)

    def notes(self) -> list[str]:
        """Sentences on sections that were chosen but have no results, and on characters that the fonts lack."""
        usual = self.outline.sections == tuple(self.repetition.usual_sections)
        chosen = () if self.image or usual else self.outline.sections or ()
        present = {section.key for section in self.document.sections}
        left_out = [f"“{SECTIONS[key]}” is left out: it needs {NEEDS[key]}." for key in chosen if key not in present]
        return [*left_out, *filter(None, [self.missing_characters()])]

    def summary(self) -> str:
        figures = len(self._figures)
        parts = f"{counted(figures, 'figure')} and {counted(len(self.document.parts) - figures, 'table')}"
        titles = ", ".join(section.title for section in self.document.sections if section.title)
        return f"Report “{self.document.title}”, with {parts}. {titles}".strip()

    def to_frame(self) -> pd.DataFrame:
        """A row for each figure and table: its key, its label in the report, and its caption."""
        rows = [[part.key, part.label, part.caption] for part in self.document.parts]
        return pd.DataFrame(rows, columns=["key", "label", "caption"])

    def draw(self, width_mm: float) -> MatplotlibFigure:
        """The first figure."""
        if not self._figures:
            raise UserError("This report has no figure.")
        return self._figures[0].drawing.draw(width_mm)

    @property
    def _figures(self) -> list[Figure]:
        return [part for part in self.document.parts if isinstance(part, Figure)]
