"""jsPsych's data with its WebGazer extension, as CSV or JSON: a row for each trial, with the samples in one cell."""

from __future__ import annotations

import json
import math
import re
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from ...errors import UserError
from ..import_settings import ImportSettings
from .columns import IMAGE, SUBJECT, Columns
from .json_records import is_json, records_in
from .recording import BOX, Recording
from .tables import Table
from .text import Text

TITLE = "jsPsych WebGazer data"

_ROLES = {
    "samples": ("webgazerdata",),
    "targets": ("webgazertargets",),
    "image": ("stimulus", *IMAGE),
    "subject": (*SUBJECT, "runid"),
    "trial": ("trialindex",),
}
_OTHER_COLUMNS = "(?!trialtype|timeelapsed|internalnodeid|(plugin|extension)(type|version)|rawgaze).+"
_IMAGE_TAG = re.compile(r"""<img\b[^>]*?\bsrc\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s>]+))""", re.IGNORECASE)


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if is_json(text):
        if not (records := records_in(text, "webgazer_data")):
            return None
        text = replace(text, data=_as_csv(records))
    if not (table := Table.find(text, lambda table: table.column("webgazerdata"))):
        return None
    columns = Columns.read(table, _ROLES, settings, _OTHER_COLUMNS, needed=())
    trials = columns.rows[columns.rows["samples"].str.startswith("[")]
    parts, boxes = [], []
    for line, trial in trials.iterrows():
        try:
            samples = [(one["x"], one["y"], one["t"]) for one in json.loads(trial["samples"])]
            # A trial without any sample is still one that the viewer saw.
            parts.append(np.array(samples or [(math.nan, math.nan, 0)], float).reshape(-1, 3))
            boxes.append(_image_box(trial.get("targets", ""), f"{text}, row {line}"))
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
            raise UserError(
                f"{text}, row {line}: webgazer_data or webgazer_targets is damaged. A spreadsheet cuts long cells "
                "short, so use the file as jsPsych saved it."
            ) from error
    if not parts:
        raise UserError(f"{text} has a column webgazer_data, but no trial has gaze in it.")
    labels = trials.drop(columns=["samples", "targets"], errors="ignore")
    labels[BOX] = boxes
    if "image" in labels:
        labels["image"] = labels["image"].map(_image_name).astype("category")
    labels["trial"] = labels.get("trial", labels.index)
    lines = labels.index.repeat(list(map(len, parts)))
    rows = labels.loc[lines].reset_index(drop=True)
    rows[["x", "y", "onset_ms"]] = np.vstack(parts)
    extra = columns.extra.loc[lines].reset_index(drop=True)
    return columns.recording(TITLE, rows, extra=extra, frame="screen", samples=True, viewer=text.stem)


def _as_csv(records: list[dict[str, Any]]) -> bytes:
    """As jsPsych would have written it."""
    cells = [{name: one if isinstance(one, str) else json.dumps(one) for name, one in row.items()} for row in records]
    return pd.DataFrame(cells).to_csv(index=False, lineterminator="\n").encode(errors="replace")


def _image_name(stimulus: str) -> str:
    """A stimulus is a path, an address or HTML. HTML without exactly one image shows none that gaze can be put on."""
    if "<" in stimulus:
        sources = ["".join(ways) for ways in _IMAGE_TAG.findall(stimulus)]
        stimulus = sources[0] if len(sources) == 1 else ""
    return unquote(stimulus.partition("?")[0])


def _image_box(cell: str, place: str) -> tuple[float, ...]:
    """Where the image lay in the browser's window. Before version 7, the targets were a list."""
    targets = json.loads(cell) if cell.startswith(("{", "[")) else {}
    if isinstance(targets, list):
        targets = {target["selector"]: target for target in targets}
    images = [target for selector, target in targets.items() if re.search("ima?ge?|stim|pic", selector, re.IGNORECASE)]
    if not (candidates := images or list(targets.values())):
        return (math.nan,) * 4
    if len(candidates) > 1:
        raise UserError(f"{place} has several WebGazer targets, and does not say which is the image: {cell[:80]}")
    left, top, right, bottom = (float(candidates[0][side]) for side in ("left", "top", "right", "bottom"))
    return left, top, right - left, bottom - top
