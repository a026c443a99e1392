"""Arrays kept on disk by key, within a size limit."""

from __future__ import annotations

import hashlib
import os
import threading
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..files import replacing


class ArrayCache:
    """Drops the entries used longest ago. A damaged entry is a miss, and a failed write is ignored."""

    def __init__(self, folder: Path, limit_mb: float):
        self._folder = folder
        self._limit = limit_mb * 2**20
        self._size: int | None = None
        self._lock = threading.Lock()

    def __contains__(self, key: str) -> bool:
        return self._path(key).exists()

    def get(self, key: str) -> dict[str, NDArray] | None:
        path = self._path(key)
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
                arrays = dict(archive)
        except (OSError, ValueError, EOFError, NotImplementedError, zipfile.BadZipFile):
            return None
        with suppress(OSError):
            os.utime(path)
        return arrays

    def put(self, key: str, arrays: Mapping[str, NDArray]) -> None:
        path = self._path(key)
        with suppress(OSError):
            with replacing(path, durable=False) as temporary, temporary.open("wb") as file:
                np.savez(file, allow_pickle=False, **arrays)
            with self._lock:
                if self._size is None or self._size + path.stat().st_size > self._limit:
                    self._size = self._trim()
                else:
                    self._size += path.stat().st_size

    def remove(self, key: str) -> None:
        with suppress(OSError):
            self._path(key).unlink()

    def _path(self, key: str) -> Path:
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:40]}.npz"

    def _trim(self) -> int:
        """The bytes that remain. Going a tenth under the limit spares a scan at every write."""
        entries = []
        for path in self._folder.glob("*.npz"):
            with suppress(FileNotFoundError):  # Another process may be trimming too.
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        total = sum(size for _, size, _ in entries)
        if total > self._limit:
            for _, size, path in sorted(entries):
                if total <= 0.9 * self._limit:
                    break
                path.unlink(missing_ok=True)
                total -= size
        return total


shared_cache = lru_cache(maxsize=8)(ArrayCache)
"""One instance for each folder and limit, so that the folder is measured once."""
