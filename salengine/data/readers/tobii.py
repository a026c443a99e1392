"""Tobii's data exports: Pro Lab, Studio 3 and the older fixation lists. Most have a row for each gaze sample."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ...errors import UserError
from ..import_settings import ImportSettings
from .columns import Columns, Roles, among, one_per_fixation
from .numbers import SHORTEST_STEP_MS, plausible_unit
from .recording import BOX, Recording, constant, since_start, viewings
from .tables import Table, key
from .text import Text

_SIGNS = "eyemovementtype|gazeeventtype|recordingtimestamp.*|mappedfixationpointx|.*point[xy](mcs|dacs|adcs).+"
_UNIT = "(ms|[uμ]s)?"
_ROLES = {
    "image": ("presentedmedianame", "medianame", "presentedstimulusname", "stimuliname"),
    "subject": ("participant(name)?", "recording(name)?"),
    "recording": ("recording(name)?",),
    "sensor": ("sensor",),
    "time": (f"recordingtimestamp{_UNIT}", "timestamp"),
    "duration": (f"(eyemovementevent|gazeevent|fixation)duration{_UNIT}",),
    "event": ("eyemovementtype", "gazeeventtype"),
    "index": ("eyemovementtypeindex", "fixationindex"),
    "left": ("presentedmediapositionx(dacspx|px)?", "mediaposx(adcspx)?"),
    "top": ("presentedmediapositiony(dacspx|px)?", "mediaposy(adcspx)?"),
    "width": ("presentedmediawidth(px)?", "mediawidth"),
    "height": ("presentedmediaheight(px)?", "mediaheight"),
    "screen_width": ("recordingresolutionwidth(px)?",),
    "screen_height": ("recordingresolutionheight(px)?",),
}
# Tobii's own measurements, as against the variables that a researcher adds to participants and stimuli.
_OWN = (
    "recording|computer|eye|gaze|pupil|validity|fixation|saccad|mapped|(presented|original)?media|presented|stimuli|"
    "export|project|studio|timeline|sensor|event|mouse|key|aoi|average|assisted|manual|client|viewport|fullpage|"
    "ungrouped|local|distance|cam|strict|absolute|relative|irmarker|segment|scene|web|external|datetime|number|data|"
    "time|microsecond"
)


def read(text: Text, settings: ImportSettings) -> Recording | None:
    def positions(table: Table) -> dict[str, tuple[str, ...]] | None:
        kinds = ("gaze",) if settings.rows == "samples" else ("fixation", "gaze")
        choices = (_positions(kind, on_media) for kind in kinds for on_media in _systems(table))
        return next((roles for roles in choices if table.column(*roles["x"])), None)

    if not (table := Table.find(text, lambda table: table.column(_SIGNS) and positions(table))):
        return None
    columns = read_shared(table, positions(table) or {}, settings)
    rows, name = _with_trials(columns.rows), key(columns.names["x"])
    if table.column("gazepoint3dx.*") or ("sensor" in rows and among(rows["sensor"], "gyroscope").any()):
        raise UserError(
            f"{text} gives gaze in the scene video of Tobii's glasses, not on an image. In Pro Lab, map it onto a "
            "snapshot, and export the columns of mapped data."
        )
    rows["onset_ms"] = since_start(rows, clock_ms(columns))
    samples = "gazepoint" in name
    if samples and "sensor" in rows:
        rows = rows[among(rows["sensor"], "eye tracker")]
    if not samples:
        rows = _with_quality(rows).assign(duration_ms=columns.ms("duration", "ms"))
        fixating = among(rows["event"], "fixation") if "event" in rows else rows["x"].notna()
        if "event" in rows and not fixating.any():
            kinds = ", ".join(repr(kind[:40]) for kind in rows["event"].unique()[:5]) or "nothing"
            raise UserError(f"No row of {text} has Fixation in the column {columns.names['event']!r}, only {kinds}.")
        rows = rows[fixating]
        if "index" not in rows:
            rows = rows.assign(index=(rows[["x", "y"]].diff() != 0).any(axis=1).cumsum())
        rows = one_per_fixation(rows)
    title = "Tobii Pro Lab export" if " " in columns.names["x"].split(" (")[0] else "Tobii Studio export"
    recording = columns.recording(
        title, rows, frame="screen", screen=_screen(rows, table), samples=samples, viewer=text.stem
    )
    if not re.search("mcs|mapped", name):
        return recording
    if "norm" not in name and {"width", "height"} <= set(rows):
        return replace(recording, rows=recording.rows.assign(left=0.0, top=0.0))
    remark = f"{columns.names['x']!r} is measured on the image, not on the screen."
    units = "fractions" if "norm" in name else "pixels"
    return replace(recording, frame="image", screen=None, units=units, remarks=(remark,))


def read_shared(
    table: Table, positions: Roles, settings: ImportSettings, needed: Sequence[str] = ("x", "y")
) -> Columns:
    """The columns that all of Tobii's exports share."""
    columns = Columns.read(table, {**_ROLES, **positions}, settings, f"(?!{_OWN}).+", needed)
    if "subject" not in columns.rows and (viewer := table.text.stated("Subject|Participant")):
        columns.rows["subject"] = constant(viewer, columns.rows)
    return columns


