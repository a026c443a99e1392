"""Sorting, filtering and switching models in Rank with 10,000 rows of made-up scores, up to the repainted window."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import numpy as np
from harness import empty_home, seconds, show_time
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from salengine import Study
from salengine.data.dataset import Dataset
from salengine.data.fixations import Fixations
from salengine.data.images import Stimulus
from salengine.evaluation.metrics import METRICS
from salengine.evaluation.results import Evaluation, ModelResult
from salstudio.rank.workspace import Rank
from salstudio.state.leaderboard import MainScores
from salstudio.state.ranking import Ranking
from salstudio.window import Window

ROWS = 10_000
MODELS = ("rare", "centerbias")
LIMIT = 0.1


def made_up(folder: Path) -> Evaluation:
    random = np.random.default_rng(0)
    Image.new("RGB", (80, 60), "grey").save(folder / "image.png")
    stimuli = tuple(Stimulus(f"image-{n}.png", folder / "image.png", 80, 60) for n in random.permutation(ROWS))
    gaze = Fixations(*random.uniform(0, 60, (2, 20)), np.full(20, "a"), np.full(20, 200.0))
    dataset = Dataset("made up", stimuli, {stimulus.name: gaze for stimulus in stimuli})

    def result() -> ModelResult:
        rows = zip(dataset.fixations, random.normal(size=(ROWS, len(METRICS))).tolist(), strict=True)
        scores = {name: {metric.key: value for metric, value in zip(METRICS, row, strict=True)} for name, row in rows}
        return ModelResult(scores, {}, "none", frozenset(), {})

    results = {name: result() for name in MODELS}
    return Evaluation(dataset, None, stimuli, "nothing", None, results, results["centerbias"])


def main(folder: Path) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application, evaluation = QApplication([]), made_up(folder)
    window = Window()
    window.resize(1366, 720)
    window.show()
    session, rank = window.session, window.workspace(Rank)

    def settle() -> None:
        application.processEvents()
        while not session.jobs.idle:
            time.sleep(0.01)
            application.processEvents()

    def measure(what: str, act: Callable[[], object]) -> None:
        times = []
        for _ in range(7):
            settle()
            times.append(seconds(lambda: (act(), window.repaint())))
        show_time(f"{what}, {ROWS:,} rows", float(np.median(times)), LIMIT)

    session.model, session.dataset, session.selected = MODELS[0], evaluation.dataset, evaluation.stimuli[0]
    session.ranking = Ranking(evaluation, MODELS[0])
    session.dataset_changed.emit()
    session.leaderboard.follow(
        MainScores(Study(session.dataset, selected=session.dataset), session.model, None, session.ranking)
    )
    session.ranking_changed.emit()
    rank.board.rankings[MODELS[1]] = Ranking(evaluation, MODELS[1])
    window.show_workspace("Rank")
    for title, page in (("Images", rank.images), ("A against B", rank.versus)):
        rank.show_page(page)
        header, columns, words = page.table.horizontalHeader(), cycle((1, 2, 4)), cycle(("1", ""))
        measure(
            f"{title}: sorting", lambda h=header, c=columns: h.setSortIndicator(next(c), Qt.SortOrder.DescendingOrder)
        )
        measure(f"{title}: filtering", lambda page=page, words=words: page.search.setText(next(words)))
    rank.versus.search.clear()
    measure("Switching models", lambda: rank.board.choose(*rank.board.pair[::-1]))
    window.close()


if __name__ == "__main__":
    with empty_home() as home:
        main(home)
