"""What a user can say about fixation files that the files themselves do not."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..files import read_json, write_json

ROLES = ("image", "subject", "trial", "x", "y", "duration", "time", "eye", "valid")
CHOICES = {
    "placement": ("auto", "center", "fit", "stretch"),
    "units": ("auto", "pixels", "fractions"),
    "origin": ("auto", "top-left", "bottom-left", "center"),
    "time_unit": ("auto", "s", "ms", "us"),
    "decimal": ("auto", "point", "comma"),
    "rows": ("auto", "fixations", "samples"),
    "eye": ("auto", "left", "right"),
}


@dataclass(frozen=True)
class ImportSettings:
    """`CHOICES` lists the values of the text fields. "auto" follows the file, and stops where that is ambiguous."""

    screen: tuple[int, int] | None = None
    """Width and height in pixels."""
    placement: str = "auto"
    """How images lay on the screen. "auto" is what the file states, or else centred at their own size."""
    rectangle: tuple[float, float, float, float] | None = None
    """Left, top, width and height of every image on the screen, in place of a placement."""
    units: str = "auto"
    origin: str = "auto"
    """With "bottom-left" and "center", y points up."""
    time_unit: str = "auto"
    decimal: str = "auto"
    rows: str = "auto"
    eye: str = "auto"
    columns: Mapping[str, str] = field(default_factory=dict)
    """A table's column for each of `ROLES` that is not found by its name. Empty text means that there is none."""
    image: str = ""
    """The image that all fixations belong to."""
    drop_first: bool = False
    joins: tuple[str, ...] = ()
    """Paths of tables of viewers or of images, whose other columns are added to the fixations."""
    screen_width_cm: float | None = None
    distance_cm: float | None = None
    dispersion_deg: float = 1.0
    """Gaze samples make a fixation while they stay in a square of this side..."""
    shortest_ms: float = 80.0
    """...for at least this long."""

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            if getattr(self, name) not in allowed:
                raise UserError(f"The {name} setting is {getattr(self, name)!r}; use one of {', '.join(allowed)}.")
        for role in self.columns:
            if role not in ROLES:
                raise UserError(f"A column cannot be the {role!r}; use one of {', '.join(ROLES)}.")
        for name, length in (("screen", 2), ("rectangle", 4)):
            box = getattr(self, name)
            if box is not None and (len(box) != length or not all(map(math.isfinite, box)) or min(box[-2:]) <= 0):
                raise UserError(f"The {name} setting is {box}; use {length} numbers, with a size above 0.")
        for name in ("screen_width_cm", "distance_cm", "dispersion_deg", "shortest_ms"):
            if getattr(self, name) is not None and not 0 < getattr(self, name) < math.inf:
                raise UserError(f"The {name} setting is {getattr(self, name)}; use a number above 0.")
        if (self.screen_width_cm is None) != (self.distance_cm is None):
            raise UserError("Pixels per degree need both the screen's width and the viewing distance.")

    def to_json(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, saved: Any) -> ImportSettings:
        try:
            if unknown := saved.keys() - {entry.name for entry in fields(cls)}:
                raise UserError(f"There is no import setting named {min(unknown)!r}.")
            values: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in saved.items()}
            settings = cls(**values)
            texts = (settings.image, *settings.columns.values(), *settings.joins)
            kinds = isinstance(settings.drop_first, bool) and isinstance(settings.joins, tuple)
            if not kinds or not all(isinstance(text, str) for text in texts):
                raise TypeError("image, columns and joins hold text, and drop_first is true or false")
        except (AttributeError, TypeError) as error:
            raise UserError(f"These are not import settings: {error}.") from error
        return settings

    def save(self, path: Path) -> None:
        write_json(path, self.to_json())

    @classmethod
    def load(cls, path: Path) -> ImportSettings:
        saved = read_json(path)
        try:
            return cls.from_json(saved)
        except UserError as error:
            raise UserError(f"{path}: {error}") from error


AUTOMATIC = ImportSettings()
