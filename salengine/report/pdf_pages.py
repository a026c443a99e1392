"""A report as a PDF. fpdf2 sets the text, and PDFium places matplotlib's drawings as they are, with their text."""

from __future__ import annotations

import io
import logging
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pypdfium2 as pdfium
from fpdf import FPDF, FontFace
from numpy.typing import NDArray
from PIL import Image

from ..data.pdf_files import CREATOR, opened_pdf
from ..figures.drawing import FAINT, INK, MUTED, POINT, Layers
from ..figures.fonts import BOLD, MONO, REGULAR, fonts_for
from ..progress import SILENT, Progress
from ..words import printable
from .document import TEXT, Block, Document, Figure, Paragraph, Section, Table
from .outline import PAPERS

_MARGIN = 18.0
_LOGO_WIDTH, _LOGO_HEIGHT = 60.0, 14.0
_LEADING = 1.38 * POINT
_CAPTION, _CELL = 8.5, 8.0
_SQUEEZE = 0.92
"""A figure shrinks by this much at most, where that saves a half-empty page."""
_STYLES = {
    "title": (BOLD, 19, INK, None),
    "section": (BOLD, 13.5, INK, None),
    "heading": (BOLD, 9.5, INK, None),
    "plain": (REGULAR, 9.5, INK, None),
    "note": (REGULAR, 8, MUTED, None),
    "caution": (REGULAR, 9.5, INK, "#fdf0e1"),
    "command": (MONO, 7.5, INK, "#f1f2f6"),
    "label": (BOLD, _CAPTION, INK, None),
    "caption": (REGULAR, _CAPTION, INK, None),
}
"""Font, size, colour and background."""
# Missing glyphs are reported once by the caller, in the user's terms.
logging.getLogger("fpdf").setLevel(logging.ERROR)
logging.getLogger("fontTools.subset").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Pdf:
    content: bytes
    pages: int
    places: Mapping[str, tuple[int, float]]
    """The page of each section, figure and table, from 0, and the share of the page that lies above it."""


def typeset(document: Document, progress: Progress = SILENT) -> Pdf:
    pages = _Pages(document)
    for section in progress.track(document.sections, "Laying out pages"):
        pages.add_section(section, progress)
    file = io.BytesIO()
    with opened_pdf(bytes(pages.output())) as whole:
        for number, top, scale, layers in pages.drawings:
            with closing(pdfium.PdfDocument(layers.vectors)) as source, closing(whole[number]) as page:
                drawing = source.page_as_xobject(0, whole).as_pageobject()
                bottom = pages.h - top - scale * layers.height
                drawing.transform(pdfium.PdfMatrix(scale, 0, 0, scale, _MARGIN / POINT, bottom / POINT))
                page.insert_obj(drawing)
                page.gen_content()
        whole.save(file)
    return Pdf(file.getvalue(), pages.pages_count, pages.places)


def page_picture(pdf: bytes, number: int, width: int) -> NDArray[np.uint8]:
    """(rows, `width`, 3) of the page with this number, from 0."""
    with (
        opened_pdf(pdf) as document,
        closing(document[number]) as page,
        closing(page.render(width / page.get_width(), rev_byteorder=True)) as bitmap,
    ):
        return np.array(bitmap.to_numpy()[..., :3])


