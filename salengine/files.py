"""Our own files. They are written so that a crash or a full disk never leaves half of one."""

from __future__ import annotations

import hashlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .errors import CannotWrite, UserError

FIGURE_KINDS = ("svg", "pdf", "png")


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` once the block has written it.

    A `durable` file is flushed to the disk first, so that it also survives a power cut.
    """
    temporary = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        if durable:
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
        temporary.replace(path)
    except OSError as error:
        # An error about another file, which the block was reading, is its own.
        if isinstance(error, UserError) or not temporary.is_relative_to(str(error.filename or temporary)):
            raise
        raise CannotWrite(path, error) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n", "utf-8")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}.") from error


def kind_of(path: Path, kinds: Sequence[str], what: str) -> str:
    """The file's ending without its dot, which must be one of `kinds`."""
    kind = path.suffix[1:].lower()
    if (kind := {"htm": "html"}.get(kind, kind)) not in kinds:
        raise UserError(f"{what} cannot be saved as {path.name}. Use the ending {' or '.join('.' + k for k in kinds)}.")
    return kind


def refuse_newer(what: object, version: int, newest: int) -> None:
    """Every saved format has a version, which is checked before anything else is read."""
    if version > newest:
        raise UserError(
            f"{what} has format {version}, from a later version of Saliency Studio; this one reads up to {newest}. "
            "Please update."
        )


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def protect(paths: Iterable[Path], sources: Iterable[Path]) -> None:
    """A result must never take the place of the data that it came from."""
    present = {path.resolve(): path for path in paths if path.exists()}
    for source in sources if present else ():
        if source.resolve() in present:
            raise UserError(f"{present[source.resolve()]} is part of the data. Choose another name.")
