"""Images together with the fixations on them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ..errors import UserError
from ..files import protect_inputs
from ..words import counted, some
from .areas import AreaRule, Areas
from .exclusions import Exclusion, describe_exclusions
from .fixations import Fixations
from .images import Stimulus
from .import_errors import SettingNeeded

ASSUMED_PX_PER_DEGREE = 24.0
Offsets = Mapping[str, tuple[float, float]]
"""By viewer: recorded minus true x and y, in image pixels."""


class Trial(NamedTuple):
    """How well one viewer's one look at one image was recorded."""

    subject: str
    trial: str
    """Empty where trials have no numbers."""
    recorded: int
    """Fixations, whether on the image or off it."""
    off_image: int
    data_loss: float | None
    """The share of the trial, from 0 to 1, in which the tracker had no gaze. None where the file cannot tell."""
    duration_ms: float | None
    """For how long the image was shown, where the file tells."""


@dataclass(frozen=True)
class FileReport:
    """How one source of fixations was read."""

    path: Path
    format: str = ""
    header: tuple[str, ...] = ()
    """A table's columns."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column that plays each role, such as x or subject."""
    geometry: str = ""
    """A sentence on what x and y were taken to be."""
    kept: int = 0
    dropped: Mapping[str, int] = field(default_factory=dict)
    unmatched: tuple[str, ...] = ()
    """Its image names that fit no image, or several."""
    remarks: tuple[str, ...] = ()
    """A sentence for each conversion and conclusion, which the user should see."""
    error: str = ""
    """Why it could not be read."""
    remedy: str = ""
    """The settings that would mend the error, as `SettingNeeded` has them."""
    joined: tuple[str, ...] = ()
    """For a table of viewers or images, the columns that it added to the fixations."""
    detected_px_per_degree: float | None = None
    """The scale at which fixations were detected, if the source holds gaze samples."""

    @property
    def failure(self) -> UserError:
        return SettingNeeded(self.error, self.remedy) if self.remedy else UserError(self.error)


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    stimuli: tuple[Stimulus, ...]
    fixations: Mapping[str, Fixations] = field(default_factory=dict)
    """By image name. Every fixation lies on its image, and an image without any has no entry."""
    splits: Mapping[str, str] = field(default_factory=dict)
    """By image name: train, val or test."""
    px_per_degree: float | None = None
    dropped: Mapping[str, int] = field(default_factory=dict)
    """How many fixations were left out, by a reason that completes "12 fixations dropped: ..."."""
    problems: tuple[str, ...] = ()
    """A sentence for each file that was skipped."""
    files: tuple[FileReport, ...] = ()
    tags: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By image name."""
    areas: Areas = field(default_factory=dict)
    filtered: tuple[str, ...] = ()
    """Sentences on what a filter left out."""
    empty_viewings: Mapping[str, Fixations] = field(default_factory=dict)
    """By image name, a row for each trial that has no fixation left. Only its viewer and text columns have meaning."""
    exclusions: tuple[Exclusion, ...] = ()
    """Those that have been applied."""
    offsets: Offsets = field(default_factory=dict)
    """Those that have been subtracted."""
    window_ms: tuple[float, float] = (0, math.inf)
    """The time window that its fixations began in."""
    area_rule: AreaRule = field(default_factory=AreaRule)
    other_files: tuple[Path, ...] = ()
    """Inputs that are neither among its images nor its sources of gaze, such as a table of splits or of areas."""
    trials: Mapping[str, tuple[Trial, ...]] = field(default_factory=dict)
    """By image name, all that were imported. Filters and exclusions leave these as they are."""
    benchmark_blur_px: float | None = None
    """The blur that published scores on this data set use, where that is not one degree."""

    def __post_init__(self) -> None:
        protect_inputs(self)

    @property
    def degree_px(self) -> float:
        """Image pixels in one degree of visual angle, as known or else as assumed."""
        return self.px_per_degree or ASSUMED_PX_PER_DEGREE

    @property
    def blur_px(self) -> float:
        """Sigma of the blur that turns fixations into a heat map: one degree, unless a benchmark sets another."""
        return self.benchmark_blur_px or self.degree_px

    @property
    def fixated(self) -> tuple[Stimulus, ...]:
        return tuple(stimulus for stimulus in self.stimuli if stimulus.name in self.fixations)

    @property
    def viewed(self) -> tuple[Stimulus, ...]:
        """The images that someone saw, whether or not a fixation on them is left."""
        return tuple(s for s in self.stimuli if s.name in self.fixations or s.name in self.empty_viewings)

    @property
    def fixation_count(self) -> int:
        return sum(map(len, self.fixations.values()))

    @property
    def viewers(self) -> set[str]:
        """Those that have names."""
        return {name for found in self.fixations.values() for name in set(found.subject.tolist())} - {""}

    @property
    def paths(self) -> list[Path]:
        """Of all that it was read from."""
        return [*(stimulus.path for stimulus in self.stimuli), *(one.path for one in self.files), *self.other_files]

    def with_images(self, stimuli: Sequence[Stimulus]) -> Dataset:
        """Only these of its images, with their gaze."""
        names = {stimulus.name for stimulus in stimuli}
        return replace(
            self,
            stimuli=tuple(stimuli),
            fixations={name: found for name, found in self.fixations.items() if name in names},
            empty_viewings={name: rows for name, rows in self.empty_viewings.items() if name in names},
            splits={name: split for name, split in self.splits.items() if name in names},
            other_files=(*self.other_files, *(s.path for s in self.stimuli if s.name not in names)),
        )

    def in_split(self, *names: str) -> tuple[Stimulus, ...]:
        """The images of the named splits."""
        wanted = {name.lower() for name in names}
        chosen = tuple(stimulus for stimulus in self.stimuli if self.splits.get(stimulus.name) in wanted)
        if not chosen:
            known = ", ".join(sorted(set(self.splits.values())))
            have = f"its splits are {known}" if known else "it has no split.csv"
            raise UserError(f"{self.name} has no split named {' or '.join(map(repr, names))}: {have}.")
        return chosen

    def notes(self) -> list[str]:
        """Sentences that tell the user what was left out, and what was converted or concluded."""
        counts = (f"{counted(n, 'fixation')} dropped: {reason}." for reason, n in self.dropped.items())
        remarked: dict[str, list[str]] = {}
        for report in self.files:
            for remark in report.remarks:
                remarked.setdefault(remark, []).append(report.path.name)
        remarks = [f"{some(names, 1)}: {remark}" for remark, names in remarked.items()]
        if unmatched := list(dict.fromkeys(name for report in self.files for name in report.unmatched)):
            remarks.append(f"No one image fits {some(unmatched, 3)}.")
        corrected = [f"The offsets of {counted(len(self.offsets), 'viewer')} were corrected."] if self.offsets else []
        return [*describe_exclusions(self.exclusions), *corrected, *self.filtered, *counts, *remarks, *self.problems]