class _Pages(FPDF):
    def __init__(self, document: Document):
        super().__init__(format=PAPERS[document.paper])
        self.drawings: list[tuple[int, float, float, Layers]] = []
        """Each with its page, top and scale."""
        self.places: dict[str, tuple[int, float]] = {}
        fallbacks = [font for font in fonts_for(document.texts())[0] if font != REGULAR]
        for font in (REGULAR, BOLD, MONO, *fallbacks):
            self.add_font(font.family, "B" * font.bold, font.path)
        self.set_fallback_fonts([font.family for font in (*fallbacks, REGULAR)], exact_match=False)
        # Otherwise "{nb}" in a name would become the number of pages.
        self.alias_nb_pages(None)  # type: ignore[arg-type]
        self.set_title(printable(document.title))
        self.set_creator(CREATOR)
        self.set_margin(_MARGIN)
        self.c_margin = 0
        self.add_page()
        if document.logo:
            with Image.open(io.BytesIO(document.logo)) as logo:
                width = min(_LOGO_WIDTH, _LOGO_HEIGHT * logo.width / logo.height)
            self.image(io.BytesIO(document.logo), _MARGIN, w=width)
            self.ln(4)
        self._paragraph(document.title, "title")
        if document.subtitle:
            self._paragraph(document.subtitle, "note")

    def footer(self) -> None:
        self._use("note")
        self.set_y(-12)
        self.cell(0, text=str(self.page), align="C")

    def add_section(self, section: Section, progress: Progress) -> None:
        title, blocks = section.title, section.blocks
        if title:
            lead = next((place for place, block in enumerate(blocks) if not isinstance(block, Paragraph)), 0)
            # A heading and a short introduction stay with the first figure.
            self._make_room(8 + self._height(title, "section") + sum(map(self._need, blocks[: min(lead, 3) + 1])))
            self.ln(4 * (self.y > _MARGIN))
            self.places[section.key] = self.page - 1, (self.y - 4) / self.h
            self.start_section(printable(title))
            self._paragraph(title, "section")
            self.set_draw_color(FAINT)
            self.line(_MARGIN, self.y - 1, _MARGIN + self.epw, self.y - 1)
            self.ln(1.5)
        for block in blocks:
            progress.check()
            self._make_room(self._need(block))
            if isinstance(block, Paragraph):
                self._paragraph(block.text, block.style)
                continue
            self.places[block.key] = self.page - 1, (self.y - 4) / self.h
            if isinstance(block, Figure):
                self._figure(block)
            else:
                self._table(block)

    def _need(self, block: Block) -> float:
        """The height that must not be split."""
        if isinstance(block, Paragraph):
            return 18 if block.style == "heading" else 9
        caption = self._caption_height(block)
        if isinstance(block, Figure):
            return _SQUEEZE * block.drawing.layers("pdf", self.epw).height + caption
        rows = len(block.rows[: block.most])
        return caption + 4.7 * (2 + (rows if rows <= 16 else 6))

    def _caption_height(self, part: Figure | Table) -> float:
        return self._height(f"{part.label}.  {part.caption}", "caption") + 2.5

    def _make_room(self, height: float) -> None:
        if self.y > _MARGIN and self.will_page_break(height) and (height <= self.eph or self.y > self.h / 4):
            self.add_page()

    def _use(self, style: str) -> float:
        """Returns the height of a line."""
        font, size, colour, _ = _STYLES[style]
        self.set_font(font.family, "B" * font.bold, size)
        self.set_text_color(colour)
        return size * _LEADING

    def _height(self, text: str, style: str) -> float:
        line = self._use(style)
        return line * (text.count("\n") + 1 + int(1.06 * self.get_string_width(printable(text)) / self.epw))

    def _paragraph(self, text: str, style: str) -> None:
        line, background = self._use(style), _STYLES[style][3]
        self.set_fill_color(background or "#ffffff")
        self.ln(1.5 * (style == "heading" or bool(background)))
        padding = 2 * bool(background)
        self.multi_cell(0, line, printable(text), align="L", fill=bool(background), padding=padding, new_x="LMARGIN")
        self.ln(0.4 if style == "heading" else 1.8)

    def _caption(self, part: Figure | Table) -> None:
        if part.label:
            self.write(self._use("label"), f"{part.label}. ")
        self.write(line := self._use("caption"), printable(part.caption))
        self.ln(line)

    def _figure(self, figure: Figure) -> None:
        layers = figure.drawing.layers("pdf", self.epw)
        self.ln(1)
        room = self.page_break_trigger - self.y
        # A very long caption runs on to the next page, and does not crush its figure.
        scale = min(1.0, max(room - self._caption_height(figure) + 1, 0.7 * room) / layers.height)
        for photo in layers.photos:
            left, top, width, height = (scale * mm for mm in (photo.left, photo.top, photo.width, photo.height))
            self.image(io.BytesIO(photo.jpeg), _MARGIN + left, self.y + top, width, height)
        self.drawings.append((self.page - 1, self.y, scale, layers))
        self.ln(scale * layers.height + 0.5)
        self._caption(figure)
        self.ln(4)

    def _table(self, table: Table) -> None:
        self._caption(table)
        self.ln(1)
        cells = [[column.title for column in table.columns], *table.shown()]
        cells = [list(map(printable, row)) for row in cells]
        widths, size = self._column_widths(table, cells)
        self.set_font(REGULAR.family, "", size)
        self.set_draw_color(INK)
        self.set_fill_color("#ffffff")
        with self.table(
            cells,
            col_widths=widths,
            text_align=["LEFT" if column.kind == TEXT else "RIGHT" for column in table.columns],
            borders_layout="SINGLE_TOP_LINE",
            headings_style=FontFace(emphasis="BOLD"),
            cell_fill_color="#f3f4f7",
            cell_fill_mode="ROWS",
            line_height=size * 1.25 * POINT,
            padding=(0.55, 1),
        ):
            pass
        self.line(_MARGIN, self.y, _MARGIN + self.epw, self.y)
        self.ln(1)
        if table.omission:
            self._paragraph(table.omission, "note")
        self.ln(3.5)

    def _column_widths(self, table: Table, cells: list[list[str]]) -> tuple[list[float], float]:
        """Numbers never wrap. Names and headings do if they must, and only then does the type shrink."""
        self.set_font(BOLD.family, "B", _CELL)
        least, wanted = [], []
        for column, (title, *values) in zip(table.columns, zip(*cells, strict=True), strict=True):
            body = max(map(self.get_string_width, sorted(values, key=len)[-8:]), default=0)
            word = min(max(map(self.get_string_width, title.split()), default=0), 20)
            least.append(max(word, min(body, 30) if column.kind == TEXT else body) + 2.2)
            wanted.append(max(body, min(self.get_string_width(title), 34), word) + 2.2)
        spare, lacking = self.epw - sum(least), sum(wanted) - sum(least)
        if spare <= 0:
            return least, _CELL * 0.97 * self.epw / sum(least)
        given = min(1.0, spare / lacking) if lacking else 0
        return [low + given * (high - low) for low, high in zip(least, wanted, strict=True)], _CELL
