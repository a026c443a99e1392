"""Arrays set aside between the passes of a long computation."""

from __future__ import annotations

import tempfile
import threading

import numpy as np
from numpy.typing import NDArray

from ..data.screens import Screen
from ..errors import CannotWrite
from .stitching import StitchedMap, by_screens


class Spool:
    """Keeps arrays in a temporary file. Memory would grow with the data set, and the cache may drop them."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
        self._offsets: dict[str, int] = {}
        self._screens: dict[str, tuple[Screen, ...]] = {}
        self._lock = threading.Lock()

    def __contains__(self, name: str) -> bool:
        return name in self._offsets

    def __setitem__(self, name: str, values: NDArray) -> None:
        parts = by_screens(values)
        with self._lock:
            self._screens[name] = tuple(parts)
            try:
                self._offsets[name] = self._file.seek(0, 2)
                for array in parts.values() or [values]:
                    np.save(self._file, array)
                self._file.flush()
            except OSError as error:
                raise CannotWrite(f"a temporary file in {tempfile.gettempdir()}", error) from error

    def __getitem__(self, name: str) -> NDArray:
        with self._lock:
            self._file.seek(self._offsets[name])
            if screens := self._screens[name]:
                return StitchedMap.of(screens, [np.load(self._file) for _ in screens])
            return np.load(self._file)

    def close(self) -> None:
        self._file.close()
