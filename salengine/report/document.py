"""What a report is made of, whatever file it becomes. All text in it is plain text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ..figures.numbers import NONE, number, p_value, share, span
from ..words import printable
from .outline import TITLE, Outline

if TYPE_CHECKING:
    from ..figures.drawing import Drawing

TEXT, NUMBER, INTERVAL, SHARE, P = "text", "number", "interval", "share", "p"
_SYMBOL = re.compile(r"(?<![^\s(])(M|SD|N|n|t|p|d|dz|r|b)(?=\(\d| [=<>] )")


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: str = "plain"
    """Or "heading", "note" for small print, "caution" for what a reader must not miss, or "command"."""

    def runs(self) -> list[tuple[str, bool]]:
        """The text in pieces, each with whether it is a statistical symbol, which APA style sets in italics."""
        pieces = _SYMBOL.split(self.text) if self.style == "plain" else [self.text]
        return [(piece, place % 2 == 1) for place, piece in enumerate(pieces) if piece]


@dataclass(frozen=True)
class Column:
    title: str
    kind: str = NUMBER
    decimals: int = 3

    def shown(self, value: Any) -> str:
        if self.kind == TEXT:
            return NONE if value is None else value
        if self.kind == P:
            return p_value(value)
        formats: dict[str, Callable[[Any, int], str]] = {NUMBER: number, INTERVAL: span, SHARE: share}
        return formats[self.kind](value, self.decimals)


@dataclass(frozen=True, eq=False)
class Table:
    key: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    most: int | None = None
    """How many rows a report prints. An exported table has them all."""
    label: str = ""

    def shown(self, *, whole: bool = False) -> list[list[str]]:
        rows = self.rows if whole else self.rows[: self.most]
        return [[column.shown(value) for column, value in zip(self.columns, row, strict=True)] for row in rows]

    @property
    def omission(self) -> str:
        cut = len(self.rows) > (self.most or len(self.rows))
        return f"The first {self.most} of {len(self.rows):,} rows; the exported table has them all." if cut else ""

    def without_empty_columns(self) -> Table:
        kept = [place for place in range(len(self.columns)) if any(row[place] is not None for row in self.rows)]
        return replace(
            self, columns=[self.columns[p] for p in kept], rows=[[row[p] for p in kept] for row in self.rows]
        )


@dataclass(frozen=True, eq=False)
class Figure:
    key: str
    caption: str
    drawing: Drawing
    label: str = ""


Part = Figure | Table
Block = Paragraph | Part


@dataclass(frozen=True, eq=False)
class Section:
    key: str
    title: str
    """Empty for the one section of a single page."""
    blocks: Sequence[Block] = ()

    @property
    def parts(self) -> list[Part]:
        return [block for block in self.blocks if not isinstance(block, Paragraph)]

    @property
    def prose(self) -> str:
        return "\n\n".join(block.text for block in self.blocks if isinstance(block, Paragraph))


@dataclass(frozen=True, eq=False)
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section]
    paper: str = "a4"
    title_key: str = field(default=TITLE, repr=False)
    logo: bytes | None = None
    """A PNG file's content, to stand above the title."""

    @property
    def parts(self) -> list[Part]:
        return [part for section in self.sections for part in section.parts]

    def edited(self, outline: Outline) -> Document:
        """With the user's titles and captions, and with figures and tables numbered."""
        counts: Counter[str] = Counter()

        def edit(block: Block) -> Block:
            if isinstance(block, Paragraph):
                return block
            counts[kind := type(block).__name__] += 1
            return replace(block, caption=outline.text(block.key, block.caption), label=f"{kind} {counts[kind]}")

        sections = [Section(s.key, outline.text(s.key, s.title), list(map(edit, s.blocks))) for s in self.sections]
        return replace(self, title=outline.text(self.title_key, self.title), sections=sections, paper=outline.paper)

    def captions(self) -> str:
        """The numbered captions, figures first, as journals ask for them on a page of their own."""
        parts = sorted(self.parts, key=lambda part: isinstance(part, Table))
        return "".join(f"{part.label} ({part.key}). {printable(part.caption)}\n\n" for part in parts)

    def texts(self) -> Iterator[str]:
        """All that stands outside the drawings."""
        yield from (self.title, self.subtitle)
        for section in self.sections:
            yield section.title
            for block in section.blocks:
                yield block.text if isinstance(block, Paragraph) else f"{block.label}. {block.caption}"
                if isinstance(block, Table):
                    yield from (block.omission, *(column.title for column in block.columns))
                    yield from map("".join, block.shown())
