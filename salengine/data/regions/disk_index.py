"""A table on disk, so that grouping a large annotation file by image takes no memory."""

from __future__ import annotations

import json
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from typing import Any

from ...errors import UserError


class DiskIndex:
    """Lists of JSON values by key, in a temporary file that SQLite removes. Any thread may use it."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._lock = threading.Lock()
        weakref.finalize(self, self._database.close)
        self._run("PRAGMA journal_mode = OFF")
        self._run("CREATE TABLE entries (key BLOB, value TEXT)")
        self._run("CREATE INDEX keys ON entries (key)")

    def add(self, key: object, value: Any) -> None:
        self._run("INSERT INTO entries VALUES (?, ?)", _encoded(key), json.dumps(value, separators=(",", ":")))

    def get(self, key: object) -> list[Any]:
        """In the order of adding. Keys are compared as text, so 7 and "7" are one key."""
        rows = self._run("SELECT value FROM entries WHERE key = ? ORDER BY rowid", _encoded(key))
        return [json.loads(value) for (value,) in rows]

    def __len__(self) -> int:
        return int(self._run("SELECT count(DISTINCT key) FROM entries")[0][0])

    def __iter__(self) -> Iterator[str]:
        """The keys, sorted."""
        key = self._run("SELECT min(key) FROM entries")[0][0]
        while key is not None:
            yield key.decode(errors="surrogatepass")
            key = self._run("SELECT min(key) FROM entries WHERE key > ?", key)[0][0]

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            raise UserError(f"Cannot index the annotations in the temporary folder: {error}.") from error


def _encoded(key: object) -> bytes:
    # File names need not be valid Unicode.
    return str(key).encode(errors="surrogatepass")
