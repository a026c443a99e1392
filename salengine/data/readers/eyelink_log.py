"""The lines of an EyeLink ASC file, sorted into trials."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...errors import UserError
from ..names import has_image_ending
from . import messages
from .text import Text

_EVENT_LINE = re.compile(rb"\n(?!\d)[^\n]*")
_NUMBER = r"-?\d+(?:\.\d+)?"
_MESSAGE = re.compile(rf"MSG\s+({_NUMBER})\s+(?:({_NUMBER})\s+)?(.*)")
_IMGLOAD = re.compile(r"!V\s+IMGLOAD\s+(FILL|CENTER|TOP_LEFT)\s+(.+)", re.IGNORECASE)
_SAME_MOMENT_MS = 100
"""Some experiments begin each trial with both `start_trial` and `TRIALID`."""
_LONGEST_MESSAGE = 2000


@dataclass(frozen=True)
class Picture:
    """An empty name stands for a cleared screen."""

    time: float
    name: str = ""
    box: tuple[float, ...] = (math.nan,) * 4
    centred: bool = False
    own_size: bool = False


@dataclass
class Trial:
    """Times are in ms on the tracker's clock, and NaN until a line gives them."""

    announced: bool = False
    """A message began it, so it may hold several blocks of recording."""
    start: float = math.nan
    end: float = math.nan
    """Of the recording."""
    marked_start: float = math.nan
    marked_end: float = math.nan
    """From `start_trial` and `stop_trial`."""
    sync_time: float = math.nan
    pictures: list[Picture] = field(default_factory=list)
    mentioned: list[Picture] = field(default_factory=list)
    """Images that the experimenter's own messages say have appeared."""
    variables: dict[str, str] = field(default_factory=dict)
    fixations: list[tuple[float, ...]] = field(default_factory=list)
    """Start, end, duration, x, y, and 1 for the right eye."""
    blinks: list[tuple[str, float, float]] = field(default_factory=list)
    """Eye, start and end."""
    eyes: tuple[str, ...] = ("LEFT",)
    samples: list[tuple[tuple[str, ...], slice]] = field(default_factory=list)
    """The recorded eyes, and where a run of sample lines lies in the file."""


