"""A report as one HTML file that needs no other, and runs no script."""

from __future__ import annotations

import base64

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from ..figures.fonts import BOLD, FALLBACKS, REGULAR, font_faces, fonts_for
from ..progress import SILENT, Progress
from ..settings import resource
from ..words import printable
from .document import TEXT, Document, Figure, Paragraph

_WIDTH = 174.0


def web_page(document: Document, progress: Progress = SILENT) -> bytes:
    figures = [part for part in document.parts if isinstance(part, Figure)]
    drawings = {figure.key: Markup(figure.drawing.svg(_WIDTH)) for figure in progress.track(figures, "Drawing figures")}
    shares, _ = fonts_for([*document.texts(), *("".join(figure.drawing.characters) for figure in figures)])
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.tests |= {"paragraph": lambda block: isinstance(block, Paragraph), "figure": figures.__contains__}
    template = environment.from_string((resource("report") / "page.html").read_text("utf-8"))
    return template.render(
        document=document,
        drawings=drawings,
        logo=document.logo and base64.b64encode(document.logo).decode(),
        faces=Markup(font_faces(shares | {BOLD: shares[REGULAR]})),
        families=Markup(", ".join(f'"{font.family}"' for font in (REGULAR, *FALLBACKS))),
        TEXT=TEXT,
    ).encode()
