"""The studies that were open last."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from ..errors import UserError
from ..files import read_json, write_json
from ..settings import data_folder

MOST = 10


def recent_studies() -> list[Path]:
    """The latest first. Some may be on a drive that is not connected now."""
    with suppress(UserError, TypeError):
        return [Path(folder) for folder in read_json(_file())]
    return []


def remember(folder: Path) -> None:
    _write([folder, *(other for other in recent_studies() if other != folder)])


def forget(*folders: Path) -> None:
    _write([other for other in recent_studies() if other not in folders])


def _write(folders: list[Path]) -> None:
    # A list that cannot be written is no reason to keep a study from opening.
    with suppress(OSError, UnicodeError):
        write_json(_file(), list(map(str, folders[:MOST])))


def _file() -> Path:
    return data_folder() / "recent.json"
