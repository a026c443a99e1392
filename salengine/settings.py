"""Where the product keeps its files, and the few settings that the window and the command line share."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, fields, replace
from importlib.resources import files
from pathlib import Path

import platformdirs

from .errors import SettingsProblem
from .files import read_json, write_json

_APP = "saliency-studio"
DEVICES = ("auto", "cuda", "mps", "cpu")
PRECISIONS = ("auto", "float32", "bfloat16", "float16")


def resource(name: str) -> Path:
    """A file or folder that ships in `resources/`."""
    return Path(str(files("salstudio_resources"))) / name


def data_folder() -> Path:
    """Holds what must last: settings and the user's models."""
    home = os.environ.get("SALSTUDIO_HOME")
    return Path(home) if home else platformdirs.user_data_path(_APP, appauthor=False)


def cache_folder() -> Path:
    """Holds what can be computed again."""
    home = os.environ.get("SALSTUDIO_HOME")
    return Path(home) / "cache" if home else platformdirs.user_cache_path(_APP, appauthor=False)


def variable(setting: str) -> str:
    return f"SALSTUDIO_{setting.upper()}"


@dataclass(frozen=True)
class Settings:
    """An environment variable such as SALSTUDIO_DEVICE overrides the saved field of that name."""

    device: str = "auto"
    precision: str = "auto"
    weights_folder: str = ""
    map_cache_mb: int = 4096
    feature_cache_mb: int = 20480

    def __post_init__(self) -> None:
        for name, allowed in (("device", DEVICES), ("precision", PRECISIONS)):
            if getattr(self, name) not in allowed:
                raise SettingsProblem(
                    f"The {name} setting is {getattr(self, name)!r}; use one of {', '.join(allowed)}."
                )

    @classmethod
    def load(cls, *, environment: bool = True) -> Settings:
        path = data_folder() / "settings.json"
        saved = read_json(path) if path.exists() else {}
        settings = cls()
        for field in fields(cls):
            default = getattr(settings, field.name)
            value = (environment and os.environ.get(variable(field.name))) or saved.get(field.name, default)
            try:
                settings = replace(settings, **{field.name: type(default)(value)})
            except (TypeError, ValueError) as error:
                raise SettingsProblem(f"The {field.name} setting is {value!r}; use a whole number.") from error
        return settings

    def save(self) -> None:
        write_json(data_folder() / "settings.json", asdict(self))
