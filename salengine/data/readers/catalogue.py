"""The formats of fixation files. A reader returns None for a file that is not in its format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ...errors import UserError
from ...words import some
from ..dataset import FileReport
from ..import_errors import UnknownFormat
from ..import_settings import ImportSettings
from . import (
    bids,
    coco_search,
    data_viewer,
    eyelink,
    gazepoint,
    iohub,
    jspsych,
    mat,
    mouse_tracks,
    plain,
    pupil,
    pygaze,
    pysaliency,
    salicon,
    smi,
    tobii,
    tobii_sdk,
    tobii_snapshots,
)
from .file_names import CLOSED_FORMATS, TEXT_SUFFIXES, unpacked_name
from .json_records import is_json
from .recording import Recording
from .tables import Table
from .text import Text, texts_in

MATLAB = (
    mouse_tracks.read,
    mat.read,
    salicon.read,
)
JSON = (
    salicon.read_annotations,
    coco_search.read,
    jspsych.read,
)
TEXT = (
    bids.read,
    pygaze.read_eyetribe,
    eyelink.read,
    pygaze.read_tobii,
    data_viewer.read,
    tobii_snapshots.read,
    tobii.read,
    tobii_sdk.read,
    smi.read,
    gazepoint.read,
    pupil.read,
    jspsych.read,
    plain.read,
)


def read_file(path: Path, settings: ImportSettings) -> Iterator[Recording]:
    """A recording for the file, or for each sheet, session or archived file in it that has gaze."""
    suffix = path.suffix.lower()
    if suffix in CLOSED_FORMATS:
        raise UserError(f"{path} {CLOSED_FORMATS[suffix]}")
    if suffix == ".mat":
        content = mat.load(path)
        found = [next(filter(None, (read(path, content) for read in MATLAB)), None)]
    elif suffix in (".hdf5", ".h5"):
        found = [*iohub.read(path, settings)] or [pysaliency.read(path)]
    else:
        yield from read_texts(path, texts_in(path), settings)
        return
    if not any(found):
        raise UnknownFormat(f"{path} holds no fixations in a known layout. Save them as a table, such as CSV.")
    yield from filter(None, found)


def read_texts(path: Path, texts: Iterable[Text], settings: ImportSettings) -> Iterator[Recording]:
    """Texts without gaze are passed over, unless all are without."""
    refusals, found = [], False
    for text in texts:
        readers = JSON if is_json(text) else TEXT
        if recording := next(filter(None, (read(text, settings) for read in readers)), None):
            found = True
            yield replace(recording, member=text.member, sheet=text.sheet)
        else:
            refusals.append(_refusal(text))
    if not found:
        nothing = UnknownFormat(f"{path} holds no table and no eye tracker's export.")
        raise max(refusals, key=lambda refusal: len(refusal.header), default=nothing)


def first_rows(report: FileReport, count: int) -> tuple[tuple[str, ...], list[list[str]]]:
    """The column names and the first rows of the table that was read, or else of the likeliest. Both may be empty."""
    if not unpacked_name(report.path.name).lower().endswith(TEXT_SUFFIXES) and report.path.suffix != ".zip":
        return (), []
    for text in (text for text in texts_in(report.path) if not is_json(text)):
        table = Table.find(text, lambda table: table.header == report.header[: len(table.header)])
        if not table and (report.columns or not report.format):
            table = Table.likeliest(text)
        if table:
            return table.header, table.first_rows(count)
    return (), []


def _refusal(text: Text) -> UnknownFormat:
    if is_json(text):
        return UnknownFormat(f"{text} is JSON, but not in the layout of jsPsych's WebGazer, COCO-Search18 or SALICON.")
    if not (table := Table.likeliest(text)):
        return UnknownFormat(f"{text} is neither a table nor an eye tracker's export.")
    if table.numbered:
        row = some([cell[:40] for cell in table.first_rows(1)[0]], 12)
        return UnknownFormat(
            f"{text} has no header row of column names: line {table.line + 1} has {row}.",
            "Add one, or give the columns by their numbers, such as {columns:x=2} and {columns:y=3}.",
            table.header,
        )
    names = some([repr(name[:40]) for name in table.header], 20)
    return UnknownFormat(
        f"{text} has no columns for x and y: line {table.line} has {names}.",
        "Choose them with {columns:x} and {columns:y}, and add {units} unless they are pixels.",
        table.header,
    )
