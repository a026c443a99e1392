"""EyeLink's ASC files. Images and their places come from Data Viewer's `!V IMGLOAD` messages, or from variables."""

from __future__ import annotations

import io
import math
import re
from itertools import groupby
from operator import itemgetter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import UserError
from ..import_settings import ImportSettings
from .columns import both_eyes
from .eyelink_log import Log, Picture, Trial
from .messages import variable_columns
from .recording import BOX, Recording
from .text import Text

TITLE = "EyeLink ASC"

_SIGN = re.compile(r"\*\* (CONVERTED FROM|TYPE: EDF)|MSG\s+\d+(\.\d+)?\s|EFIX [LR]\s")
_MISSING = re.compile(rb"\.(?<=\s\.)(?=\s)")
_TOGETHER_MS = 50
"""Images that are loaded within this time make one display."""

_Gaze = dict[str, NDArray]
"""One trial's columns. A DataFrame for each trial would take longer than reading it."""


def read(text: Text, settings: ImportSettings) -> Recording | None:
    if not any(map(_SIGN.match, text.head)):
        return None
    log = Log(text)
    samples = settings.rows == "samples" or not any(trial.fixations for trial in log.trials)
    if kind := log.not_gaze.get("SAMPLES" if samples else "EVENTS"):
        raise UserError(f"{text} has {kind} positions, not places on the screen. Convert it again with -sg.")
    if not any(trial.samples if samples else trial.fixations for trial in log.trials):
        raise UserError(f"{text} has no gaze samples{'' if settings.rows == 'samples' else ' and no EFIX lines'}.")
    trials, parts, pictures = [], [], [Picture(math.nan)]
    for trial in log.trials:
        gaze = _samples(text, trial, settings.eye) if samples else _fixations(trial)
        if gaze is not None:
            parts.append(_in_trial(gaze, trial, first_picture=len(pictures)))
            pictures += trial.pictures
            trials.append(trial)
    in_trial = np.repeat(np.arange(len(trials), dtype=np.int32), [len(part["x"]) for part in parts])
    columns = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    rows = pd.DataFrame(columns, copy=False)
    rows["trial"] = in_trial + 1
    rows["trial_ms"] = np.array([_length_ms(trial) for trial in trials], np.float32)[in_trial]
    if not samples:
        rows["eye"] = pd.Categorical.from_codes(rows["eye"].astype(int), ["L", "R"])
        if log.has_blinks:
            rows["data_loss"] = np.array([_data_loss(trial) for trial in trials])[in_trial]
    if any(log.corner):
        rows[["x", "y"]] -= np.array(log.corner)
    _add_pictures(rows, pictures, log.corner)
    variables = variable_columns([trial.variables for trial in trials], in_trial)
    return Recording(
        text.path,
        TITLE,
        rows,
        variables,
        frame="screen",
        screen=log.screen,
        samples=samples,
        viewer=text.stem,
        header=tuple(variables),
    )


def _fixations(trial: Trial) -> _Gaze | None:
    fixations = trial.fixations
    if not fixations:
        if math.isnan(trial.start) or not (trial.announced or trial.variables):
            return None
        # The tracker lost the eyes throughout, but the trial took place.
        last = np.fmax(trial.start, np.fmin(trial.end, trial.marked_end))
        fixations = [(last, last, math.nan, math.nan, math.nan, -1)]
    gaze = dict(zip(("start", "end", "duration_ms", "x", "y", "eye"), np.array(fixations).T, strict=True))
    return gaze | {"placeholder": gaze["eye"] < 0}


def _samples(text: Text, trial: Trial, wanted_eye: str) -> _Gaze | None:
    """A line has the time, and then x, y and the pupil's size for each recorded eye."""
    parts = []
    for eyes, runs in groupby(trial.samples, itemgetter(0)):
        places = [place for _, place in runs]
        lines = b"".join(memoryview(text.data)[place] for place in places)
        lines = _MISSING.sub(b"nan", lines) if b" ." in lines or b"\t.\t" in lines else lines
        try:
            part = np.loadtxt(io.BytesIO(lines), usecols=(0, 1, 2, 4, 5)[: 1 + 2 * len(eyes)], ndmin=2)
        except ValueError as error:
            line = text.data.count(b"\n", 0, places[0].start) + 2
            raise UserError(f"{text} has a damaged sample in the trial that begins at line {line}.") from error
        if len(eyes) == 2:
            part = both_eyes(pd.DataFrame(part, columns=["start", "x", "y", "x2", "y2"]), wanted_eye).to_numpy()
        elif wanted_eye not in ("auto", eyes[0].lower()):
            part[:, 1:] = math.nan
        parts.append(part)
    return dict(zip(("start", "x", "y"), np.vstack(parts).T, strict=True)) if parts else None


