"""What the readers of region files share."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import ijson
from PIL import Image

from ...errors import UserError
from ...progress import SILENT, Progress
from .region import Region, Shape


@dataclass(frozen=True)
class Entry:
    """Regions of one image, as a file gives them. An image may have several entries."""

    names: tuple[str, ...]
    """What the image may be called, likeliest first."""
    shape: Shape | None
    """The size at which the regions were drawn, if the file says."""
    regions: Iterable[Region | None]
    """None stands for an annotation with no area."""


def stated_shape(height: Any, width: Any) -> Shape | None:
    """Tools that do not know the size leave it out, empty or 0."""
    height, width = (round(float(str(side or 0).strip() or 0)) for side in (height, width))
    return (height, width) if height > 0 and width > 0 else None


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turns whatever a damaged or foreign file causes into a message that names it."""
    try:
        yield
    except KeyError as error:
        raise UserError(f"{path} is not valid {kind}: an entry has no {error}.") from error
    except (OSError, Image.DecompressionBombError) as error:
        raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    except UnicodeError as error:
        raise UserError(f"{path} is not in UTF-8, as {kind} must be. Save it as UTF-8.") from error
    except (ijson.JSONError, ParseError, ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise UserError(f"{path} is not valid {kind}: {reason}.") from error


@contextmanager
def json_stream(path: Path, progress: Progress = SILENT) -> Iterator[_Utf8]:
    with path.open("rb") as file:
        yield _Utf8(file, path, progress)


def json_items(path: Path, prefix: str, progress: Progress) -> Iterator[Any]:
    """The values at an ijson prefix, one at a time."""
    with json_stream(path, progress) as stream:
        yield from ijson.items(stream, prefix, use_float=True)


class _Utf8:
    """A JSON file as the plain UTF-8 that ijson wants. Windows tools add a byte-order mark, or write UTF-16."""

    def __init__(self, file: io.BufferedReader, path: Path, progress: Progress):
        self._text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)))
        self._stage = f"Reading {path.name} (MB)"
        self._total = path.stat().st_size >> 20
        self._progress = progress

    def read(self, size: int) -> bytes:
        self._progress.update(self._stage, self._text.buffer.tell() >> 20, self._total)
        return self._text.read(size).encode()
