"""A study's folder. Its state changes in one step, when a new manifest takes the place of the old one.

The files that a manifest names are written before it, never altered, and deleted only once no manifest names them.
"""

from __future__ import annotations

import json
import os
import re
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from operator import index
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import Cancelled, UserError
from ..files import STUDY_MANIFEST, STUDY_PARTS, read_json, refuse_newer, replacing

MANIFEST, FORMAT, VERSION = STUDY_MANIFEST, "saliency-studio-study", 2
_LOCK, _PARTS = ".lock", STUDY_PARTS
_PART = re.compile(r"[a-z]+-[0-9a-f]{12}\.[a-z]+")
_TEMPORARY = re.compile(r"\.[0-9a-f]{32}\.part")


class NotWritable(UserError):
    """The study can be read, but another writer has it or its folder forbids writing."""


def study_folder(path: Path) -> Path | None:
    """The study that a path to its folder or its manifest means, if any. A damaged study counts."""
    folder = path.parent if path.name == MANIFEST else path
    with suppress(OSError), (folder / MANIFEST).open("rb") as file:
        if FORMAT.encode() in file.read(200) or any((folder / _PARTS).glob("sources-*.json")):
            return folder.resolve()
    return None


class Store:
    def __init__(self, folder: Path):
        self.folder = folder.resolve()
        # The system releases this lock when its process ends, however that happens.
        self._lock = FileLock(self.folder / _LOCK, timeout=0, thread_local=False)

    @property
    def locked(self) -> bool:
        return self._lock.is_locked

    def begin(self) -> None:
        """Take a new or empty folder."""
        self.check_unused()
        with self.writing():
            self.folder.mkdir(parents=True, exist_ok=True)
        self.lock()

    def check_unused(self) -> None:
        """What an interrupted first save left behind counts as empty."""
        with self.writing():
            if self.folder.exists() and not (self.folder.is_dir() and all(map(_is_leftover, self.folder.iterdir()))):
                raise UserError(f"{self.folder} is in use. Choose a new or empty folder for the study.")

    def lock(self) -> None:
        try:
            self._lock.acquire()
        except Timeout as error:
            raise NotWritable(f"The study {self.folder} is being changed in another window or command.") from error
        except OSError as error:
            raise NotWritable(f"The study {self.folder} cannot be changed: {error.strerror}.") from error

    def unlock(self) -> None:
        self._lock.release(force=True)

    def manifest(self) -> dict[str, Any]:
        if not study_folder(self.folder):
            raise UserError(f"{self.folder} is not a study: it has no {MANIFEST} of Saliency Studio's.")
        manifest = read_json(self.folder / MANIFEST)
        with self.reading(MANIFEST):
            version = index(manifest["version"])
        refuse_newer(f"The study {self.folder}", version, VERSION)
        return manifest

    def path(self, part: str) -> Path:
        if not _PART.fullmatch(part):
            raise ValueError(f"{part!r} is no name of a part")
        return self.folder / _PARTS / part

    def add(self, kind: str, suffix: str, write: Callable[[Path], object]) -> str:
        """Write a part, which counts once `commit` names it, and return its name."""
        part = f"{kind}-{uuid.uuid4().hex[:12]}{suffix}"
        with replacing(self.path(part)) as temporary:
            write(temporary)
        return part

    def commit(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """Write a manifest, and return it as `manifest` would."""
        text = json.dumps({"format": FORMAT, "version": VERSION, **fields}, indent=1) + "\n"
        _flush(self.folder / _PARTS)
        with replacing(self.folder / MANIFEST, own=True) as temporary:
            temporary.write_text(text)
        _flush(self.folder)
        return json.loads(text)

    def sweep(self, parts: Collection[str]) -> None:
        """Delete our own files other than these, and those that the manifest names after an interrupted commit."""
        with suppress(FileNotFoundError):
            parts = {*parts, *_PART.findall((self.folder / MANIFEST).read_text())}
        unused = (p for p in (self.folder / _PARTS).glob("*") if _PART.fullmatch(p.name) and p.name not in parts)
        leftovers = (*self.folder.glob(".*.part"), *(self.folder / _PARTS).glob(".*.part"))
        for path in (*unused, *(p for p in leftovers if _TEMPORARY.fullmatch(p.name))):
            with suppress(OSError):  # Windows keeps a file that a reader has open.
                path.unlink()

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except Cancelled:
            raise
        except Exception as error:  # JSON, ZIP and NumPy each have several kinds of error for a wrong byte.
            raise UserError(f"The study {self.folder} is damaged in {name}: {type(error).__name__}: {error}") from error

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"Cannot save the study {self.folder}: {error.strerror or error}.") from error


def _is_leftover(path: Path) -> bool:
    if path.name == _PARTS and path.is_dir():
        return all(_PART.fullmatch(inner.name) or _TEMPORARY.fullmatch(inner.name) for inner in path.iterdir())
    return path.name in (_LOCK, ".DS_Store") or bool(_TEMPORARY.fullmatch(path.name))


def _flush(folder: Path) -> None:
    """Make a folder's new names survive a power cut. Windows and some network drives cannot be asked to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
