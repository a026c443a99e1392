"""Tobii Pro Lab's gaze mapped onto snapshots, as from its glasses. Each snapshot has columns of its own."""

from __future__ import annotations

import re

import pandas as pd

from ...errors import UserError
from ..import_settings import ImportSettings
from ..names import has_image_ending
from .columns import among
from .recording import Recording, since_start
from .tables import Table, key
from .text import Text
from .tobii import clock_ms, read_shared

TITLE = "Tobii Pro Lab snapshot export"

_MAPPED = re.compile(r"(Mapped [^\[]+)\[(.+)\].*", re.IGNORECASE)
_FIXATIONS = {
    "x": "mappedfixationx",
    "y": "mappedfixationy",
    "index": "mappedeyemovementtypeindex",
}
_SAMPLES = {"x": "mappedgaze(data|point)?x", "y": "mappedgaze(data|point)?y"}


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if not (table := Table.find(text, lambda table: any(map(_MAPPED.fullmatch, table.header)))):
        return None
    fixations, gaze = _snapshots(table, _FIXATIONS), _snapshots(table, _SAMPLES)
    samples = bool(gaze) and (settings.rows == "samples" or not fixations)
    if not (snapshots := gaze if samples else fixations):
        return None
    columns = read_shared(table, {}, settings, needed=("time",))
    if "image" in columns.rows and any(map(has_image_ending, columns.rows["image"].cat.categories)):
        return None  # The images were shown on a screen, and the snapshots are of something else.
    shared = columns.rows.assign(clock_ms=clock_ms(columns))
    if "sensor" in shared:
        shared = shared[among(shared["sensor"], "eye tracker")]
    recordings = pd.factorize(shared["recording"])[0] if "recording" in shared else 0
    shared = shared.filter(["subject", "clock_ms"]).assign(trial=recordings + 1)
    parts = []
    for image, names in snapshots.items():
        own = _mapped(table, names, settings).reindex(shared.index)
        rows = shared.assign(image=image, **own)
        parts.append(rows[rows["x"].notna()] if samples else _fixations(rows))
    rows = pd.concat(parts).sort_index(kind="stable")
    if rows.empty:
        raise UserError(f"{text} has columns for snapshots, but no gaze was mapped onto them in Pro Lab.")
    extra = columns.extra.loc[rows.index].reset_index(drop=True)
    rows = rows.reset_index(drop=True)
    rows["onset_ms"] = since_start(rows, rows.pop("clock_ms"))
    return columns.recording(TITLE, rows, extra=extra, frame="image", samples=samples, viewer=text.stem)


def _snapshots(table: Table, roles: dict[str, str]) -> dict[str, dict[str, str]]:
    """By snapshot, the column for each role."""
    found: dict[str, dict[str, str]] = {}
    for parts in filter(None, map(_MAPPED.fullmatch, table.header)):
        for role, pattern in roles.items():
            if re.fullmatch(pattern, key(parts[1])):
                found.setdefault(parts[2].strip(), {})[role] = parts[0]
    return {image: names for image, names in found.items() if {"x", "y"} <= names.keys()}


def _mapped(table: Table, names: dict[str, str], settings: ImportSettings) -> pd.DataFrame:
    texts = [name for role, name in names.items() if role not in "xy"]
    frame = table.read(texts, [names["x"], names["y"]], settings.decimal)
    return frame.rename(columns={name: role for role, name in names.items()})


def _fixations(rows: pd.DataFrame) -> pd.DataFrame:
    """The export's durations are of fixations in the scene video, so those on a snapshot are timed by their samples."""
    steps = rows["clock_ms"].diff()
    step_ms = steps[steps > 0].median()
    rows = rows[rows["x"].notna()]
    identity = rows.filter(["subject", "trial", "index", "x", "y"])
    numbers = (identity != identity.shift()).any(axis=1).cumsum()
    last_ms = rows["clock_ms"].groupby(numbers).transform("max")
    return rows.assign(duration_ms=last_ms - rows["clock_ms"] + step_ms)[~numbers.duplicated()]
