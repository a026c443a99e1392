"""The field's measures of areas of interest as tables: by trial, by viewer and by group, with transitions and time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..data.area_hits import area_cover, area_hits
from ..data.dataset import Dataset
from ..data.names import natural
from ..data.trial_measures import MEASURES
from ..data.viewings import VIEWER
from ..errors import UserError
from ..progress import SILENT, Progress
from ..results import Result
from ..words import text_table
from .area_values import AreaValues, measure_area_values, time_courses, trial_ends
from .conditions import names_of_areas
from .question import MEASURE_TABLES
from .results import Condition, GroupMean
from .testing import group_means
from .trials import Showing, Trials, list_trials

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ELSEWHERE = "(elsewhere)"
_SUMMARISED = ("dwell_ms", "dwell_share", "fixations", "looked", "latency_ms", "revisits", "dwell_for_size")


@dataclass(frozen=True, eq=False, repr=False)
class AreaMeasures(Result):
    """Dwell, counts, latency, revisits and transitions of every area.

    Columns that end in `_chance` say what the area's size alone would give.
    """

    by: str
    """The title of the groups' column; empty without groups."""
    groups: tuple[str, ...]
    _trials: Trials
    _areas: Mapping[str, AreaValues]

    def trials(self) -> pd.DataFrame:
        """A row for each trial and area. Without a look, `first_fixation_ms` is empty, and censored at `end_ms`."""
        tables = []
        for name, values in self._areas.items():
            measures = {key: column for key, column in values.measures.items() if key != "latency_ms"}
            measures |= {"first_fixation_ms": values.first_fixation_ms, "end_ms": trial_ends(self._trials)}
            table = pd.DataFrame({"area": name, **measures, **_chance_columns(values)})
            labels = self._labels.drop(columns=table.columns, errors="ignore")
            tables.append(pd.concat([labels, table], axis=1)[table["looked"].notna()])
        return pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)

    def viewers(self) -> pd.DataFrame:
        """A row for each viewer and area (and group), with means over their trials."""
        keys, tables = list(dict.fromkeys(filter(None, [VIEWER, self.by]))), []
        for name, values in self._areas.items():
            table = pd.DataFrame({**values.measures, "first_fixation_ms": values.first_fixation_ms})
            table = table.assign(**_chance_columns(values))[table["looked"].notna()]
            grouped = table.groupby([self._labels[key] for key in keys], sort=False)
            tables.append(pd.concat([grouped.size().rename("trials"), grouped.mean()], axis=1).assign(area=name))
        table = pd.concat(tables).set_index("area", append=True).reset_index()
        order = sorted(range(len(table)), key=lambda row: natural(table[VIEWER].iat[row]))
        return table.iloc[order].reset_index(drop=True)

    def means(self) -> pd.DataFrame:
        """A row for each area, measure and group, with n, mean, SD and the 95% interval over viewers."""
        rows = [
            (
                one.concept,
                one.measure,
                one.condition,
                one.n,
                one.mean,
                one.sd,
                *(one.interval or [np.nan] * 2),
                one.chance,
            )
            for one in self._means
        ]
        return pd.DataFrame(rows, columns=["area", "measure", "group", "n", "mean", "sd", "low", "high", "chance"])

    def transitions(self) -> pd.DataFrame:
        """A row for each trial and ordered pair of areas, with how often a fixation in one followed one in the other.

        Where areas overlap, a fixation belongs to the smallest. Outside all of them, it is `ELSEWHERE`.
        """
        rows = [row for showing in self._trials.showings for row in _transitions(showing, self._areas)]
        counts = pd.DataFrame(rows, columns=["row", "from", "to", "transitions", "transitions_chance"])
        labels = self._labels.drop(columns=counts.columns, errors="ignore").iloc[counts["row"]].reset_index(drop=True)
        return pd.concat([labels, counts.drop(columns="row")], axis=1)

    def time_course(self) -> pd.DataFrame:
        """A row for each area, group and time bin, with the share of gaze on the area and its 95% interval."""
        rows = [
            (course.area, course.condition, time, share, max(share - margin, 0), min(share + margin, 1))
            for course in time_courses(self._trials, self.groups, self._areas)
            for time, share, margin in zip(course.times_ms, course.shares, course.margins, strict=True)
        ]
        if not rows:
            raise UserError("The fixations have no durations, so there is no time course.")
        return pd.DataFrame(rows, columns=["area", "group", "time_ms", "share", "low", "high"])

    def to_frame(self, table: str = "trials") -> pd.DataFrame:
        """One of "trials", "viewers", "means", "transitions" and "time-course"."""
        if table not in MEASURE_TABLES:
            raise UserError(f"There is no table {table!r}; use one of {', '.join(MEASURE_TABLES)}.")
        return getattr(self, table.replace("-", "_"))()

    def summary(self) -> str:
        means = {(one.concept, one.condition, one.measure): one for one in self._means}
        rows = [
            [area, group, counted.n, *(getattr(means.get((area, group, key)), "mean", None) for key in _SUMMARISED)]
            for area in self._areas
            for group in self.groups
            if (counted := means.get((area, group, "looked")))
        ]
        return text_table(["Area", self.by or "Group", "n", *_SUMMARISED], rows)

    def draw(self, width_mm: float) -> Figure:
        """The time course of looking at each area; without times, the groups' shares of fixations."""
        from .plots import means_figure, time_course_figure

        conditions = [Condition(name) for name in self.groups]
        if courses := time_courses(self._trials, self.groups, self._areas):
            return time_course_figure(conditions, courses, width_mm)
        return means_figure(conditions, [one for one in self._means if one.measure == "fixation_share"], width_mm)

    @cached_property
    def _means(self) -> list[GroupMean]:
        return [
            mean
            for name, values in self._areas.items()
            for key in MEASURES
            for mean in group_means(self._trials, self.groups, name, key, values.measures[key], values.chance.get(key))
        ]

    @cached_property
    def _labels(self) -> pd.DataFrame:
        """A row for each trial: its image, viewer, group and other columns."""
        tables = [pd.DataFrame({"image": one.stimulus.name, **one.gaze.columns}) for one in self._trials.showings]
        labels = pd.concat(tables, ignore_index=True).fillna("")
        return labels.assign(**{self.by: np.take(self.groups, self._trials.layout.condition)}) if self.by else labels


