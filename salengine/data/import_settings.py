"""What a user can say about fixation files that the files themselves do not."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..files import read_json, write_json
from ..settings import data_folder
from ..words import some

ROLES = ("image", "subject", "trial", "x", "y", "duration", "time", "eye", "valid")
CHOICES = {
    "placement": ("auto", "center", "fit", "stretch"),
    "measured_on": ("auto", "image", "screen"),
    "units": ("auto", "pixels", "fractions", "percent", "degrees", "height", "norm"),
    "origin": ("auto", "top-left", "bottom-left", "center", "center-down"),
    "time_unit": ("auto", "s", "ms", "us"),
    "decimal": ("auto", "point", "comma"),
    "rows": ("auto", "fixations", "samples"),
    "eye": ("auto", "left", "right"),
    "blank_durations": ("auto", "estimate", "keep"),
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
    """PsychoPy's "height" and "norm", and "degrees", count from the centre unless `origin` says otherwise."""
    origin: str = "auto"
    """With "bottom-left" and "center", y points up."""
    time_unit: str = "auto"
    decimal: str = "auto"
    rows: str = "auto"
    eye: str = "auto"
    columns: Mapping[str, str] = field(default_factory=dict)
    """A table's column for each of `ROLES` that is not found by its name, or its number from 1. "" means none."""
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
    measured_on: str = "auto"
    """What x and y are places on. With "auto", a plain table is on the image unless a screen is given."""
    image_scale: float | None = None
    """The size at which images were shown, or of the copies that x and y are for, as a multiple of their own."""
    viewers_within: str = "auto"
    """The column in whose groups viewers' numbers restart, or "file", or "none" if one name is always one person."""
    blank_durations: str = "auto"
    """Where only some fixations have a duration, "estimate" fills in the others, and "keep" leaves them unknown."""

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
        for name in ("screen_width_cm", "distance_cm", "dispersion_deg", "shortest_ms", "image_scale"):
            if getattr(self, name) is not None and not 0 < getattr(self, name) < math.inf:
                raise UserError(f"The {name} setting is {getattr(self, name)}; use a number above 0.")
        if (self.screen_width_cm is None) != (self.distance_cm is None):
            raise UserError("Pixels per degree need both the screen's width and the viewing distance.")

    @property
    def from_centre(self) -> bool:
        return self.units in ("degrees", "height", "norm") if self.origin == "auto" else "center" in self.origin

    def to_json(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, saved: Any) -> ImportSettings:
        try:
            if unknown := saved.keys() - {entry.name for entry in fields(cls)}:
                raise UserError(f"There is no import setting named {min(unknown)!r}.")
            values: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in saved.items()}
            settings = cls(**values)
            texts = (settings.image, settings.viewers_within, *settings.columns.values(), *settings.joins)
            kinds = isinstance(settings.drop_first, bool) and isinstance(settings.joins, tuple)
            if not kinds or not all(isinstance(text, str) for text in texts):
                raise TypeError("image, columns and joins hold text, and drop_first is true or false")
        except (AttributeError, TypeError) as error:
            raise UserError(f"These are not import settings: {error}.") from error
        return settings

    def save(self, name_or_path: str | Path) -> Path:
        """A name such as "lab 2" is kept with the user's own data. A path has an ending or a folder."""
        path = _settings_file(name_or_path)
        if path.parent == _named_folder():
            path.parent.mkdir(parents=True, exist_ok=True)
        write_json(path, self.to_json())
        return path

    @classmethod
    def load(cls, name_or_path: str | Path) -> ImportSettings:
        path = _settings_file(name_or_path)
        if path.parent == _named_folder() and not path.exists():
            known = f"the saved ones are {some(saved_names(), 20)}" if saved_names() else "none have been saved"
            raise UserError(f"There are no import settings named {path.stem!r}; {known}.")
        saved = read_json(path)
        try:
            return cls.from_json(saved)
        except UserError as error:
            raise UserError(f"{path}: {error}") from error


AUTOMATIC = ImportSettings()


def saved_names() -> list[str]:
    return sorted((path.stem for path in _named_folder().glob("*.json")), key=str.casefold)


def is_settings_name(text: str) -> bool:
    return bool(re.fullmatch(r"\w[\w ()+,-]{0,79}", text))


def _named_folder() -> Path:
    return data_folder() / "import-settings"


def _settings_file(name_or_path: str | Path) -> Path:
    is_name = is_settings_name(str(name_or_path)) and not Path(name_or_path).is_file()
    return _named_folder() / f"{name_or_path}.json" if is_name else Path(name_or_path)
