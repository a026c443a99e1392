"""The models that Rank compares: the window's own, and those that the user adds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import salengine as sal
from salengine.data.dataset import Dataset
from salengine.models.catalogue import FLOOR, model_titles
from salengine.progress import Progress
from salengine.report.titles import titled_notes

from . import tasks
from .jobs import Job, Jobs, Lane, Status
from .ranking import Ranking
from .signal import Signal

if TYPE_CHECKING:
    from salengine.evaluation.results import Evaluation


@dataclass(frozen=True, eq=False)
class MainScores:
    """The data and the model that are chosen in the window, with their scores once there are some."""

    study: sal.Study | None = None
    model: str = ""
    centre_bias: str | None = None
    ranking: Ranking | None = None
    run: int = 0
    """Grows whenever the scores are dropped."""

    @property
    def dataset(self) -> Dataset | None:
        return self.study.dataset if self.study else None


class LeaderboardState:
    def __init__(self, jobs: Jobs):
        self.changed = Signal[()]()
        """The results have changed. `standings` are None until they have caught up."""
        self.standings_changed = Signal[()]()
        self.pair_changed = Signal[()]()
        self.added = Signal[()]()
        self._jobs = jobs
        self.names: list[str] = []
        """Scored or waiting to be."""
        self.rankings: dict[str, Ranking] = {}
        self.floor: Ranking | None = None
        self.scoreboard: sal.Scoreboard | None = None
        """With every model scored so far."""
        self.standings: sal.Scoreboard | None = None
        """The same, once a job has worked out its intervals and tests, so that reading them takes no time."""
        self.calibrate_on: Path | None = None
        self._titles: dict[str, str] = {}
        self.wanted_pair = "", ""
        self._main = MainScores()
        self._last_scored_main = ""
        self._job: Job | None = None

    @property
    def evaluation(self) -> Evaluation | None:
        return self.scoreboard.evaluation if self.scoreboard else None

    @property
    def notes(self) -> list[str]:
        """Sentences on how the standings came about."""
        if not self.standings:
            return []
        return [*filter(None, [self.standings.leaderboard.note]), *titled_notes(self.standings.evaluation)]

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
            self._titles = model_titles(dict.fromkeys([*self.names, FLOOR, name]))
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
            self.update()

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
            self.update()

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
        if before.centre_bias:
            # Every other row has its model's usual centre bias.
            self.rankings.pop(before.model, None)
        if main.ranking:
            self._drop_twin(main.model, main.ranking)
            self.names = list(dict.fromkeys([main.model, *self.names]))
            self.rankings.pop(main.model, None)
        self.update()

    def update(self) -> None:
        """Rebuild the scoreboard and the titles, and score what is still waiting."""
        self.scoreboard = self.standings = None
        self._titles = {}
        self._jobs.cancel("rank: standings")
        if self._main.ranking:
            if self.calibrate_on is None:
                self.names = list(dict.fromkeys([self._main.model, *self.names]))
                self.rankings[self._main.model] = self._main.ranking
            results = {
                name: self.rankings[name].evaluation.result(name) for name in self.names if name in self.rankings
            }
            self.scoreboard = sal.Scoreboard(self._main.ranking.evaluation.with_models(results))
            work = partial(_work_out, self.scoreboard, self.floor)
            self._jobs.submit(work, self._ranked, lane=Lane.DETAILS, key="rank: standings")
            self._score_next()
        self.changed.emit()
        self.standings_changed.emit()

    def _drop_twin(self, model: str, ranking: Ranking) -> None:
        """Aligning makes a new model with the same maps, which takes the row of the one that it was made from."""
        previous, self._last_scored_main = self._last_scored_main, model
        if previous == model or model in self.names or previous not in self.rankings:
            return
        old, new = self.rankings[previous].evaluation.result(previous), ranking.evaluation.result(model)
        if old.model and new.model and old.model.version and old.model.version == new.model.version:
            self.names.remove(previous)
            del self.rankings[previous]

    def _stop(self) -> None:
        self._job = None
        self._jobs.cancel("rank: score")

    def _score_next(self) -> None:
        """One at a time, so that the window's own model never waits for more than one."""
        name = next((name for name in self.names if name not in self.rankings), None)
        if self._job or not (self._main.study and self._main.ranking and name):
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
                self.update()

        study = self._main.study
        centre_bias = self._main.centre_bias if name == self._main.model else None
        work = partial(tasks.score, study, name, centre_bias=centre_bias, calibrate_on=self.calibrate_on)
        title = f"Scoring {self.title(name)} on {study.dataset.name}"
        self._job = self._jobs.submit(work, scored, title=title, key="rank: score", disposable=True, ended=ended)

    def _ranked(self, floor: Ranking | None) -> None:
        is_first, self.floor = self.floor is None, floor
        self.standings = self.scoreboard
        if is_first:
            self.pair_changed.emit()
        self.standings_changed.emit()


def _work_out(scoreboard: sal.Scoreboard, floor: Ranking | None, progress: Progress) -> Ranking | None:
    """Have the scoreboard compute and keep its intervals and tests. Returns the centre bias's own scores."""
    evaluation = scoreboard.evaluation
    if not (evaluation.floor and evaluation.models):
        return floor
    scoreboard.tests()
    progress.check()
    if FLOOR not in evaluation.models:
        scoreboard.test(next(iter(evaluation.models)), FLOOR)
    return floor or Ranking(evaluation, FLOOR)
