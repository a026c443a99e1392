"""Fixations in image pixels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Fixations:
    """Parallel arrays, one entry a fixation, in the order of recording for each viewer.

    Pixel i spans the coordinates from i up to i + 1, counted from the top left corner.
    """

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    subject: NDArray[np.str_]
    """Empty where the file names no viewer."""
    duration_ms: NDArray[np.float64]
    """NaN where unknown."""
    extra: Mapping[str, NDArray] = field(default_factory=dict)
    """Further columns, such as a group or a condition. `onset_ms`, from the image's appearance, has floats.

    The others hold str objects, which rows share: arrays of characters would take gigabytes for a wide export.
    """

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: NDArray | slice) -> Fixations:
        extra = {name: column[rows] for name, column in self.extra.items()}
        return Fixations(self.x[rows], self.y[rows], self.subject[rows], self.duration_ms[rows], extra)

    @classmethod
    def join(cls, parts: Sequence[Fixations]) -> Fixations:
        """One after another. An extra column that a part lacks is empty text there, or NaN if it is numeric."""
        if len(parts) == 1:
            return parts[0]
        blanks = {n: np.nan if c.dtype.kind == "f" else "" for part in parts for n, c in part.extra.items()}
        return cls(
            np.concatenate([part.x for part in parts]),
            np.concatenate([part.y for part in parts]),
            np.concatenate([part.subject for part in parts]),
            np.concatenate([part.duration_ms for part in parts]),
            {n: np.concatenate([p.extra.get(n, np.full(len(p), b)) for p in parts]) for n, b in blanks.items()},
        )

    def pixels(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """(rows, columns), which index a map of the image's size."""
        return self.y.astype(np.intp), self.x.astype(np.intp)

    def relative(self, shape: tuple[int, int]) -> NDArray[np.float64]:
        """(n, 2) centres of the fixated pixels as x and y in 0..1, for an image of (height, width)."""
        rows, columns = self.pixels()
        return np.stack([(columns + 0.5) / shape[1], (rows + 0.5) / shape[0]], 1)
