"""The table of per-image scores, as arrays that sort and filter quickly."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from salengine.figures.numbers import number
from salengine.tables import write_table

if TYPE_CHECKING:
    from salengine.evaluation.results import Evaluation

Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Column:
    key: str
    title: str
    explanation: str
    values: NDArray
    """Text, or floats with NaN where there is none."""
    decimals: int = 3
    mean: float | None = None

    @property
    def numeric(self) -> bool:
        return self.values.dtype.kind == "f"

    def text(self, row: int) -> str:
        return number(self.values[row], self.decimals) if self.numeric else str(self.values[row])

    def sort_key(self) -> NDArray:
        """Numbers in the order of the values, with NaN for an empty cell."""
        if self.numeric:
            return self.values
        _, alphabetical_places = np.unique(np.strings.lower(self.values), return_inverse=True)
        return np.where(self.values == "", np.nan, alphabetical_places)


class Table:
    """One row for each image of an evaluation."""

    evaluation: Evaluation
    names: list[str]
    row_of: Mapping[str, int]
    columns: tuple[Column, ...]
    gain: NDArray
    """What the histogram shows."""
    _searchable: NDArray
    _sort_keys: Sequence[NDArray]

    @property
    def by_key(self) -> Mapping[str, Column]:
        return {column.key: column for column in self.columns}

    def rows(self, column: int, descending: bool, search: str = "", gain: tuple[float, float] | None = None) -> Rows:
        """In order, the rows that have every word of `search` and a gain in the range. Empty cells come last."""
        keep = np.ones(len(self.names), bool)
        for word in search.casefold().split():
            keep &= np.strings.find(self._searchable, word) >= 0
        if gain:
            keep &= (gain[0] <= self.gain) & (self.gain < gain[1])
        order = np.argsort(-self._sort_keys[column] if descending else self._sort_keys[column], kind="stable")
        return order[keep[order]]

    def save(self, path: Path, rows: Rows) -> None:
        """As CSV or xlsx, by the file's ending."""
        import pandas as pd

        write_table(pd.DataFrame({column.key: column.values[rows] for column in self.columns}), path)


class Ranking(Table):
    """One model's scores. Making one imports the engine's heavy libraries, so do it inside a job."""

    def __init__(self, evaluation: Evaluation, model: str):
        from salengine.evaluation.metrics import METRICS

        result, fixations = evaluation.result(model), evaluation.dataset.fixations
        self.evaluation = evaluation
        self.names = [stimulus.name for stimulus in evaluation.stimuli]
        self.row_of = {name: row for row, name in enumerate(self.names)}
        self.held_out = len(result.held_out)
        self.explained = evaluation.explained(model)
        means = result.means()
        self.metrics = tuple(
            Column(
                metric.key,
                metric.title,
                metric.explanation,
                np.array([result.per_image.get(name, {}).get(metric.key) for name in self.names], float),
                mean=means[metric.key],
            )
            for metric in METRICS
        )
        self.gain = self.metrics[0].values
        self.held_out_gain = np.where([name in result.trained_on for name in self.names], np.nan, self.gain)
        places = {name: place for place, name in enumerate(result.ranking(), 1)}
        notes = {name: "No fixations" for name in self.names if name not in fixations}
        notes |= dict.fromkeys(result.failed, "No map") | dict.fromkeys(result.trained_on, "Trained on")
        ranks = np.array([places.get(name) for name in self.names], float)
        counts = np.array([len(fixations.get(name, ())) for name in self.names], float)
        remarks = np.array([notes.get(name, "") for name in self.names])
        left_out = "Why an image is left out of the means: it has no fixations or no map, or the model learned from it."
        self.columns = (
            Column("rank", "#", "The image's place by information gain.", ranks, 0),
            Column("image", "Image", "The image's file.", np.array(self.names)),
            *self.metrics,
            Column("fixations", "Fix.", "How many fixations lie on the image.", counts, 0),
            Column("note", "Note", left_out, remarks),
        )
        self._searchable = np.array([f"{name}\n{notes.get(name, '')}".casefold() for name in self.names])
        self._sort_keys = [column.sort_key() for column in self.columns]


class PairedScores(Table):
    """Two models' information gain where both are held out. It only combines arrays, so it is made at once."""

    def __init__(self, a: Ranking, b: Ranking):
        self.evaluation, self.names, self.row_of = a.evaluation, a.names, a.row_of
        self.gain = a.held_out_gain - b.held_out_gain
        self.shared = np.isfinite(self.gain)
        self.a, self.b = (np.where(self.shared, one.gain, np.nan) for one in (a, b))
        by_lead = np.argsort(-self.gain, kind="stable")
        places = np.where(self.shared, by_lead.argsort() + 1, np.nan)
        self.columns = (
            Column("rank", "#", "The image's place by A's lead.", places, 0),
            a.columns[1],
            Column("ig_a", "A", "Model A's information gain.", self.a, 2),
            Column("ig_b", "B", "Model B's information gain.", self.b, 2),
            Column("difference", "A − B", "How many more bits per fixation A gains than B.", self.gain, 2),
        )
        self._searchable = a._searchable
        self._sort_keys = (places, a._sort_keys[1], self.a, self.b, self.gain)

    def rows(self, column: int, descending: bool, search: str = "", gain: tuple[float, float] | None = None) -> Rows:
        return super().rows(column, descending, search, gain or (-np.inf, np.inf))
