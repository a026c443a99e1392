"""EyeLink's ASC files. Images and their places come from Data Viewer's `!V IMGLOAD` messages."""

from __future__ import annotations

import math
import re
from array import array
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import UserError
from ..import_settings import ImportSettings
from .columns import both_eyes
from .recording import BOX, Recording
from .tables import Text

TITLE = "EyeLink ASC"

_SIGN = re.compile(r"\*\* (CONVERTED FROM|TYPE: EDF)|MSG\s+\d|EFIX [LR]\s")
_NUMBER = r"-?\d+(?:\.\d+)?"
_MESSAGE = re.compile(rf"MSG\s+({_NUMBER})\s+(?:({_NUMBER})\s+)?(.*)")
_IMAGE = re.compile(rf"!V\s+IMGLOAD\s+(FILL|CENTER|TOP_LEFT)\s+(.+?)((?:\s+{_NUMBER}){{0,4}})$", re.IGNORECASE)
_TOGETHER_MS = 50
"""Images that are loaded within this time make one display."""


@dataclass(frozen=True)
class _Picture:
    """An empty name stands for a cleared screen."""

    time: float
    name: str = ""
    box: tuple[float, ...] = (math.nan,) * 4
    centred: bool = False
    own_size: bool = False


@dataclass
class _Trial:
    named: bool = False
    start: float = math.nan
    pictures: list[_Picture] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    gaze: array = field(default_factory=lambda: array("d"))
    """Six numbers a row: start, end, x, y, and a fixation's duration and eye (1 for the right) or a sample's x2, y2."""


