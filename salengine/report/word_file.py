"""A report as a Word file, to be edited into a manuscript. Text and tables stay text; figures are pictures."""

from __future__ import annotations

import io

import docx
from docx.document import Document as WordDocument
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph as WordParagraph

from ..progress import SILENT, Progress
from ..words import printable
from .document import TEXT, Document, Figure, Paragraph, Part, Table
from .outline import PAPERS

_MARGIN_MM = 20.0
_PICTURE_DPI = 300
_LONGEST_CELL = 26
"""In characters. Longer text wraps."""
_LOGO_WIDTH, _LOGO_HEIGHT = Mm(60), Mm(14)
_SMALL = Pt(8.5)
_FONT, _COMMAND_FONT = "Arial", "Courier New"


def word_file(document: Document, progress: Progress = SILENT) -> bytes:
    word = _empty_file(document)
    width_mm = PAPERS[document.paper][0] - 2 * _MARGIN_MM
    if document.logo:
        logo = word.add_picture(io.BytesIO(document.logo), height=_LOGO_HEIGHT)
        if logo.width > _LOGO_WIDTH:
            logo.width, logo.height = _LOGO_WIDTH, round(logo.height * _LOGO_WIDTH / logo.width)
    word.add_heading(printable(document.title), 0)
    _add_paragraph(word, Paragraph(document.subtitle, "note"))
    for section in progress.track(document.sections, "Writing the Word file"):
        if section.title:
            word.add_heading(printable(section.title), 1)
        for block in section.blocks:
            if isinstance(block, Paragraph):
                _add_paragraph(word, block)
            elif isinstance(block, Figure):
                word.add_picture(io.BytesIO(block.drawing.png(width_mm, _PICTURE_DPI)), width=Mm(width_mm))
                word.paragraphs[-1].paragraph_format.keep_with_next = True
                _add_caption(word, block)
            else:
                _add_table(word, block, width_mm)
    file = io.BytesIO()
    word.save(file)
    return file.getvalue()


def _empty_file(document: Document) -> WordDocument:
    word = docx.Document()
    # The template names its own author, and says that a library made the file.
    word.core_properties.author = word.core_properties.comments = ""
    word.core_properties.title = printable(document.title)[:255]
    page = word.sections[0]
    page.page_width, page.page_height = map(Mm, PAPERS[document.paper])
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(_MARGIN_MM)
    word.styles["Normal"].font.name, word.styles["Normal"].font.size = _FONT, Pt(10)
    for name in ("Title", "Heading 1", "Heading 2", "Caption"):
        word.styles[name].font.color.rgb = RGBColor(0, 0, 0)
    word.styles["Caption"].font.bold = False
    return word


def _add_paragraph(word: WordDocument, paragraph: Paragraph) -> None:
    if paragraph.style == "heading":
        word.add_heading(printable(paragraph.text), 2)
        return
    added = word.add_paragraph()
    for text, italic in paragraph.runs():
        run = added.add_run(printable(text))
        run.italic, run.bold = italic, paragraph.style == "caution"
        if paragraph.style in ("note", "command"):
            run.font.size = _SMALL
        if paragraph.style == "command":
            run.font.name = _COMMAND_FONT


def _add_caption(word: WordDocument, part: Part) -> WordParagraph:
    caption = word.add_paragraph(style="Caption")
    if part.label:
        caption.add_run(f"{part.label}. ").bold = True
    caption.add_run(printable(part.caption))
    return caption


def _add_table(word: WordDocument, table: Table, width_mm: float) -> None:
    """With lines above and below the heading and below the last row, and no others, as APA style has it."""
    _add_caption(word, table).paragraph_format.keep_with_next = True
    rows = [[column.title for column in table.columns], *table.shown()]
    added = word.add_table(0, len(table.columns))
    # Equal columns would break an interval over two lines.
    lengths = [min(max(map(len, texts)), _LONGEST_CELL) + 3 for texts in zip(*rows, strict=True)]
    for word_column, length in zip(added.columns, lengths, strict=True):
        word_column.width = Mm(width_mm * length / sum(lengths))
    for number, texts in enumerate(rows):
        row = added.add_row()
        for cell, column, text in zip(row.cells, table.columns, texts, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.paragraph_format.space_after = Pt(2)
            paragraph.alignment = WD_ALIGN_PARAGRAPH.LEFT if column.kind == TEXT else WD_ALIGN_PARAGRAPH.RIGHT
            run = paragraph.add_run(printable(text))
            run.bold, run.font.size = number == 0, _SMALL
            if number in (0, len(rows) - 1):
                _rule(cell, ("top", "bottom") if number == 0 else ("bottom",))
    _add_paragraph(word, Paragraph(table.omission, "note"))


def _rule(cell: _Cell, sides: tuple[str, ...]) -> None:
    """python-docx has no call for a cell's borders."""
    lines = "".join(f'<w:{side} w:val="single" w:sz="6" w:color="000000"/>' for side in sides)
    cell._tc.get_or_add_tcPr().append(parse_xml(f"<w:tcBorders {nsdecls('w')}>{lines}</w:tcBorders>"))
