"""Trials from the messages that an experiment logs between the gaze, as PyGaze, OpenSesame and PsychoPy write them."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from operator import itemgetter

import numpy as np
import pandas as pd

from ..names import has_image_ending
from .recording import Recording

Message = tuple[float, str]
"""The time in ms, and the text."""
Variable = tuple[int, str, str]
"""The last trial that had begun, from 0, or -1 before the first; then the name and the value."""


def _marker(verbs: str, noun: str) -> re.Pattern[str]:
    return re.compile(rf"(({verbs})[ _-]?{noun}|{noun}[ _-]?({verbs}))(?!_?[a-z])", re.IGNORECASE)


TRIAL_START, TRIAL_STOP = _marker("start|begin", "trial"), _marker("stop|end", "trial")
VARIABLE = re.compile(r"(?:var|!V\s+TRIAL_VAR)\s+(\S+)\s*(.*)", re.IGNORECASE)
APPEARS = re.compile(r"(?<![a-z])(on|onset|start|show|shown|showing|display|SYNCTIME)(?![a-z])", re.IGNORECASE)
DISAPPEARS = re.compile(r"(?<![a-z])(off|offset|stop|end|hide)(?![a-z])", re.IGNORECASE)
_RECORDING_START, _RECORDING_STOP = _marker("start", "recording"), _marker("stop", "recording")


@dataclass
class Showing:
    """One image's time on the screen, in ms on the clock of the gaze."""

    start: float
    end: float = math.inf
    image: str = ""
    variables: dict[str, str] = field(default_factory=dict)


def image_in(message: str) -> tuple[str, str]:
    """The image that a message names, or empty text, and the message's other words."""
    words = message.split()
    last = next((at for at, word in enumerate(words) if has_image_ending(word.strip("\"'"))), None)
    if last is None:
        return "", message
    before, after = " ".join(words[:last]), words[last + 1 :]
    # A message that is nothing but a file's name may have spaces in it.
    if not after and not re.search(r"[:=_]|image|stim|trial", before, re.IGNORECASE) and not _is_event(before):
        return message.strip("\"' "), ""
    label, _, name = words[last].strip("\"'").rpartition("=")
    return name, " ".join([before, label, *after])


def _is_event(words: str) -> bool:
    return bool(APPEARS.search(words) or DISAPPEARS.search(words))


def variables_by_trial(variables: Sequence[Variable], trial_count: int) -> list[dict[str, str]]:
    """A variable belongs to the trial that it follows, unless the experiment logs it ahead of its trials."""
    first_seen = {name for trial, name, _ in variables if trial < 0}
    ahead = first_seen - {name for trial, name, _ in variables if trial == trial_count - 1}
    found: list[dict[str, str]] = [{} for _ in range(trial_count)]
    for trial, name, value in variables:
        if 0 <= (owner := trial + (name in ahead)) < trial_count:
            found[owner][name] = value
    for earlier, later in pairwise(found):
        later |= {name: earlier[name] for name in ahead if name in earlier and name not in later}
    return found


def showings_from(messages: Iterable[Message]) -> list[Showing]:
    """A trial runs from its start message to its stop message. Without those, each image's message starts one."""
    ordered = sorted(((time, text.strip()) for time, text in messages if math.isfinite(time)), key=itemgetter(0))
    marked = any(TRIAL_START.match(text) for _, text in ordered)
    starts, stops = (TRIAL_START, TRIAL_STOP) if marked else (_RECORDING_START, _RECORDING_STOP)
    trials: list[Showing] = []
    images: list[Message] = []
    variables: list[Variable] = []
    for time, text in ordered:
        if variable := VARIABLE.match(text):
            variables.append((len(trials) - 1, variable[1], variable[2]))
            continue
        if trials and (starts.match(text) or stops.match(text)):
            trials[-1].end = min(trials[-1].end, time)
        if starts.match(text):
            trials.append(Showing(time))
        image, other_words = image_in(text)
        if image:
            images.append((time, "" if DISAPPEARS.search(other_words) else image))
    if not trials:
        return _image_showings(images, Showing(-math.inf))
    for trial, own in zip(trials, variables_by_trial(variables, len(trials)), strict=True):
        trial.variables = own
    return _with_images(trials, images)


def _with_images(trials: list[Showing], images: Sequence[Message]) -> list[Showing]:
    """An image that is named during a trial appears then. One that is named between trials fills a trial."""
    starts = [trial.start for trial in trials]
    during: list[list[Message]] = [[] for _ in trials]
    between: list[Variable] = []
    for time, image in images:
        last = bisect_right(starts, time) - 1
        if last >= 0 and time < trials[last].end:
            during[last].append((time, image))
        elif image:
            between.append((last, "image", image))
    showings = []
    for trial, own, named in zip(trials, during, variables_by_trial(between, len(trials)), strict=True):
        showings += _image_showings(own, trial) or [replace(trial, image=named.get("image", ""))]
    return showings


def _image_showings(images: Sequence[Message], trial: Showing) -> list[Showing]:
    """Each image lasts until the next such message, of which one with empty text only ends it."""
    ends = [*(time for time, _ in images), trial.end][1:]
    return [
        Showing(time, end, image, trial.variables) for (time, image), end in zip(images, ends, strict=True) if image
    ]


def in_showings(recording: Recording, showings: Sequence[Showing]) -> Recording:
    """Give each row, by its clock_ms, its trial, onset, image and variables. A fixation goes by when it ends."""
    if not showings:
        return recording
    # Times that came from seconds are rounded, so that the sample at a trial's very start is not a hair too early.
    rows, clock = recording.rows, recording.rows["clock_ms"].to_numpy(float).round(3)
    starts, ends = np.array([(one.start, one.end) for one in showings], float).round(3).T
    lengths = rows["duration_ms"].fillna(0).to_numpy() if "duration_ms" in rows else 0
    # A fixation that ends just as the next image appears was not on that image.
    last_moment = np.maximum(clock, clock + lengths - 1)
    which = np.searchsorted(starts, last_moment, "right") - 1
    shown = (which >= 0) & (clock <= ends[which])
    which = np.maximum(which, 0).astype(np.int32)
    rows = rows.drop(columns="clock_ms").assign(trial=which + 1, onset_ms=np.maximum(clock - starts[which], 0))
    if np.isfinite(ends).any():
        rows["trial_ms"] = np.where(np.isfinite(ends), ends - starts, np.nan).astype(np.float32)[which]
    if any(one.image for one in showings):
        rows["image"] = pd.Categorical([one.image for one in showings])[which]
    rows["shown"] = shown
    variables = variable_columns([one.variables for one in showings], which).set_axis(rows.index)
    others = recording.extra.reindex(rows.index).drop(columns=variables.columns, errors="ignore")
    header = (*recording.header, *(name for name in variables if name not in recording.header))
    return replace(recording, rows=rows, extra=pd.concat([others, variables], axis=1), header=header)


def variable_columns(variables: Sequence[dict[str, str]], which: np.ndarray) -> pd.DataFrame:
    """A column of categories for each variable, with the values of trial `which[i]` in row i."""
    names = dict.fromkeys(name for own in variables for name in own)
    columns = {name: pd.Categorical([own.get(name, "") for own in variables])[which] for name in names}
    return pd.DataFrame(columns, pd.RangeIndex(len(which)))


def messages_in(clock: pd.Series, texts: pd.Series) -> list[Message]:
    """From a column of categories that is empty or 0 between messages, or repeats the last one."""
    codes = texts.cat.codes
    news = (codes != codes.shift()) & ~texts.isin(["", "0"])
    return list(zip(clock[news], texts[news], strict=True))
