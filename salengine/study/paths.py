"""Paths as a study writes them: relative to its folder, so that it holds no user's name and can be moved."""

from __future__ import annotations

import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..files import read_json, write_json
from ..models.catalogue import MAPS
from ..settings import data_folder

_HOME, _BOOKMARK = "~", "@"
_IN_TEXT = "<path>"
"""Marks a path among other text, such as a model's folder in the window's state."""


class StudyPaths:
    """Turns paths into text and back, for a study in `folder` that was in `former_folder` when it was saved."""

    def __init__(self, folder: Path, former_folder: Path | None = None):
        self._folder = folder
        self._bases = tuple(dict.fromkeys([folder, former_folder or folder]))
        # Thousands of files share a few folders.
        self._folder_text = cache(self._write_folder)
        self._folders = cache(self._read_folder)

    @property
    def moved(self) -> bool:
        return len(self._bases) > 1

    def text(self, path: Path) -> str:
        folder, name = os.path.split(path)
        # A source without a file, such as a DataFrame, has only a name.
        return f"{self._folder_text(folder)}/{name}" if folder else name

    def candidates(self, text: str) -> list[Path]:
        """Where the file is if it moved with the study, and then where it was."""
        folder, slash, name = text.rpartition("/")
        return [parent / name for parent in self._folders(folder)] if slash else [Path(name)]

    def path(self, text: str) -> Path:
        candidates = self.candidates(text)
        return next(filter(os.path.exists, candidates), candidates[-1])

    def encode(self, value: Any) -> Any:
        """A JSON value in which each text that is an absolute path, or `maps:` and one, has become relative."""

        def encoded(text: str) -> str:
            path = Path(text.removeprefix(MAPS))
            return MAPS * text.startswith(MAPS) + _IN_TEXT + self.text(path) if path.is_absolute() else text

        return _map_texts(value, encoded)

    def decode(self, value: Any) -> Any:
        def decoded(text: str) -> str:
            prefix, marked, relative = text.partition(_IN_TEXT)
            return prefix + str(self.path(relative)) if marked and prefix in ("", MAPS) else text

        return _map_texts(value, decoded)

    def _write_folder(self, text: str) -> str:
        folder, home = Path(text), Path.home().resolve()
        if folder.is_relative_to(home) and not self._folder.is_relative_to(home):
            return f"{_HOME}/{folder.relative_to(home).as_posix()}"
        if folder.drive != self._folder.drive:
            return _BOOKMARK + bookmark(folder)
        relative = Path(os.path.relpath(folder, self._folder)).as_posix()
        return f"./{relative}" if relative.startswith((_HOME, _BOOKMARK)) else relative

    def _read_folder(self, text: str) -> list[Path]:
        if text.startswith(f"{_HOME}/"):
            return [Path.home().resolve() / text[2:]]
        if text.startswith(_BOOKMARK) and (folder := bookmarked(text[1:])):
            return [folder]
        return [Path(os.path.normpath(base / (text or "/"))) for base in self._bases]


def bookmark(folder: Path) -> str:
    """A random name for a folder, which only this user's own data folder can turn back into it."""
    known = _bookmarks()
    name = next((name for name, path in known.items() if path == str(folder)), None)
    if name is None:
        name = uuid.uuid4().hex
        # Without it, files that cannot be found from the study's own place are relinked by hand.
        with suppress(OSError, UnicodeError):
            write_json(_bookmarks_file(), known | {name: str(folder)})
    return name


def bookmarked(name: str) -> Path | None:
    return Path(path) if (path := _bookmarks().get(name)) else None


def _bookmarks() -> dict[str, str]:
    with suppress(UserError, TypeError, ValueError):
        return dict(read_json(_bookmarks_file()))
    return {}


def _bookmarks_file() -> Path:
    return data_folder() / "folders.json"


def _map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {_map_texts(key, change): _map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
