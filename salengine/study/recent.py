"""The studies that were open last, and those that the window made by itself."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ..errors import UserError
from ..files import read_json, write_json
from ..settings import data_folder
from ..words import unused
from .paths import StudyPaths
from .store import MANIFEST, Store

MOST = 10


def recent_studies() -> list[Path]:
    """The latest first. Some may be on a drive that is not connected now."""
    with suppress(UserError, TypeError):
        return [Path(folder) for folder in read_json(_file())]
    return []


def automatic_folder(name: str) -> Path:
    """An unused place for a study that holds work which the user has not saved anywhere."""
    studies = _automatic_studies()
    return studies / unused(name or "Study", lambda taken: (studies / taken).exists(), "{} {}")


def latest_study_of(images: Collection[Path]) -> Path | None:
    """Of the recent and the automatic studies, the last saved one that has any of these image files."""
    wanted, found = set(images), []
    for folder in {*recent_studies(), *_automatic_studies().glob("*")}:
        store, paths = Store(folder), StudyPaths(folder.resolve())
        with suppress(UserError, OSError), store.reading(MANIFEST):
            rows = read_json(store.path(store.manifest()["sources"]))["images"]
            if any(paths.candidates(row[3])[0] in wanted for row in rows):
                found.append(((store.folder / MANIFEST).stat().st_mtime_ns, store.folder))
    return max(found)[1] if found else None


def remember(folder: Path) -> None:
    _write([folder, *(other for other in recent_studies() if other != folder)])


def forget(*folders: Path) -> None:
    _write([other for other in recent_studies() if other not in folders])


def _write(folders: list[Path]) -> None:
    # A list that cannot be written is no reason to keep a study from opening.
    with suppress(OSError, UnicodeError):
        write_json(_file(), list(map(str, folders[:MOST])))


def _automatic_studies() -> Path:
    return data_folder() / "Studies"


def _file() -> Path:
    return data_folder() / "recent.json"