def clock_ms(columns: Columns) -> pd.Series:
    """Pro Lab counts in ms or in microseconds, and may not say which. Studio counts in ms."""
    table = columns.table
    is_pro_lab = table.column("eyemovementtype|computertimestamp.*|sensor|participantname")
    if "time" not in columns.rows or not is_pro_lab or table.column("gazeeventtype"):
        return columns.ms("time", "ms")
    return columns.ms("time", plausible_unit(columns.rows["time"].diff(), SHORTEST_STEP_MS))


def _with_quality(rows: pd.DataFrame) -> pd.DataFrame:
    """An export with a row for each sample tells how long each trial was, and for how much of it the eyes were lost."""
    if "event" not in rows or among(rows["event"], "fixation").all():
        return rows
    trials = viewings(rows)
    rows = rows.assign(trial_ms=rows["onset_ms"].groupby(trials).transform("max"))
    # Studio does not tell lost eyes from other unclassified samples.
    if (lost := among(rows["event"], "eyesnotfound")).any():
        rows["data_loss"] = lost.groupby(trials).transform("mean")
    return rows


def _systems(table: Table) -> tuple[bool, bool]:
    """Whether to look for places on the image before those on the screen, which need the image's place."""
    placed = all(table.column(*_ROLES[side]) for side in BOX)
    return (False, True) if placed else (True, False)


def _positions(kind: str, on_media: bool) -> dict[str, tuple[str, ...]]:
    forms = ("{}point{}mcs(px|norm)", "mapped{}point{}") if on_media else ("{}point{}(dacspx|adcspx|px)?",)
    return {axis: tuple(form.format(kind, axis) for form in forms) for axis in "xy"}


def _with_trials(rows: pd.DataFrame) -> pd.DataFrame:
    """Number each viewer's runs of one image. Rows of key presses have no image, and do not end a run."""
    runs = pd.DataFrame(
        {name: pd.factorize(rows[name])[0] for name in ("subject", "recording", "image") if name in rows}, rows.index
    )
    if "image" in rows:
        runs = runs[rows["image"] != ""]
    starts = (runs.diff() != 0).any(axis=1).reindex(rows.index, fill_value=False)
    return rows.assign(trial=starts.groupby(rows.get("subject", constant("", rows)), observed=True).cumsum())


def _screen(rows: pd.DataFrame, table: Table) -> tuple[int, int] | None:
    sizes = rows.reindex(columns=["screen_width", "screen_height"]).dropna().drop_duplicates()
    if len(sizes) == 1 and (sizes.to_numpy() > 0).all() and (sizes.to_numpy() < 1e6).all():
        return int(sizes.iloc[0, 0]), int(sizes.iloc[0, 1])
    return table.text.stated_size("Screen resolution")
