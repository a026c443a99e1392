"""The formats of fixation files. A reader returns None for a file that is not in its format."""

from __future__ import annotations

from pathlib import Path

from ...errors import UserError
from ..import_settings import ImportSettings
from . import mat, plain
from .recording import Recording
from .tables import Table, open_texts

BY_SUFFIX = {
    ".mat": mat.read,
}
BY_CONTENT = (plain.read,)


class UnknownFormat(UserError):
    """The file holds no fixations that a reader knows. `header` has its columns, if it seems to be a table."""

    def __init__(self, message: str, header: tuple[str, ...] = ()):
        super().__init__(message)
        self.header = header


def read_file(path: Path, settings: ImportSettings) -> list[Recording]:
    """A recording for the file, or for each sheet of it that has gaze."""
    if path.suffix.lower() == ".edf":
        raise UserError(f"{path} is EyeLink's binary format. Convert it to .asc with SR Research's edf2asc.")
    if reader := BY_SUFFIX.get(path.suffix.lower()):
        if recording := reader(path):
            return [recording]
        raise UnknownFormat(f"{path} holds no fixations in a known layout.")
    texts = open_texts(path)
    found = [next(filter(None, (read(text, settings) for read in BY_CONTENT)), None) for text in texts]
    if any(found):
        return list(filter(None, found))
    if table := next(filter(None, map(Table.likeliest, texts)), None):
        shown = ", ".join(repr(name[:40]) for name in table.header[:20])
        raise UnknownFormat(
            f"{path} has no columns for x and y: line {table.line} has {shown}. "
            "Name them in a header, or with --column x=NAME --column y=NAME.",
            table.header,
        )
    raise UnknownFormat(f"{path} is neither a table nor an eye tracker's export.")
