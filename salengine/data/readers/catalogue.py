"""The formats of fixation files. A reader returns None for a file that is not in its format."""

from __future__ import annotations

from pathlib import Path

from ...errors import UserError
from ..import_settings import ImportSettings
from . import data_viewer, eyelink, gazepoint, mat, mouse_tracks, plain, pupil, pysaliency, salicon, smi, tobii
from .recording import Recording
from .tables import Table, Text, open_texts

MATLAB = (
    mouse_tracks.read,
    mat.read,
    salicon.read,
)
BY_SUFFIX = {
    ".json": salicon.read_annotations,
    ".hdf5": pysaliency.read,
    ".h5": pysaliency.read,
}
TEXT = (
    eyelink.read,
    data_viewer.read,
    tobii.read,
    smi.read,
    gazepoint.read,
    pupil.read,
    plain.read,
)


class UnknownFormat(UserError):
    """The file holds no fixations that a reader knows. `header` has its columns, if it seems to be a table."""

    def __init__(self, message: str, header: tuple[str, ...] = ()):
        super().__init__(message)
        self.header = header


def read_file(path: Path, settings: ImportSettings) -> list[Recording]:
    """A recording for the file, or for each sheet of it that has gaze."""
    if path.suffix.lower() == ".edf":
        raise UserError(f"{path} is EyeLink's binary format. Convert it to .asc with SR Research's edf2asc.")
    if reader := (BY_SUFFIX | {".mat": _read_matlab}).get(path.suffix.lower()):
        if recording := reader(path):
            return [recording]
        raise UnknownFormat(f"{path} holds no fixations in a known layout.")
    return read_texts(path, open_texts(path), settings)


def read_texts(path: Path, texts: list[Text], settings: ImportSettings) -> list[Recording]:
    found = [next(filter(None, (read(text, settings) for read in TEXT)), None) for text in texts]
    if any(found):
        return list(filter(None, found))
    if table := next(filter(None, map(Table.likeliest, texts)), None):
        shown = ", ".join(repr(name[:40]) for name in table.header[:20])
        raise UnknownFormat(
            f"{path} has no columns for x and y: line {table.line} has {shown}. "
            "They must be in pixels or fractions. Name them in a header, or with --column x=NAME --column y=NAME.",
            table.header,
        )
    raise UnknownFormat(f"{path} is neither a table nor an eye tracker's export.")


def _read_matlab(path: Path) -> Recording | None:
    content = mat.load(path)
    return next(filter(None, (read(path, content) for read in MATLAB)), None)
