"""A figure that can be drawn at any width, and the files that it becomes."""

from __future__ import annotations

import base64
import io
import logging
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from PIL import Image

from ..files import FIGURE_KINDS, kind_of, write_bytes
from ..words import printable
from .fonts import BOLD, FALLBACKS, REGULAR, font_faces, fonts_for

MM = 1 / 25.4
"""In inches."""
POINT = 25.4 / 72
"""In mm."""
SIZE, SMALL = 8.0, 7.0
"""Of text in points, whatever the figure's width."""
INK, MUTED, FAINT = "#1d2129", "#636a78", "#dcdfe6"
PHOTO = "photo"
"""The label of an image that is stored as a JPEG under the vector drawing."""
TALLEST = 212.0
"""In mm. With a heading and a caption, that fits any page."""
_PAGE_DPI, _PRINT_DPI, _PNG_DPI = 200, 300, 600
_STYLE = {
    "font.family": [font.family for font in (REGULAR, *FALLBACKS)],
    "font.size": SIZE,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "svg.fonttype": "none",
    "svg.hashsalt": "saliency-studio",
    "pdf.fonttype": 42,
    "image.composite_image": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.titlesize": SIZE,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.fontsize": SMALL,
    "grid.color": FAINT,
    "grid.linewidth": 0.4,
    "axes.edgecolor": MUTED,
    "text.color": INK,
    "axes.labelcolor": INK,
    **{f"{axis}tick.{name}": value for axis in "xy" for name, value in (("color", MUTED), ("labelcolor", INK))},
    **{f"{axis}tick.{name}": value for axis in "xy" for name, value in (("labelsize", SMALL), ("major.width", 0.6))},
}
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
    "png": {},
}
_turn = threading.RLock()
# The font for Chinese, Japanese and Korean has no bold, which matplotlib would report at every bold title.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Photo:
    left: float
    top: float
    width: float
    height: float
    jpeg: bytes


@dataclass(frozen=True)
class Layers:
    """Sizes are in mm. Matplotlib stores photographs losslessly, which would make a report ten times as large."""

    width: float
    height: float
    vectors: bytes
    """SVG or PDF with a clear background."""
    photos: tuple[Photo, ...]


class Drawing:
    def __init__(self, draw: Callable[[float], Figure]):
        """`draw` takes the width in mm."""
        self.draw = draw
        self._layers: dict[tuple[str, float, int], Layers] = {}
        self.characters: set[str] = set()
        """Those that have been drawn so far."""

    def layers(self, kind: str, width: float, dpi: int = _PAGE_DPI) -> Layers:
        if (kind, width, dpi) not in self._layers:
            with self.drawn(width) as figure:
                photos = tuple(_lift_photos(figure, dpi))
                vectors = self._saved(figure, kind, transparent=True, dpi=dpi)
                self._layers[kind, width, dpi] = Layers(width, figure.get_figheight() / MM, vectors, photos)
        return self._layers[kind, width, dpi]

    def svg(self, width: float, dpi: int = _PAGE_DPI, *, fonts: bool = False) -> str:
        """The `svg` element. Without `fonts`, the page that holds it must embed them."""
        layers = self.layers("svg", width, dpi)
        text = layers.vectors.decode()
        opening, rest = text[text.index("<svg") :].split(">", 1)
        added = ['<rect width="100%" height="100%" fill="#fff"/>']
        if fonts:
            shares = fonts_for(self.characters)[0]
            if "font-weight: 700" in text and REGULAR in shares:
                shares[BOLD] = shares[REGULAR]
            added.append(f"<style>{font_faces(shares)}</style>")
        for photo in layers.photos:
            x, y, across, down = (f"{mm / POINT:.2f}" for mm in (photo.left, photo.top, photo.width, photo.height))
            added.append(
                f'<image x="{x}" y="{y}" width="{across}" height="{down}" preserveAspectRatio="none" '
                f'xlink:href="data:image/jpeg;base64,{base64.b64encode(photo.jpeg).decode()}"/>'
            )
        # Matplotlib numbers each figure's groups from 1, and ids must not repeat in a page.
        return "\n".join([f"{opening}>", *added, re.sub(r'<g id="[^"]*"', "<g", rest)])

    def file(self, kind: str, width: float) -> bytes:
        """A file of its own, fit for a journal."""
        if kind == "svg":
            return f'<?xml version="1.0" encoding="utf-8"?>\n{self.svg(width, _PRINT_DPI, fonts=True)}'.encode()
        if kind == "png":
            return self.png(width, _PNG_DPI)
        with self.drawn(width) as figure:
            return self._saved(figure, kind, dpi=_PRINT_DPI)

    def png(self, width: float, dpi: int) -> bytes:
        with self.drawn(width) as figure:
            return self._saved(figure, "png", dpi=dpi)

    def save(self, path: Path, width: float) -> None:
        """As SVG, PDF or PNG, by the file's ending."""
        write_bytes(path, self.file(kind_of(path, FIGURE_KINDS, "A figure"), width))

    @contextmanager
    def drawn(self, width: float) -> Iterator[Figure]:
        """Matplotlib's settings are global, so figures take turns, and a user's own settings are kept out."""
        with _turn, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
            # `characters` lets the caller say so once, in the user's terms.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            _register_fonts()
            yield self.draw(width)

    def _saved(self, figure: Figure, kind: str, **options: Any) -> bytes:
        file = io.BytesIO()
        figure.savefig(file, format=kind, metadata=_UNDATED[kind], **options)
        self.characters.update(*(text.get_text() for text in figure.findobj(Text)))
        return file.getvalue()