class _Parser:
    def __init__(self, text: Text, samples: bool):
        self.trials = [_Trial()]
        self.screen: tuple[int, int] | None = None
        self.corner = (0.0, 0.0)
        self.eyes = ["LEFT"]
        with text.open() as file:
            for number, line in enumerate(file, 1):
                try:
                    if line[0].isdigit():
                        if samples:
                            self._sample(line.split())
                    elif line.startswith("MSG"):
                        self._message(line.strip())
                    elif line.startswith(("START", "EVENTS", "SAMPLES") if samples else ("EFIX", "START", "EVENTS")):
                        self._event(line.split(), text)
                except (ValueError, IndexError, OverflowError) as error:
                    raise UserError(f"{text}, line {number} is damaged: {line.strip()[:80]!r}.") from error

    def _sample(self, cells: list[str]) -> None:
        if math.isnan(self.trials[-1].start):
            return  # Calibration reports have lines of numbers too.
        time, eye = float(cells[0]), (_number(cells[1]), _number(cells[2]))
        other = (_number(cells[4]), _number(cells[5])) if len(self.eyes) == 2 else (math.nan, math.nan)
        self.trials[-1].gaze.extend((time, time, *(eye + other if self.eyes[0] == "LEFT" else other + eye)))

    def _event(self, cells: list[str], text: Text) -> None:
        if cells[0] == "EFIX":
            start, end, duration, x, y = map(_number, cells[2:7])
            self.trials[-1].gaze.extend((start, end, x, y, duration, "LR".index(cells[1])))
        elif cells[0] == "START":
            if not self.trials[-1].named and not math.isnan(self.trials[-1].start):
                self.trials.append(_Trial())
            if math.isnan(self.trials[-1].start):
                self.trials[-1].start = float(cells[1])
            self.eyes = [eye for eye in ("LEFT", "RIGHT") if eye in cells] or self.eyes
        elif cells[1] in ("HREF", "PUPIL"):
            raise UserError(f"{text} has {cells[1]} positions, not places on the screen. Convert it again with -sg.")

    def _message(self, line: str) -> None:
        if not (message := _MESSAGE.match(line)):
            return
        # A number before the text says how much earlier the thing happened.
        time, words, trial = float(message[1]) - float(message[2] or 0), message[3].split(), self.trials[-1]
        if words[:1] == ["TRIALID"]:
            if trial.named or trial.gaze:
                self.trials.append(_Trial())
            self.trials[-1].named = True
        elif words[:1] in (["DISPLAY_COORDS"], ["GAZE_COORDS"]):
            left, top, right, bottom = map(float, re.findall(_NUMBER, message[3]))
            # Some programs give the last pixel, and others the size.
            self.screen = (2 * math.ceil((right - left) / 2), 2 * math.ceil((bottom - top) / 2))
            self.corner = (left, top)
        elif words[:2] == ["!V", "TRIAL_VAR"] and len(words) > 2:
            trial.variables[words[2]] = " ".join(words[3:])
        elif words[:2] == ["!V", "CLEAR"]:
            trial.pictures.append(_Picture(time))
        elif image := _IMAGE.match(message[3]):
            trial.pictures.append(self._picture(time, image[1].upper(), image[2].strip('"'), image[3].split()))

    def _picture(self, time: float, mode: str, name: str, given: list[str]) -> _Picture:
        if mode == "FILL":
            return _Picture(time, name, (*self.corner, *(self.screen or (math.nan, math.nan))))
        if not given and mode == "CENTER" and self.screen:
            given = [str(corner + size / 2) for corner, size in zip(self.corner, self.screen, strict=True)]
        box = (*map(float, given), *(math.nan,) * 4)[:4]
        return _Picture(time, name, box, mode == "CENTER", len(given) < 4)


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if not any(map(_SIGN.match, text.head)):
        return None
    samples = settings.rows == "samples"
    parsed = _Parser(text, samples)
    if not samples and not any(trial.gaze for trial in parsed.trials):
        parsed, samples = _Parser(text, True), True
    trials = [trial for trial in parsed.trials if trial.gaze]
    if not trials:
        raise UserError(f"{text} has neither fixations (EFIX lines) nor gaze samples.")
    parts = [np.frombuffer(trial.gaze).reshape(-1, 6) for trial in trials]
    pictures, shown = [_Picture(math.nan)], []
    for trial, part in zip(trials, parts, strict=True):
        places = _shown(trial.pictures, part[:, 1], part[:, 2:4])
        shown.append(np.where(places < 0, 0, places + len(pictures)))
        pictures += trial.pictures
    which, in_trial = np.concatenate(shown), np.repeat(np.arange(len(trials)), list(map(len, parts)))
    rows = pd.DataFrame(np.vstack(parts), columns=["start", "end", "x", "y", "x2", "y2"]).assign(trial=in_trial + 1)
    if samples:
        rows = both_eyes(rows, settings.eye)
    else:
        rows = rows.assign(duration_ms=rows["x2"], eye=pd.Categorical.from_codes(rows["y2"].astype(int), ["L", "R"]))
    rows[["x", "y"]] -= np.array(parsed.corner)
    if any(picture.name for picture in pictures):
        rows["image"] = pd.Categorical([picture.name for picture in pictures])[which]
        rows[BOX] = np.array([picture.box for picture in pictures])[which] - (*parsed.corner, 0, 0)
        rows[["centred", "own_size"]] = np.array([(picture.centred, picture.own_size) for picture in pictures])[which]
    # An image that is logged after its trial was there from the start.
    begins = np.array([np.fmin(trial.start, part[0, 0]) for trial, part in zip(trials, parts, strict=True)])[in_trial]
    loaded = np.array([picture.time for picture in pictures])[which]
    rows["onset_ms"] = (rows["start"] - np.where(loaded <= rows["end"], np.fmax(loaded, begins), begins)).clip(lower=0)
    variables = pd.DataFrame([trial.variables for trial in trials], range(len(trials))).fillna("").astype("category")
    return Recording(
        text.path,
        TITLE,
        rows.drop(columns=["start", "end", "x2", "y2"]),
        variables.iloc[in_trial].reset_index(drop=True),
        frame="screen",
        screen=parsed.screen,
        samples=samples,
        viewer=text.path.stem,
        header=tuple(variables),
    )


def _shown(pictures: list[_Picture], ends: NDArray, points: NDArray) -> NDArray[np.intp]:
    """Which picture each row was on when it ended, or -1. Of a display's several, the last that lies under it."""
    which = np.full(len(ends), -1)
    late = all(picture.time > ends.max() for picture in pictures if picture.name)
    distance, began = np.full(len(ends), np.inf), -math.inf
    for place, picture in sorted(enumerate(pictures), key=lambda entry: entry[1].time):
        if late and not picture.name:
            continue
        after = np.full(len(ends), True) if late else ends >= picture.time
        if not picture.name or (picture.time - began > _TOGETHER_MS and not late):
            distance[after], began = np.inf, picture.time
        own = _distance(picture, points)
        nearer = after & (own <= distance)
        which[nearer], distance[nearer] = place, own[nearer]
    return which


def _distance(picture: _Picture, points: NDArray) -> NDArray:
    """From each point to the picture, or to its anchor where only the image knows its size."""
    anchor, size = np.array(picture.box[:2]), np.nan_to_num(picture.box[2:])
    offsets = points - (anchor - size / 2 * picture.centred)
    before = 1e6 if picture.own_size and not picture.centred else 1
    outside = np.maximum(-offsets, 0) * before + np.maximum(offsets - size, 0)
    return np.nan_to_num(np.hypot(*outside.T), nan=np.inf, posinf=np.inf)


def _number(cell: str) -> float:
    return math.nan if cell == "." else float(cell)
