"""The gaze dictionaries of the Tobii Pro SDK, as a script saves them: fractions of the screen, and microseconds."""

from __future__ import annotations

import io

import numpy as np
import pandas as pd

from ...errors import UserError
from ..import_settings import ImportSettings
from .columns import IMAGE, SUBJECT, TRIAL, Columns, among, both_eyes
from .messages import in_showings, messages_in, showings_from
from .numbers import SHORTEST_STEP_MS, plausible_unit
from .recording import Recording
from .tables import Table
from .text import Text

TITLE = "Tobii Pro SDK samples"

_POINT = "{}gazepointondisplayarea"
_EYES = {"left": ("x", "y"), "right": ("x2", "y2")}
_ROLES = {
    "image": IMAGE,
    "subject": SUBJECT,
    "trial": TRIAL,
    "time": ("systemtimestamp", "devicetimestamp", "time(stamp)?"),
    "message": ("events?|messages?|msg|triggers?|markers?",),
    "left_valid": ("leftgazepointvalid(ity)?",),
    "right_valid": ("rightgazepointvalid(ity)?",),
}
_OTHER_COLUMNS = "(?!left|right|device|system).+"
_BRACKETS = str.maketrans("()[],", "     ")


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if not (table := Table.find(text, lambda table: table.column(_POINT.format("(left|right)") + "x?"))):
        return None
    roles, pairs = dict(_ROLES), {}
    for eye, (x, y) in _EYES.items():
        roles |= {x: (_POINT.format(eye) + "x",), y: (_POINT.format(eye) + "y",), f"{eye}_point": (_POINT.format(eye),)}
        if name := table.column(*roles[f"{eye}_point"]):
            pairs[eye] = name
    columns = Columns.read(table, roles, settings, _OTHER_COLUMNS, needed=())
    rows = columns.rows.reindex(columns=list(dict.fromkeys([*columns.rows, "x", "y", "x2", "y2"])))
    for eye, position in _EYES.items():
        if eye in pairs:
            rows[list(position)] = _points(rows.pop(f"{eye}_point"), f"{text}, column {pairs[eye]!r}")
        if f"{eye}_valid" in rows:
            rows.loc[among(rows.pop(f"{eye}_valid"), "0", "0.0", "false"), list(position)] = np.nan
    rows = both_eyes(rows, settings.eye)
    if "time" in rows:
        rows["clock_ms"] = columns.ms("time", plausible_unit(rows["time"].diff(), SHORTEST_STEP_MS))
    recording = columns.recording(TITLE, rows, frame="screen", units="fractions", samples=True, viewer=text.stem)
    if "message" in rows and "time" in rows and "trial" not in rows:
        return in_showings(recording, showings_from(messages_in(rows["clock_ms"], rows["message"])))
    return recording


def _points(column: pd.Series, place: str) -> np.ndarray:
    """(n, 2) from cells such as "(0.31, 0.28)"."""
    cells = "\n".join(cell or "nan nan" for cell in column.cat.categories).translate(_BRACKETS)
    try:
        points = np.loadtxt(io.StringIO(cells.replace("np.float64", "")), comments=None, ndmin=2)
        return points.reshape(len(column.cat.categories), 2)[column.cat.codes]
    except ValueError as error:
        raise UserError(f"{place} has a cell that is not a pair of numbers, such as (0.31, 0.28).") from error