def measure_groups(
    groups: Mapping[str, Dataset], by: str = "", areas: tuple[str, ...] = (), progress: Progress = SILENT
) -> AreaMeasures:
    """Of the named areas, or of all, given a data set for each group."""
    names, trials = names_of_areas(list(groups.values()), areas), list_trials(groups.values())
    return AreaMeasures(by, tuple(groups), trials, measure_area_values(trials, names, progress))


def _chance_columns(values: AreaValues) -> dict[str, np.ndarray]:
    """A share's chance is the area's share of the image."""
    others = {
        f"{key}_chance": column for key, column in values.chance.items() if "share" not in key and "size" not in key
    }
    return {"image_share": values.chance["fixation_share"], **others}


def _transitions(showing: Showing, names: Mapping[str, object]) -> list[tuple]:
    """The trial's row, the two areas, the count, and the count that fixations at random would give."""
    stimulus, gaze = showing.stimulus, showing.gaze
    areas = tuple(area for area in showing.dataset.areas.get(stimulus.name, ()) if area.name in names)
    if not areas:
        return []
    rule = replace(showing.dataset.area_rule, overlap="smallest")
    alone = Dataset(
        "", (stimulus,), px_per_degree=showing.dataset.degree_px, areas={stimulus.name: areas}, area_rule=rule
    )
    sizes = {name: float(cover.mean()) for name, cover in area_cover(alone, stimulus, (1, 1)).items()}
    sizes[ELSEWHERE] = max(1 - sum(sizes.values()), 0)
    place = np.full(len(gaze.x), ELSEWHERE, object)
    for name, inside in area_hits(alone, stimulus.name, gaze.x, gaze.y).items():
        place[inside] = name
    later = np.flatnonzero(gaze.follows)
    counts = Counter(zip(gaze.trial[later].tolist(), place[later - 1], place[later], strict=True))
    return [
        (showing.rows.start + trial, start, end, counts[trial, start, end], saccades * sizes[start] * sizes[end])
        for trial, saccades in enumerate(gaze.total(gaze.follows).tolist())
        for start, end in permutations(sizes, 2)
    ]
