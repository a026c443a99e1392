"""Arrays set aside between the passes of a long computation."""

from __future__ import annotations

import tempfile
import threading

import numpy as np
from numpy.typing import NDArray

from ..errors import CannotWrite


class Spool:
    """Keeps arrays in a temporary file. Memory would grow with the data set, and the cache may drop them."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
        self._offsets: dict[str, int] = {}
        self._lock = threading.Lock()

    def __contains__(self, name: str) -> bool:
        return name in self._offsets

    def __setitem__(self, name: str, values: NDArray) -> None:
        with self._lock:
            try:
                self._offsets[name] = self._file.seek(0, 2)
                np.save(self._file, values)
                self._file.flush()
            except OSError as error:
                raise CannotWrite(f"a temporary file in {tempfile.gettempdir()}", error) from error

    def __getitem__(self, name: str) -> NDArray:
        with self._lock:
            self._file.seek(self._offsets[name])
            return np.load(self._file)

    def close(self) -> None:
        self._file.close()