def _in_trial(gaze: _Gaze, trial: Trial, first_picture: int) -> _Gaze:
    """With onset_ms, shown, and the number of each row's picture, which is 0 for none."""
    starts = gaze.pop("start")
    ends = gaze.pop("end", starts)
    which = _picture_under(trial.pictures, ends, np.stack([gaze["x"], gaze["y"]], 1))
    loaded = np.array([*(picture.time for picture in trial.pictures), math.nan])[which]
    marked = _marked_onset(trial)
    begins = np.fmax(marked, np.fmin(trial.start, starts[0]))
    # An image that is logged after its trial was there from the start.
    zero = np.where(loaded <= ends, np.fmax(loaded, begins), begins)
    return gaze | {
        "onset_ms": np.maximum(starts - zero, 0),
        "shown": ~((ends < marked) | (starts > trial.marked_end)),
        "picture": np.where(which < 0, 0, which + first_picture).astype(np.int32),
    }


def _marked_onset(trial: Trial) -> float:
    """SYNCTIME marks when the display appeared. In a sequence of displays, it does not say which."""
    times = [picture.time for picture in trial.pictures if picture.name]
    sequence = bool(times) and max(times) - min(times) > _TOGETHER_MS
    return trial.marked_start if sequence else float(np.fmax(trial.sync_time, trial.marked_start))


def _span(trial: Trial) -> tuple[float, float]:
    """When the trial's first image appeared, and when the trial ended."""
    end = float(np.fmin(trial.marked_end, trial.end))
    loaded = min((picture.time for picture in trial.pictures if picture.name and picture.time < end), default=math.nan)
    return float(np.fmax.reduce([trial.start, _marked_onset(trial), loaded])), end


def _length_ms(trial: Trial) -> float:
    """Unknown for a sequence of displays, whose images each had a part of it."""
    start, end = _span(trial)
    later = [picture for picture in trial.pictures if start + _TOGETHER_MS < picture.time < end]
    if any(picture.name for picture in later):
        return math.nan
    return min((picture.time for picture in later), default=end) - start


def _data_loss(trial: Trial) -> float:
    """EyeLink calls every stretch without a pupil a blink. Of two eyes, the better one counts."""
    start, end = _span(trial)
    if not end > start:
        return math.nan
    lost_ms = dict.fromkeys((eye[0] for eye in trial.eyes), 0.0)
    for eye, first, last in trial.blinks:
        lost_ms[eye] = lost_ms.get(eye, 0) + max(0, min(last, end) - max(first, start))
    return min(lost_ms.values()) / (end - start) if trial.fixations or trial.blinks else 1.0


def _add_pictures(rows: pd.DataFrame, pictures: list[Picture], corner: tuple[float, float]) -> None:
    which = rows.pop("picture").to_numpy()
    if not any(picture.name for picture in pictures):
        return
    rows["image"] = pd.Categorical([picture.name for picture in pictures])[which]
    boxes = np.array([picture.box for picture in pictures]) - (*corner, 0, 0)
    for name, column in zip(BOX, boxes.T, strict=True):
        rows[name] = column.astype(np.float32)[which]
    rows["centred"] = np.array([picture.centred for picture in pictures])[which]
    rows["own_size"] = np.array([picture.own_size for picture in pictures])[which]


def _picture_under(pictures: list[Picture], ends: NDArray, points: NDArray) -> NDArray[np.intp]:
    """Which picture each row was on when it ended, or -1. Of a display's several, the last that lies under it."""
    which = np.full(len(ends), -1)
    logged_late = all(picture.time > ends.max() for picture in pictures if picture.name)
    nearest, display_began = np.full(len(ends), np.inf), -math.inf
    for number, picture in sorted(enumerate(pictures), key=lambda entry: entry[1].time):
        if logged_late and not picture.name:
            continue
        after = np.full(len(ends), True) if logged_late else ends >= picture.time
        if not picture.name or (picture.time - display_began > _TOGETHER_MS and not logged_late):
            nearest[after], display_began = np.inf, picture.time
        distance = _distance(picture, points) if len(pictures) > 1 else np.zeros(len(ends))
        nearer = after & (distance <= nearest)
        which[nearer], nearest[nearer] = number, distance[nearer]
    return which


def _distance(picture: Picture, points: NDArray) -> NDArray:
    """From each point to the picture, or to its anchor where only the image knows its size."""
    anchor, size = np.array(picture.box[:2]), np.nan_to_num(picture.box[2:])
    offsets = points - (anchor - size / 2 * picture.centred)
    # A point above or left of a top left corner cannot be on that image, however large it is.
    weight_before = 1e6 if picture.own_size and not picture.centred else 1
    outside = np.maximum(-offsets, 0) * weight_before + np.maximum(offsets - size, 0)
    return np.nan_to_num(np.hypot(*outside.T), nan=np.inf, posinf=np.inf)
