"""Maps set aside between the passes of a scoring run."""

from __future__ import annotations

import tempfile
import threading

import numpy as np

from ..models.maps import Map


class Spool:
    """Keeps maps in a temporary file. Memory would grow with the data set, and the cache may drop them."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
        self._offsets: dict[str, int] = {}
        self._lock = threading.Lock()

    def __contains__(self, name: str) -> bool:
        return name in self._offsets

    def __setitem__(self, name: str, values: Map) -> None:
        with self._lock:
            self._offsets[name] = self._file.seek(0, 2)
            np.save(self._file, values)

    def __getitem__(self, name: str) -> Map:
        with self._lock:
            self._file.seek(self._offsets[name])
            return np.load(self._file)

    def close(self) -> None:
        self._file.close()
