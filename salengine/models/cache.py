"""Arrays kept on disk by key, within a size limit."""

from __future__ import annotations

import hashlib
import math
import os
import shutil
import threading
import time
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..files import replacing

_LEFT_FREE = 2**30
"""Bytes of the disk that a cache leaves to studies and checkpoints, whatever its limit."""
_CLOCK_SLACK_S = 0.02
"""Files are dated by a coarser clock than Python's."""


class ArrayCache:
    """Drops the entries used longest ago. A damaged entry is a miss, and a failed write is ignored."""

    def __init__(self, folder: Path, limit_mb: float):
        self._folder = folder
        self._limit = limit_mb * 2**20
        self._size: int | None = None
        self._lock = threading.Lock()

    def touch(self, key: str) -> bool:
        """Whether the entry is there. It then counts as just used."""
        with suppress(OSError):
            os.utime(self._path(key))
        return self._path(key).exists()

    def get(self, key: str) -> dict[str, NDArray] | None:
        try:
            with self._path(key).open("rb") as file, np.load(file, allow_pickle=False) as archive:
                arrays = dict(archive)
        except (OSError, ValueError, EOFError, NotImplementedError, zipfile.BadZipFile):
            return None
        self.touch(key)
        return arrays

    def put(self, key: str, arrays: Mapping[str, NDArray], sparing_since: float = math.inf) -> bool:
        """False if it was not kept, as when only entries that were used since that time could have made room."""
        path = self._path(key)
        with suppress(OSError):
            with replacing(path, durable=False) as temporary, temporary.open("wb") as file:
                np.savez(file, allow_pickle=False, **arrays)
            with self._lock:
                self._size = self._trim(math.inf, 0) if self._size is None else self._size + path.stat().st_size
                limit = min(self._limit, self._size + shutil.disk_usage(self._folder).free - _LEFT_FREE)
                if self._size > limit:
                    self._size = self._trim(limit, sparing_since)
                if self._size <= limit:
                    return True
                self._size -= path.stat().st_size
                path.unlink()
        return False

    def remove(self, key: str) -> None:
        with suppress(OSError):
            self._path(key).unlink()

    def _path(self, key: str) -> Path:
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:40]}.npz"

    def _trim(self, limit: float, sparing_since: float) -> int:
        """The bytes that remain. Going a tenth under the limit spares a scan at every write."""
        entries = []
        for path in self._folder.glob("*.npz"):
            with suppress(FileNotFoundError):  # Another process may be trimming too.
                status = path.stat()
                entries.append((status.st_mtime, status.st_size, path))
        total = sum(size for _, size, _ in entries)
        for used, size, path in sorted(entries) if total > limit else ():
            if total <= 0.9 * limit or used >= sparing_since:
                break
            path.unlink(missing_ok=True)
            total -= size
        return total


class Sweep:
    """Writes for one pass over a data set, and stops when that has filled the cache.

    Were it to go on, each entry would be dropped just before the next pass needs it.
    """

    def __init__(self, cache: ArrayCache):
        self._cache, self._began = cache, time.time() - _CLOCK_SLACK_S
        self.has_room = True

    def put(self, key: str, arrays: Mapping[str, NDArray]) -> None:
        self.has_room = self.has_room and self._cache.put(key, arrays, self._began)


shared_cache = lru_cache(maxsize=8)(ArrayCache)
"""One instance for each folder and limit, so that the folder is measured once."""
