"""Writing a report, a figure or a table to a file, whose ending picks the format."""

from __future__ import annotations

from pathlib import Path

from ..figures.fonts import fonts_for
from ..files import kind_of, write_bytes
from ..progress import SILENT, Progress
from ..words import printable
from .document import Document, Figure, Part
from .outline import REPORT_KINDS, TABLE_KINDS, WIDTHS
from .pdf_pages import typeset
from .table_files import table_file
from .web_page import web_page
from .word_file import word_file


def write_report(document: Document, path: Path, progress: Progress = SILENT) -> None:
    kind = kind_of(path, REPORT_KINDS, "A report")
    if kind == "pdf":
        write_bytes(path, typeset(document, progress).content)
    else:
        write_bytes(path, word_file(document, progress) if kind == "docx" else web_page(document, progress))


def write_part(part: Part, path: Path, width: float = WIDTHS["double"]) -> None:
    """`width` is a figure's, in mm."""
    if isinstance(part, Figure):
        part.drawing.save(path, width)
    else:
        write_bytes(path, table_file(part, kind_of(path, TABLE_KINDS, f"The table {part.key}")))


def missing_characters(document: Document) -> str:
    """A warning about the characters that no shipped font has, if any were met."""
    drawn = ("".join(part.drawing.characters) for part in document.parts if isinstance(part, Figure))
    if not (missing := fonts_for(map(printable, (*document.texts(), *drawn)))[1]):
        return ""
    return f"The report's fonts lack {' '.join(sorted(missing)[:12])}. HTML and SVG keep them; PDF and PNG do not."
