"""Folders in the layouts of published data sets. Each module's `find(folder)` gives a `Layout` or None."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path

from .layout import Layout

LAYOUTS = (
    "osie",
    "mit1003",
    "salicon",
    "cat2000",
    "saliency4asd",
    "pysaliency",
    "maps",
)


def recognise(folder: Path) -> Layout | None:
    return next(filter(None, (import_module(f".{name}", __name__).find(folder) for name in LAYOUTS)), None)
