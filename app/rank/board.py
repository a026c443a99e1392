"""The models that Rank compares: the window's own, and those that the user adds."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from salengine.models.catalogue import FLOOR, model_title

from ..jobs import Job, Lane, Status
from ..session import Session
from ..state.ranking import Ranking
from . import tasks

if TYPE_CHECKING:
    from salengine.data.dataset import Dataset
    from salengine.evaluation.results import Evaluation


class Board(QObject):
    changed = Signal()
    """The results did. `standings` are None until they have caught up."""
    standings_changed = Signal()
    pair_changed = Signal()
    added = Signal()

    def __init__(self, session: Session, parent: QObject):
        super().__init__(parent)
        self._session = session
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
        self._dataset: Dataset | None = None
        self._run: tuple[int, tuple] = 0, ()
        self._base: Ranking | None = None
        self._job: Job | None = None
        session.ranking_changed.connect(self._follow)
        session.model_removed.connect(self.remove)
        session.library_changed.connect(self._retitle)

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
        if name in self.names and name != self._session.model:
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

    def _follow(self) -> None:
        session = self._session
        run, before = (session.runs, (session.model, session.centre_bias)), self._run
        again = run[0] != before[0] and run[1] == before[1]
        self._run = run
        if session.dataset is not self._dataset or again:
            # A filter leaves the same experiment, whose models are still wanted.
            if not (session.dataset and self._dataset and session.dataset.name == self._dataset.name):
                self.names, self.calibrate_on = [], None
            self._dataset, self.floor = session.dataset, None
            self.rankings.clear()
        elif session.ranking is self._base:
            return
        self._base = session.ranking
        self._stop()
        if session.ranking:
            self.names = list(dict.fromkeys([session.model, *self.names]))
            self.rankings.pop(session.model, None)
        self._publish()

    def _retitle(self) -> None:
        self._titles.clear()
        self._publish()

    def _stop(self) -> None:
        self._job = None
        self._session.jobs.cancel("rank: score")

    def _score_next(self) -> None:
        """One at a time, so that the window's own model never waits for more than one."""
        name = next((name for name in self.names if name not in self.rankings), None)
        if self._job or not (self._base and name):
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

        session, base = self._session, self._base.evaluation
        centre_bias = session.centre_bias if name == session.model else None
        work = partial(tasks.score, base, name, centre_bias, self.calibrate_on, session.study.study)
        title = f"Scoring {self.title(name)} on {base.dataset.name}"
        self._job = session.jobs.submit(work, scored, title=title, key="rank: score", ended=ended)

    def _publish(self) -> None:
        self.evaluation = self.standings = None
        self._session.jobs.cancel("rank: standings")
        if self._base:
            if self.calibrate_on is None:
                self.names = list(dict.fromkeys([self._session.model, *self.names]))
                self.rankings[self._session.model] = self._base
            results = {
                name: self.rankings[name].evaluation.result(name) for name in self.names if name in self.rankings
            }
            self.evaluation = self._base.evaluation.with_models(results)
            work = partial(tasks.standings, self.evaluation, self.floor)
            self._session.jobs.submit(work, self._ranked, lane=Lane.DETAILS, key="rank: standings")
            self._score_next()
        self.changed.emit()
        self.standings_changed.emit()

    def _ranked(self, standings: tasks.Standings) -> None:
        self.standings, first = standings, self.floor is None
        self.floor = standings.floor
        if first:
            self.pair_changed.emit()
        self.standings_changed.emit()
