"""The clicks by which concepts are taught, and their file."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import UserError
from ..files import read_json, refuse_newer, write_json
from ..settings import data_folder

FORMAT = 1
_SIDES = {"examples": True, "counter_examples": False}


@dataclass(frozen=True)
class Click:
    image: Path
    x: float
    y: float
    example: bool
    """False for a counter-example."""


ConceptExamples = Mapping[str, Sequence[Click]]
"""By concept."""


def own_examples_file() -> Path:
    """Where the window keeps what its user teaches."""
    return data_folder() / "taught.json"


def own_examples() -> dict[str, list[Click]]:
    return read_examples(own_examples_file()) if own_examples_file().exists() else {}


def read_examples(path: Path, images: Path | None = None) -> dict[str, list[Click]]:
    """Image names are relative to `images`, or to the file's folder."""
    fields = read_json(path)
    try:
        refuse_newer(path, fields.get("format", FORMAT), FORMAT)
        return {
            concept: [
                Click((images or path.parent) / image, float(x), float(y), example)
                for side, example in _SIDES.items()
                for image, x, y in sides.get(side, ())
            ]
            for concept, sides in fields["concepts"].items()
        }
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f'{path} does not hold taught concepts. It should read {{"concepts": {{"sky": {{"examples": '
            '[["image.jpg", x, y]], "counter_examples": [...]}}}.'
        ) from error


def write_examples(taught: ConceptExamples, path: Path) -> None:
    concepts = {
        concept: {
            side: [[os.fspath(c.image.absolute()), c.x, c.y] for c in clicks if c.example == example]
            for side, example in _SIDES.items()
        }
        for concept, clicks in taught.items()
    }
    write_json(path, {"format": FORMAT, "concepts": concepts})
