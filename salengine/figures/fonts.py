"""The fonts of every report. They are shipped, so that a page looks the same on any machine."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fontTools import subset
from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font

from ..settings import resource


@dataclass(frozen=True)
class Font:
    family: str
    path: Path
    bold: bool = False

    def characters(self) -> frozenset[str]:
        return _characters(self.path)


_SHIPPED, _DEJAVU = resource("report") / "fonts", Path(get_data_path(), "fonts", "ttf")
REGULAR = Font("Liberation Sans", _SHIPPED / "LiberationSans-Regular.ttf")
BOLD = Font(REGULAR.family, _SHIPPED / "LiberationSans-Bold.ttf", bold=True)
MONO = Font("DejaVu Sans Mono", _DEJAVU / "DejaVuSansMono.ttf")
FALLBACKS = (
    Font("DejaVu Sans", _DEJAVU / "DejaVuSans.ttf"),
    Font("WenQuanYi Micro Hei", _SHIPPED / "WenQuanYiMicroHei.ttf"),
)
"""For symbols and further alphabets, and for Chinese, Japanese and Korean."""


def fonts_for(texts: Iterable[str]) -> tuple[dict[Font, set[str]], set[str]]:
    """The characters that each font draws, and those that none has."""
    left, shares = set().union(*texts) - {"\n"}, {}
    for font in (REGULAR, *FALLBACKS):
        if left and (found := left & font.characters()):
            shares[font] = found
            left = left - found
    return shares, left


def font_faces(shares: dict[Font, set[str]]) -> str:
    """CSS that embeds each font, cut down to its characters."""
    return "\n".join(
        f'@font-face {{ font-family: "{font.family}"; font-weight: {700 if font.bold else 400}; '
        f'src: url("data:font/woff;base64,{_woff(font.path, characters)}"); }}'
        for font, characters in shares.items()
    )


def _woff(path: Path, characters: set[str]) -> str:
    options = subset.Options(flavor="woff", hinting=False, layout_features=["kern"])
    options.drop_tables += ["FFTM", "BDF"]
    cutter, file = subset.Subsetter(options), io.BytesIO()
    cutter.populate(text="".join(characters))
    with subset.load_font(path, options, dontLoadGlyphNames=True) as font:
        cutter.subset(font)
        subset.save_font(font, file, options)
    return base64.b64encode(file.getvalue()).decode()


@cache
def _characters(path: Path) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(str(path)).get_charmap()))
