"""Opening HDF5 files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py

from ...errors import UserError


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    """Whatever is missing or malformed inside the block becomes an error that names the file."""
    try:
        with h5py.File(path, "r") as file:
            yield file
    except (OSError, KeyError, IndexError, RuntimeError, TypeError, ValueError) as error:
        raise UserError(f"Cannot read {path} as an HDF5 file of gaze or stimuli: {error}") from error


def as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return f"{value:.12g}" if isinstance(value, float) else str(value)
