"""The pages of PDF files, as images."""

from __future__ import annotations

import io
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import UserError
from ..files import sha256, write_bytes
from ..settings import data_folder

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument

MOST_PAGES = 50
CREATOR = "Saliency Studio"
"""What our own reports say of themselves."""
_SHORTER_SIDE, _LONGEST_SIDE = 1400, 30_000
"""In pixels."""
_turn = threading.Lock()


@contextmanager
def opened_pdf(pdf: bytes | Path) -> Iterator[PdfDocument]:
    """PDFium allows one thread at a time, even on different documents."""
    import pypdfium2

    with _turn, closing(pypdfium2.PdfDocument(pdf)) as document:
        yield document


def page_images(path: Path) -> list[Path]:
    """A PNG file for each page. They lie among the user's data, since a saved study will point to them."""
    with _reading(path) as document:
        if len(document) > MOST_PAGES:
            raise UserError(
                f"{path} has {len(document):,} pages, and the limit is {MOST_PAGES}. Save the pages that you need as "
                "a PDF of their own."
            )
        folder = data_folder() / "PDF pages" / sha256(path)[:16] / path.stem.lstrip(".")
        stems = [path.stem] if len(document) == 1 else [f"{path.stem} page {n + 1:02}" for n in range(len(document))]
        files = [folder / f"{stem}.png" for stem in stems]
        for number, file in enumerate(files):
            if not file.exists():
                write_bytes(file, _rendered(document, number))
    return files


def is_own_output(path: Path) -> bool:
    """Whether it is a report or a figure that we saved."""
    with _reading(path) as document:
        return document.get_metadata_value("Creator").startswith((CREATOR, "Matplotlib"))


@contextmanager
def _reading(path: Path) -> Iterator[PdfDocument]:
    from pypdfium2 import PdfiumError

    try:
        with opened_pdf(path) as document:
            yield document
    except (PdfiumError, FileNotFoundError) as error:
        raise UserError(f"Cannot read the PDF {path}. It is missing, damaged or protected by a password.") from error


def _rendered(document: PdfDocument, number: int) -> bytes:
    with closing(document[number]) as page:
        shorter, longer = sorted(page.get_size())
        with closing(page.render(min(_SHORTER_SIDE / shorter, _LONGEST_SIDE / longer))) as bitmap:
            file = io.BytesIO()
            bitmap.to_pil().save(file, "PNG", compress_level=1)
            return file.getvalue()