class _NotebookFigure(Figure):
    """A notebook shows it without pyplot, which would keep every figure alive and may load Qt."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png")
        return file.getvalue()


def sheet(width: float, height: float) -> Figure:
    """An empty figure of this size in mm."""
    return _NotebookFigure((width * MM, height * MM), dpi=72)


def text_width(text: str, size: float = SMALL) -> float:
    """In mm, for use while drawing. Kerning is ignored, which errs on the wide side."""
    return sum(map(_advance, text)) * size * POINT


def elided(text: str, width: float, size: float = SMALL) -> str:
    """One line that loses its middle if it is too wide."""
    shown = text = printable(text).replace("\n", " ")
    kept = min(len(text), 400)
    while kept > 1 and text_width(shown, size) > width:
        kept -= 1
        shown = f"{text[: kept - kept // 2]}…{text[len(text) - kept // 2 :]}"
    return shown


def wrapped(text: str, width: float, size: float = SMALL, most: int = 3) -> list[str]:
    """Lines that break at spaces where they can."""
    rest, lines = printable(text).replace("\n", " "), list[str]()
    while len(lines) < most - 1 and text_width(rest, size) > width:
        end = next(end for end in range(1, len(rest) + 1) if text_width(rest[: end + 1], size) > width)
        end = space if (space := rest.rfind(" ", 0, end + 1)) > 0 else end
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*lines, elided(rest, width, size)]


@cache
def _advance(character: str) -> float:
    """In ems. Between two bars, a space or a narrow sign has its full width."""
    font = FontProperties(size=100)
    between, bars = (text_to_path.get_text_width_height_descent(s, font, False)[0] for s in (f"|{character}|", "||"))
    return (between - bars) / 100


@cache
def _register_fonts() -> None:
    for font in (REGULAR, BOLD, *FALLBACKS):
        fontManager.addfont(font.path)


def _lift_photos(figure: Figure, dpi: int) -> Iterator[Photo]:
    """Hide the figure's photographs, and yield them."""
    for image in [image for axes in figure.axes for image in axes.images if image.get_label() == PHOTO]:
        image.set_visible(False)
        box, scale = image.get_window_extent(), 1 / figure.dpi / MM
        width, height = abs(box.width) * scale, abs(box.height) * scale
        picture, file = Image.fromarray(image.get_array().data), io.BytesIO()  # type: ignore[arg-type, union-attr]
        picture.thumbnail((1 + int(width * MM * dpi), 1 + int(height * MM * dpi)))
        picture.save(file, "JPEG", quality=90, subsampling=0)
        yield Photo(box.xmin * scale, (figure.bbox.height - box.ymax) * scale, width, height, file.getvalue())
