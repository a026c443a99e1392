"""What a viewer has looked at so far."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .static_map import Places, StaticMap, Values

MEMORY = 10
"""How many fixations the model remembers."""
FEATURES = 26
"""How many numbers `context` sums a history up in."""
_FAR_AWAY = np.complex64(9 + 9j)
"""Stands for a fixation that has not happened. No cue reaches that far."""
_LONGEST_COUNT = 20
"""The training data has hardly any longer scanpaths, so later fixations are treated as this one."""
_SHORTEST = 0.01
"""Added to lengths before their logarithm is taken. It is about a tracker's precision."""


@dataclass(frozen=True, eq=False)
class Histories:
    """Several viewers' pasts, or several moments of one. Each begins with the fixation that the trial started on."""

    recent: Places
    """(histories, MEMORY), from the present fixation backwards."""
    count: NDArray[np.intp]
    """How many fixations have followed the starting one."""

    def __len__(self) -> int:
        return len(self.count)

    def __getitem__(self, rows: NDArray | slice) -> Histories:
        return Histories(self.recent[rows], self.count[rows])

    @classmethod
    def along(cls, path: Places) -> Histories:
        """History i holds path[0] to path[i], and so predicts path[i + 1]."""
        padded = np.concatenate([np.full(MEMORY - 1, _FAR_AWAY), path])
        return cls(sliding_window_view(padded, MEMORY)[:, ::-1], np.arange(len(path)))

    @classmethod
    def at_start(cls, viewers: int) -> Histories:
        """Viewers who fixate the image's centre as it appears."""
        return cls.along(np.zeros(1, np.complex64))[np.zeros(viewers, np.intp)]

    @classmethod
    def join(cls, parts: list[Histories]) -> Histories:
        return cls(np.concatenate([part.recent for part in parts]), np.concatenate([part.count for part in parts]))

    def then(self, places: Places) -> Histories:
        """After one more fixation each."""
        return Histories(np.column_stack([places, self.recent[:, :-1]]), self.count + 1)

    @property
    def present(self) -> Places:
        return self.recent[:, 0]

    @property
    def previous(self) -> Places:
        """The fixation before the present one, or the present one if there is none."""
        return np.where(self.count > 0, self.recent[:, 1], self.present)

    @property
    def chosen(self) -> NDArray[np.bool_]:
        """Which entries of `recent` the viewer chose to look at, which the starting fixation is not."""
        return np.arange(MEMORY) < self.count[:, None]

    def mean(self, values: NDArray) -> NDArray:
        """Of (histories, MEMORY) values over the chosen fixations, drawn towards 0 while they are few."""
        return (values * self.chosen).sum(1) / (self.chosen.sum(1, dtype=np.float32) + 1)


def log_length(saccades: Places) -> Values:
    """From 0 for no movement to 1 for the image's longer side."""
    return np.asarray(np.log1p(np.abs(saccades) / np.float32(_SHORTEST)) / np.float32(np.log1p(1 / _SHORTEST)))


def context(histories: Histories, static: StaticMap) -> Values:
    """(histories, features): the summary of a history that sets the shape of each cue. Each is roughly within ±2."""
    recent, count, chosen = histories.recent, histories.count, histories.chosen
    cells = static.cells(recent)
    salience = static.salience.take(cells).clip(-4) - static.concentration
    saccades = (recent - np.roll(recent, -1, 1)) * chosen
    saccades[:, -1] = 0
    lengths = (log_length(saccades) - 0.55) * 5 * (saccades != 0)
    heading = np.exp(1j * np.angle(saccades)) * (saccades != 0)
    turn = heading[:, 0] * heading[:, 1].conj()
    nearest_earlier = log_length(recent[:, 2:] - recent[:, :1]).min(1).clip(max=1)
    features = [
        count == 0,
        count == 1,
        count == 2,
        np.log1p(count.clip(max=_LONGEST_COUNT)) - 1.5,
        np.full(len(count), static.concentration - 1.5) * 2,
        np.full(len(count), np.log(static.width / static.height).clip(-0.6, 0.6)) * 2,
        histories.present.real / static.width * 5,
        histories.present.imag / static.height * 5,
        np.abs(histories.present) * 8 - 1.5,
        histories.mean(np.abs(recent) - 0.2) * 15,
        salience[:, 0] * 0.7,
        salience[:, 1] * chosen[:, 1] * 0.7,
        salience[:, 2] * chosen[:, 2] * 0.7,
        histories.mean(salience),
        static.near.take(cells[:, 0]).clip(-4) - 1,
        static.far.take(cells[:, 0]).clip(-4) * 1.5 - 1,
        lengths[:, 0],
        lengths[:, 1],
        histories.mean(lengths) * 2,
        lengths.min(1),
        heading[:, 0].real,
        heading[:, 0].imag,
        (heading[:, 0] ** 2).real,
        histories.mean((heading**2).real) * 2,
        turn.real,
        nearest_earlier * 4 - 2.5,
    ]
    return np.stack(features, 1, dtype=np.float32)
