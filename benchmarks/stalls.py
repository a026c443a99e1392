"""The longest that each kind of job holds up the GUI thread, on 24 of OSIE's images, once torch is loaded."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from harness import data, duration, empty_home, seconds, show
from PySide6.QtWidgets import QDialog
from screen import open_window, wait_until

from salengine.data.inputs import Inputs
from salengine.data.opening import open_dataset
from salengine.models.catalogue import load_model
from salengine.models.running import predict
from salstudio.compare.workspace import Compare
from salstudio.models import actions
from salstudio.models.align_dialog import AlignDialog
from salstudio.rank.workspace import Rank

IMAGES = 24
LIMIT = 0.1

with empty_home(), open_window() as window:
    osie, session = open_dataset(data("osie")), window.session
    stimuli = osie.in_split("test")[:IMAGES]
    predict(load_model("default"), osie.stimuli[0])
    few = replace(osie, stimuli=stimuli, splits={}, fixations={s.name: osie.fixations[s.name] for s in stimuli})

    def settle() -> float:
        # Some views wait a moment before they ask for work.
        soon = time.perf_counter() + 0.6
        return wait_until(lambda: time.perf_counter() > soon and session.jobs.idle)

    def measure(what: str, *steps: Callable[[], object]) -> None:
        start, stalls = time.perf_counter(), [max(seconds(step), settle()) for step in steps]
        assert not window.banner.isVisible() or what == "Adapting", window.banner.text.text()
        took = f"the whole job: {duration(time.perf_counter() - start - 0.6 * (len(steps) - 1))}"
        show(
            f"Longest stall: {what[0].lower() + what[1:]}",
            duration(max(stalls)),
            took,
            "under 100 ms",
            max(stalls) < LIMIT,
        )

    def dialog() -> QDialog:
        return [one for one in window.findChildren(QDialog) if one.isVisible()][-1]

    def colours_only() -> None:
        for kind, box in window.findChild(AlignDialog).labels.items():
            box.setChecked(kind == "colours")

    def quick() -> None:
        dialog().preset.setCurrentIndex(0)

    def visit(name: str) -> Callable[[], None]:
        return partial(window.show_workspace, name)

    settle()
    rank = window.workspace(Rank)
    measure("Scoring", partial(session.opener.start_with, Inputs(), few))
    pages = (partial(rank.show_page, page) for page in (rank.leaderboard, rank.versus, rank.gallery, rank.failures))
    measure("A second model, and each page of Rank", visit("Rank"), partial(rank.board.add, ["deeprare"]), *pages)
    measure("Semantics", visit("Semantics"))
    measure("Comparing", visit("Compare"), window.workspace(Compare).start_button.click)
    measure("The report", visit("Report"))
    measure(
        "Aligning", visit("Explore"), partial(actions.align, window.context), colours_only, lambda: dialog().accept()
    )
    window.banner.hide()
    measure("Training", partial(actions.train, window.context), quick, lambda: dialog().accept())
    measure("Adapting", partial(actions.adapt, window.context), lambda: dialog().accept())
