"""Eye tracking in BIDS: `_physio.tsv.gz` without a header, its JSON sidecar, and the images in `_events.tsv`."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...errors import UserError
from ...files import read_json
from ..import_errors import SettingNeeded
from ..import_settings import ImportSettings
from ..scale import px_per_degree
from .columns import both_eyes
from .messages import Showing, in_showings
from .numbers import MS_PER_UNIT, to_float
from .recording import Recording, constant
from .tables import Table, read_columns
from .text import Text, open_texts

TITLE = "BIDS eye tracking"

_ENTITY = re.compile(r"([a-z]+)-([^_]+)")
_LABELS = {"ses": "session", "task": "task", "run": "run"}
_UNITS = {"pixel": "pixels", "pixels": "pixels", "px": "pixels", "percent": "percent", "%": "percent"}
_ORIGINS = {("left", "top"): "top-left", ("bottom", "left"): "bottom-left"}


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if not re.fullmatch(r"sub-.+_physio", text.stem):
        return None
    if text.member:
        raise UserError(f"{text} is BIDS data, which needs the files around it. Unpack the archive first.")
    try:
        sidecar = _metadata(text.path, "physio")
        if not sidecar:
            raise UserError(f"{text} has no header, and its sidecar {text.stem}.json is not beside it or above it.")
        return _recording(text, sidecar, settings) if "x_coordinate" in sidecar["Columns"] else None
    except (AttributeError, KeyError, IndexError, TypeError, ValueError, ZeroDivisionError) as error:
        raise UserError(f"The JSON sidecars of {text} lack a required field, or have a wrong one: {error}.") from error


def _recording(text: Text, sidecar: dict[str, Any], settings: ImportSettings) -> Recording:
    if (system := sidecar.get("SampleCoordinateSystem", "gaze-on-screen")) != "gaze-on-screen":
        raise UserError(f"{text} has {system} coordinates, which are not places on a screen.")
    display = _metadata(text.path, "events").get("StimulusPresentation", {})
    units, origin = _units(text, sidecar, settings), _origin(text, display, settings)
    entities = _entities(text.path)
    rows = _eyes(text, sidecar, settings.eye, from_corner="center" not in origin)
    rows["subject"] = constant(f"sub-{entities['sub']}", rows)
    labels = {title: constant(entities[name], rows) for name, title in _LABELS.items() if name in entities}
    resolution = display.get("ScreenResolution")
    screen = (int(resolution[0]), int(resolution[1])) if isinstance(resolution, list) else None
    recording = Recording(text.path, TITLE, rows, pd.DataFrame(labels, rows.index), frame="screen", samples=True)
    recording = replace(recording, units=units, origin=origin, screen=screen, px_per_degree=_scale(display, screen))
    events = _applying(text.path, "events.tsv")
    return in_showings(recording, _showings(events[-1]) if events else ())


def _eyes(text: Text, sidecar: dict[str, Any], wanted: str, from_corner: bool) -> pd.DataFrame:
    """Each eye has a file of its own."""
    rows = _samples(text, sidecar)
    second = text.path.with_name(text.path.name.replace("_recording-eye1_", "_recording-eye2_"))
    if second == text.path or not second.is_file():
        return rows
    other = _samples(open_texts(second)[0], _metadata(second, "physio")).rename(columns={"x": "x2", "y": "y2"})
    step_ms = 1000 / float(sidecar["SamplingFrequency"])
    rows, other = (one.dropna(subset="clock_ms").sort_values("clock_ms") for one in (rows, other))
    rows = pd.merge_asof(rows, other, on="clock_ms", direction="nearest", tolerance=step_ms / 2)
    if sidecar.get("RecordedEye") == "right":
        rows = rows.rename(columns={"x": "x2", "y": "y2", "x2": "x", "y2": "y"})
    return both_eyes(rows, wanted, from_corner)


def _samples(text: Text, sidecar: dict[str, Any]) -> pd.DataFrame:
    """With clock_ms on the clock of the events."""
    names = tuple(map(str, sidecar["Columns"]))
    wanted = ["x_coordinate", "y_coordinate", *(["timestamp"] if "timestamp" in names else [])]
    table = Table(text, "\t", 0, names, numbered=True).read((), wanted, "point")
    step_ms = 1000 / float(sidecar["SamplingFrequency"])
    since_first = np.arange(len(table)) * step_ms
    if "timestamp" in table and (stamp_step := table["timestamp"].diff().median()) > 0:
        # Timestamps show where the recording paused. The sampling rate tells their unit.
        ms_per_unit = min(MS_PER_UNIT.values(), key=lambda factor: abs(math.log(factor * stamp_step / step_ms)))
        since_first = (table["timestamp"] - table["timestamp"].min()) * ms_per_unit
    clock = since_first + 1000 * float(sidecar.get("StartTime", 0))
    return pd.DataFrame({"x": table["x_coordinate"], "y": table["y_coordinate"], "clock_ms": clock})


def _showings(path: Path) -> list[Showing]:
    events = read_columns(path, {"onset": ("onset",), "duration": ("duration",)}).replace("n/a", "")
    if "stim_file" in events:
        events = events[events["stim_file"] != ""]
    showings = []
    for event in events.to_dict("records"):
        start, length = 1000 * to_float(event.pop("onset")), 1000 * to_float(event.pop("duration"))
        if math.isnan(start):
            raise UserError(f"{path} has an event whose onset is not a number.")
        showings.append(Showing(start, start + length if length > 0 else math.inf, event.pop("stim_file", ""), event))
    return sorted(showings, key=lambda showing: showing.start)


def _units(text: Text, sidecar: dict[str, Any], settings: ImportSettings) -> str:
    stated = str(sidecar.get("x_coordinate", {}).get("Units", sidecar.get("SampleCoordinateUnits", "pixel")))
    if settings.units == "auto" and stated.lower() not in _UNITS:
        raise SettingNeeded(f"{text} gives x and y in {stated[:40]!r}.", "Say what that is with {units}.")
    return _UNITS.get(stated.lower(), settings.units)


def _origin(text: Text, display: dict[str, Any], settings: ImportSettings) -> str:
    if settings.origin != "auto":
        return settings.origin
    stated = tuple(sorted(display.get("ScreenOrigin", ("top", "left"))))
    if stated not in _ORIGINS:
        cause = f"{text} has its origin at {' '.join(stated)}, and does not say which way y points."
        raise SettingNeeded(cause, "Use {origin:center} if it points up, or {origin:center-down}.")
    return _ORIGINS[stated]


def _scale(display: dict[str, Any], screen: tuple[int, int] | None) -> float | None:
    """The size and the distance are in metres, or "n/a"."""
    size, distance = display.get("ScreenSize"), display.get("ScreenDistance")
    if screen and isinstance(size, list) and isinstance(distance, int | float) and min(size[0], distance) > 0:
        return px_per_degree(screen[0], 100 * size[0], 100 * distance)
    return None


def _metadata(path: Path, suffix: str) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for sidecar in _applying(path, f"{suffix}.json"):
        merged |= read_json(sidecar)
    return merged


def _applying(path: Path, ending: str) -> list[Path]:
    """By BIDS's inheritance, the files here or above whose entities are all this file's. The nearest is last."""
    own = _entities(path).items()
    found: list[Path] = []
    # A recording lies at most three folders below the data set's root: subject, session and data type.
    for folder in path.parents[:4]:
        fitting = [file for file in folder.glob(f"*_{ending}") if _entities(file).items() <= own]
        found = sorted(fitting, key=lambda file: len(file.name)) + found
        if (folder / "dataset_description.json").exists():
            break
    return [file for file in found if _entities(file)]


def _entities(path: Path) -> dict[str, str]:
    return dict(_ENTITY.findall(path.name))
