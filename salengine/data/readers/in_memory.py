"""Gaze that a script holds in memory. It is written as CSV, so that it passes the same checks as a file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...errors import UserError
from ..import_settings import ImportSettings
from ..scale import px_per_degree
from .catalogue import read_texts
from .columns import both_eyes
from .recording import Recording
from .text import Text


def read(table: Any, name: Path, settings: ImportSettings) -> Iterator[Recording]:
    """`table` is a pandas DataFrame, or a Gaze or Events of pymovements."""
    facts: dict[str, Any] = {}
    if type(table).__module__.startswith("pymovements.") and type(table).__name__ in ("Gaze", "Events"):
        facts = _screen_facts(table)
        table = _from_gaze(table, settings) if hasattr(table, "samples") else _from_events(table.frame.to_pandas())
    if not isinstance(table, pd.DataFrame):
        raise UserError(
            f"Fixations cannot be read from a {type(table).__name__}. Give a path, a pandas DataFrame, or "
            "pymovements' Gaze or Events."
        )
    for recording in read_texts(name, [_as_text(table, name)], settings):
        yield replace(recording, **facts)


def _as_text(table: pd.DataFrame, name: Path) -> Text:
    # Viewers and images are often in the index, after a groupby or a concat with keys.
    levels = [level for level in table.index.names if level is not None and level not in table.columns]
    table = table.reset_index(levels) if levels else table
    spans = table.select_dtypes("timedelta")
    in_ms = {f"{column} [ms]": span / pd.Timedelta(milliseconds=1) for column, span in spans.items()}
    table = table.drop(columns=spans.columns).assign(**in_ms)
    return Text(name, table.to_csv(index=False, lineterminator="\n").encode(errors="replace"))


def _screen_facts(gaze: Any) -> dict[str, Any]:
    screen = getattr(getattr(gaze, "experiment", None), "screen", None)
    if not (screen and screen.width_px and screen.height_px):
        return {}
    known = screen.width_cm and screen.distance_cm
    return {
        "frame": "screen",
        "screen": (screen.width_px, screen.height_px),
        "origin": "center-down" if screen.origin == "center" else "top-left",
        "px_per_degree": px_per_degree(screen.width_px, screen.width_cm, screen.distance_cm) if known else None,
    }


def _from_gaze(gaze: Any, settings: ImportSettings) -> pd.DataFrame:
    """Its fixations if it has any, placed by its samples, since an event's location may be in degrees."""
    if "pixel" not in gaze.samples.columns:
        raise UserError("This Gaze has no column 'pixel'. Add it with deg2pix().")
    trial_columns = list(gaze.trial_columns or ())
    labels = [name for name, kind in gaze.samples.schema.items() if name in trial_columns or kind.to_python() is str]
    samples = gaze.samples.select(*labels, "time").to_pandas().rename(columns={"time": "time_ms"})
    samples[["x", "y"]] = _one_position(gaze.samples["pixel"], settings.eye)
    fixations = _fixations(gaze.events.frame.to_pandas()) if gaze.events is not None else samples[:0]
    if settings.rows == "samples" or fixations.empty:
        return samples
    keys = [name for name in trial_columns if name in fixations]
    eyes = fixations.groupby("eye", dropna=False) if "eye" in fixations else [(None, fixations)]
    return pd.concat(_placed(own, samples, keys) for _, own in eyes)


def _placed(fixations: pd.DataFrame, samples: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """One eye's fixations, each with the mean position and the labels of the samples during it."""
    spans = fixations.filter([*keys, "onset", "offset", "eye"]).astype({"onset": float}).sort_values("onset")
    ordered = samples.astype({"time_ms": float}).sort_values("time_ms", kind="stable")
    ordered = ordered.drop(columns="eye", errors="ignore").reset_index(names="sample")
    during = pd.merge_asof(
        ordered, spans.reset_index(names="event"), left_on="time_ms", right_on="onset", by=keys or None
    )
    during = during[during["time_ms"] <= during["offset"]].sort_values("sample")
    during[["x", "y"]] = during.groupby("event")[["x", "y"]].transform("mean")
    rows = during.drop_duplicates("event").drop(columns=["event", "sample", "time_ms"])
    return rows.rename(columns={"onset": "start_ms", "offset": "end_ms"})


def _from_events(events: pd.DataFrame) -> pd.DataFrame:
    fixations = _fixations(events).drop(columns=["name", "duration"], errors="ignore")
    if "location" in fixations:
        fixations[["location_x", "location_y"]] = np.array(fixations.pop("location").tolist(), float).reshape(-1, 2)
    if "location_x" not in fixations:
        raise UserError("These Events have no location. Give the Gaze that they belong to.")
    return fixations.rename(columns={"onset": "onset_ms", "offset": "end_ms"})


def _fixations(events: pd.DataFrame) -> pd.DataFrame:
    """Of the first detector only, since a second one's would count each look again."""
    names = [name for name in events["name"].dropna().unique() if name.startswith("fixation")]
    return events[events["name"].isin(names[:1])]


def _one_position(pixel: Any, eye: str) -> np.ndarray:
    """(n, 2) from a polars column of lists: x and y of one eye, or of the left, the right and perhaps both."""
    values = pixel.explode().to_numpy().reshape(len(pixel), -1)[:, :4]
    eyes = pd.DataFrame(values, columns=["x", "y", "x2", "y2"][: values.shape[1]])
    return both_eyes(eyes, eye, from_corner=False).to_numpy()
