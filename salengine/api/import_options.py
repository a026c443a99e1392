"""What a user may give as sources and import options, as the engine takes them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..data.import_settings import ImportSettings
from ..data.memory_images import lasting_folder
from ..errors import UserError
from .arguments import PathArgument


def amended_settings(settings: ImportSettings | PathArgument, options: Mapping[str, Any]) -> ImportSettings:
    """Columns and joined tables are added to those of `settings`. Any other option takes its field's place."""
    settings = settings if isinstance(settings, ImportSettings) else ImportSettings.load(Path(settings))
    known = [field.name for field in fields(settings)]
    if unknown := options.keys() - set(known):
        raise UserError(f"There is no import option named {min(unknown)!r}; use any of {', '.join(known)}.")
    joins = (str(path.resolve()) for path in as_paths(options.get("joins", ())))
    added: dict[str, Any] = {
        "columns": {**settings.columns, **dict(options.get("columns", ()))},
        "joins": tuple(dict.fromkeys([*settings.joins, *joins])),
    }
    given: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in options.items()
    }
    return replace(settings, **(given | added))


def as_paths(source: PathArgument | Iterable[PathArgument] | Mapping[str, Any]) -> tuple[Path, ...]:
    if isinstance(source, Mapping):
        return (lasting_folder(source),)
    return tuple(Path(one).expanduser() for one in ([source] if isinstance(source, str | PathLike) else source))


def as_gaze(fixations: Any) -> tuple[Any, ...]:
    several = fixations if isinstance(fixations, list | tuple) else [] if fixations is None else [fixations]
    return tuple(Path(one).expanduser() if isinstance(one, str | PathLike) else one for one in several)