class Log:
    """Sample lines are only located, since most files have the tracker's own fixations."""

    def __init__(self, text: Text):
        self.trials = [Trial()]
        self.screen: tuple[int, int] | None = None
        self.corner = (0.0, 0.0)
        self.has_blinks = False
        """Whether the conversion kept the events that tell data loss."""
        self.not_gaze: dict[str, str] = {}
        """For EVENTS or SAMPLES that are not places on the screen, what they are."""
        self._recording, self._eyes = False, self.trials[0].eyes
        self._variables: list[messages.Variable] = []
        self._images: list[messages.Variable] = []
        for samples, line in _lines(text.data):
            if self._recording and samples.stop > samples.start:
                self.trials[-1].samples.append((self._eyes, samples))
            try:
                self._read(line)
            except (ValueError, IndexError, OverflowError) as error:
                number = text.data.count(b"\n", 0, samples.stop + 1) + 1
                raise UserError(f"{text}, line {number} is damaged: {line[:80]!r}.") from error
        for trial, own in zip(self.trials, messages.variables_by_trial(self._variables, len(self.trials)), strict=True):
            trial.variables = own
        self._fall_back_on_mentions()

    def _read(self, line: str) -> None:
        kind, *cells = line.split() or [""]
        trial = self.trials[-1]
        if kind == "MSG":
            self._message(line[:_LONGEST_MESSAGE])
        elif kind == "EFIX":
            start, end, duration, x, y = (math.nan if cell == "." else float(cell) for cell in cells[1:6])
            trial.fixations.append((start, end, duration, x, y, ("L", "R").index(cells[0])))
        elif kind in ("EBLINK", "ESACC"):
            self.has_blinks = True
            if kind == "EBLINK":
                trial.blinks.append((cells[0], float(cells[1]), float(cells[2])))
        elif kind == "START":
            self._start_recording(float(cells[0]), tuple(eye for eye in ("LEFT", "RIGHT") if eye in cells))
        elif kind == "END":
            self._recording, trial.end = False, float(cells[0])
        elif kind in ("EVENTS", "SAMPLES") and cells[0] in ("HREF", "PUPIL"):
            self.not_gaze[kind] = cells[0]

    def _start_recording(self, time: float, eyes: tuple[str, ...]) -> None:
        if not self.trials[-1].announced and not math.isnan(self.trials[-1].start):
            self.trials.append(Trial())
        trial = self.trials[-1]
        self._recording, self._eyes = True, eyes or self._eyes
        trial.eyes = self._eyes
        if math.isnan(trial.start):
            trial.start = time

    def _message(self, line: str) -> None:
        if not (message := _MESSAGE.match(line)):
            return
        # A number before the text says how much earlier the thing happened.
        time, text = float(message[1]) - float(message[2] or 0), message[3]
        words, trial = text.split(), self.trials[-1]
        if variable := messages.VARIABLE.match(text):
            self._variables.append((self._last_trial(), variable[1], variable[2]))
        elif image := _IMGLOAD.match(text):
            trial.pictures.append(self._picture(time, image[1].upper(), image[2]))
        elif words[:2] == ["!V", "CLEAR"]:
            trial.pictures.append(Picture(time))
        elif words[:1] in (["DISPLAY_COORDS"], ["GAZE_COORDS"]):
            left, top, right, bottom = map(float, re.findall(_NUMBER, text))
            # Some programs give the last pixel, and others the size.
            size = (2 * math.ceil((right - left) / 2), 2 * math.ceil((bottom - top) / 2))
            self.screen, self.corner = size if min(size) > 0 else None, (left, top)
        elif not text.startswith("!"):
            self._mark(time, text)
            self._mention(time, text)

    def _mark(self, time: float, text: str) -> None:
        trial = self.trials[-1]
        if text.startswith("TRIALID"):
            just_begun = time - trial.marked_start < _SAME_MOMENT_MS
            if (trial.announced or trial.fixations or trial.samples) and not just_begun:
                self._next_trial(time)
            self.trials[-1].announced = True
        elif messages.TRIAL_START.match(text):
            if not math.isnan(trial.marked_start) or (not math.isnan(trial.start) and not self._recording):
                self._next_trial(time)
            self.trials[-1].marked_start = time
            self.trials[-1].announced |= not self._recording
        elif messages.TRIAL_STOP.match(text):
            trial.marked_end = time
        elif text.startswith("SYNCTIME") and math.isnan(trial.sync_time):
            trial.sync_time = time

    def _next_trial(self, time: float) -> None:
        self.trials.append(Trial(start=time if self._recording else math.nan, eyes=self._eyes))

    def _last_trial(self) -> int:
        """Its index, or -1 before the first has begun."""
        begun = self.trials[-1].announced or not math.isnan(self.trials[-1].start)
        return len(self.trials) - 1 if begun else -1

    def _mention(self, time: float, text: str) -> None:
        image, other_words = messages.image_in(text)
        if not image:
            return
        if messages.DISAPPEARS.search(other_words):
            self.trials[-1].mentioned += [Picture(time)] if self.trials[-1].mentioned else []
        elif self._recording and (not other_words or messages.APPEARS.search(other_words)):
            self.trials[-1].mentioned.append(Picture(time, image))
        else:
            self._images.append((self._last_trial(), "image", image))

    def _fall_back_on_mentions(self) -> None:
        """Data Viewer's messages come first, since they give the image's place."""
        if any(picture.name for trial in self.trials for picture in trial.pictures):
            return
        in_variables = any(has_image_ending(value) for _, _, value in self._variables)
        named = messages.variables_by_trial([] if in_variables else self._images, len(self.trials))
        for trial, own in zip(self.trials, named, strict=True):
            trial.pictures = trial.mentioned or [Picture(-math.inf, name) for name in own.values()]

    def _picture(self, time: float, mode: str, arguments: str) -> Picture:
        """The arguments are a name, which may have spaces, and up to four numbers."""
        name = arguments
        given: list[float] = []
        while len(given) < 4 and len(parts := name.rsplit(maxsplit=1)) == 2 and re.fullmatch(_NUMBER, parts[1]):
            name, given = parts[0], [float(parts[1]), *given]
        name = name.strip('"')
        if mode == "FILL":
            return Picture(time, name, (*self.corner, *(self.screen or (math.nan, math.nan))))
        if not given and mode == "CENTER" and self.screen:
            given = [corner + size / 2 for corner, size in zip(self.corner, self.screen, strict=True)]
        box = (*given, *(math.nan,) * 4)[:4]
        return Picture(time, name, box, centred=mode == "CENTER", own_size=len(given) < 4)


def _lines(data: bytes) -> Iterator[tuple[slice, str]]:
    """Each line that is not a sample, with the place of the sample lines before it."""
    end = data.find(b"\n") % (len(data) + 1)
    yield slice(0, -1), data[:end].decode().strip()
    for found in _EVENT_LINE.finditer(data, end):
        yield slice(end, found.start()), found[0].decode().strip()
        end = found.end()
    yield slice(end, len(data)), ""
