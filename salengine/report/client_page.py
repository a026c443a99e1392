"""A comparison of designs for a reader who knows nothing of eye tracking."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PIL import Image

from ..data.images import load_image
from ..figures.drawing import Drawing
from ..figures.grids import Strip, grid
from ..study.designs.result import DesignComparison, Variant
from ..study.designs.verdicts import TRUST, range_in_ten
from .document import TEXT, Column, Document, Figure, Paragraph, Section, Table

TITLE = "What people will notice"
_LOGO_SIDE = 800
_TALLEST_MM = 106.0
"""Two variants fit on a page."""


def client_page(
    compared: DesignComparison, title: str = TITLE, summary: str | None = None, logo: Path | None = None
) -> Document:
    """Without a `summary` of the user's own, it opens with the verdicts."""
    text = compared.conclusion() if summary is None else summary
    paragraphs = [Paragraph(line.strip()) for line in text.splitlines() if line.strip()]
    sections = [Section("summary", "Summary", [*paragraphs, _table(compared), Paragraph(TRUST, "caution")])]
    for variant in compared.variants:
        sections.append(Section(f"variant-{variant.letter}", variant.heading, list(_pictures(compared, variant))))
    return Document(title or TITLE, "", sections, logo=_png(logo) if logo else None)


def _table(compared: DesignComparison) -> Table:
    """Variants are the rows, since their titles are long and may be many."""
    columns = [Column("Design", TEXT), Column("Element", TEXT), Column("Seen by", TEXT)]
    columns += [Column("Likely range", TEXT), Column("First look after", TEXT)]
    rows = []
    for name in compared.names:
        for variant in compared.variants:
            seen = variant.seen.get(name)
            likely = range_in_ten(seen) if seen else None
            first = f"{seen.first_ms / 1000:.1f} s" if seen and seen.first_ms else None
            rows.append([variant.heading, name, variant.cell(name), likely, first])
    caption = f"How many people will look at each element within {compared.within_ms / 1000:g} seconds."
    return Table("seen", caption, columns, rows)


def _pictures(compared: DesignComparison, variant: Variant) -> Iterator[Figure]:
    for shown in variant.screens:
        tiles = [compared.tile(variant, shown)]
        if shown.image.height > shown.image.width:
            # An upright design leaves room to show it plain as well.
            tiles.insert(0, compared.tile(variant, shown, heat=False))
        draw = partial(grid, [Strip("", tiles)], [compared.scale], across=len(tiles), tallest=_TALLEST_MM)
        yield Figure(f"variant-{variant.letter}-screen-{shown.screen.number}", "", Drawing(draw))


def _png(path: Path) -> bytes:
    """Encoding it anew also drops whatever else the file held."""
    file = io.BytesIO()
    Image.fromarray(load_image(path, _LOGO_SIDE)).save(file, "PNG")
    return file.getvalue()
