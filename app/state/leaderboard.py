"""The models that Rank compares: the window's own, and those that the user adds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from salengine.data.dataset import Dataset
from salengine.models.catalogue import FLOOR, model_title

from . import tasks
from .autosave import Autosave
from .jobs import Job, Jobs, Lane, Status
from .ranking import Ranking
from .signal import Signal

if TYPE_CHECKING:
    from salengine.evaluation.results import Evaluation


@dataclass(frozen=True, eq=False)
class MainScores:
    """The data and the model that are chosen in the window, with their scores once there are some."""

    dataset: Dataset | None = None
    model: str = ""
    centre_bias: str | None = None
    ranking: Ranking | None = None
    run: int = 0
    """Grows whenever the scores are dropped."""


class LeaderboardState:
    def __init__(self, jobs: Jobs, autosave: Autosave):
        self.changed = Signal[()]()
        """The results have changed. `standings` are None until they have caught up."""
        self.standings_changed = Signal[()]()
        self.pair_changed = Signal[()]()
        self.added = Signal[()]()
        self._jobs, self._autosave = jobs, autosave
        self.names: list[str] = []
        """Scored or waiting to be."""
        self.rankings: dict[str, Ranking] = {}
        self.floor: Ranking | None = None
        self.evaluation: Evaluation | None = None
        """With every model scored so far."""
        self.standings: tasks.Standings | None = None
        self.calibrate_on: Path | None = None
        self._titles: dict[str, str] = {}
        self.wanted_pair = "", ""
        self._main = MainScores()
        self._job: Job | None = None

    @property
    def pair(self) -> tuple[str, str]:
        """A and B: those that the user chose, as soon as they are scored."""
        known = list(self.choices)
        a = self.wanted_pair[0] if self.wanted_pair[0] in known else next(iter(known), FLOOR)
        others = [name for name in known if name != a]
        return a, self.wanted_pair[1] if self.wanted_pair[1] in others else next(iter(others), FLOOR)

    @property
    def choices(self) -> dict[str, str]:
        """Titles by name, of the scored models and the centre bias."""
        return {name: self.title(name) for name in (*(n for n in self.names if n in self.rankings), FLOOR)}

    def title(self, name: str) -> str:
        if name not in self._titles:
            title = model_title(name)
            self._titles[name] = name if title in self._titles.values() else title
        return self._titles[name]

    def ranking(self, name: str) -> Ranking | None:
        return self.rankings.get(name) or (self.floor if name == FLOOR else None)

    def choose(self, a: str, b: str) -> None:
        self.wanted_pair = a, b
        self.pair_changed.emit()

    def add(self, names: Iterable[str]) -> None:
        self.names = list(dict.fromkeys([*self.names, *names]))
        self._score_next()
        self.standings_changed.emit()
        self.added.emit()

    def remove(self, name: str) -> None:
        if name in self.names and name != self._main.model:
            self.names.remove(name)
            if self.rankings.pop(name, None) is None:
                self._stop()
            self._publish()

    def forget(self, name: str) -> None:
        """Have a model scored again, since its file has changed."""
        self.rankings.pop(name, None)
        self._stop()

    def set_calibration(self, path: Path | None) -> None:
        """Calibrate plain maps on another data set, or with None by cross-validation on this one."""
        if path != self.calibrate_on:
            self.calibrate_on = path
            self.rankings.clear()
            self._stop()
            self._publish()

    def follow(self, main: MainScores) -> None:
        before, self._main = self._main, main
        same_model = (main.model, main.centre_bias) == (before.model, before.centre_bias)
        run_again = same_model and main.run != before.run
        if main.dataset is not before.dataset or run_again:
            # A filter leaves the same experiment, whose models are still wanted.
            if not (main.dataset and before.dataset and main.dataset.name == before.dataset.name):
                self.names, self.calibrate_on = [], None
            self.floor = None
            self.rankings.clear()
        elif main.ranking is before.ranking:
            return
        self._stop()
        if main.ranking:
            self.names = list(dict.fromkeys([main.model, *self.names]))
            self.rankings.pop(main.model, None)
        self._publish()

    def retitle(self) -> None:
        self._titles.clear()
        self._publish()

    def _stop(self) -> None:
        self._job = None
        self._jobs.cancel("rank: score")

    def _score_next(self) -> None:
        """One at a time, so that the window's own model never waits for more than one."""
        name = next((name for name in self.names if name not in self.rankings), None)
        if self._job or not (self._main.ranking and name):
            return

        def scored(ranking: Ranking) -> None:
            self.rankings[name] = ranking

        def ended(job: Job) -> None:
            if job is self._job:
                self._job = None
                if job.status is Status.CANCELLED:
                    self.names = [one for one in self.names if one in self.rankings]
                elif job.status is Status.FAILED:
                    self.names.remove(name)
                self._publish()

        base = self._main.ranking.evaluation
        centre_bias = self._main.centre_bias if name == self._main.model else None
        work = partial(tasks.score_another, base, name, centre_bias, self.calibrate_on, self._autosave.study)
        title = f"Scoring {self.title(name)} on {base.dataset.name}"
        self._job = self._jobs.submit(work, scored, title=title, key="rank: score", ended=ended)

    def _publish(self) -> None:
        self.evaluation = self.standings = None
        self._jobs.cancel("rank: standings")
        if self._main.ranking:
            if self.calibrate_on is None:
                self.names = list(dict.fromkeys([self._main.model, *self.names]))
                self.rankings[self._main.model] = self._main.ranking
            results = {
                name: self.rankings[name].evaluation.result(name) for name in self.names if name in self.rankings
            }
            self.evaluation = self._main.ranking.evaluation.with_models(results)
            work = partial(tasks.standings, self.evaluation, self.floor)
            self._jobs.submit(work, self._ranked, lane=Lane.DETAILS, key="rank: standings")
            self._score_next()
        self.changed.emit()
        self.standings_changed.emit()

    def _ranked(self, standings: tasks.Standings) -> None:
        self.standings, first = standings, self.floor is None
        self.floor = standings.floor
        if first:
            self.pair_changed.emit()
        self.standings_changed.emit()
