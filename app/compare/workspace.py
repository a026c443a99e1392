"""Where groups, conditions, time windows, data sets or models look, side by side."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget

from salengine.comparison.comparison import AREAS, CONCEPTS, Comparison
from salengine.errors import UserError
from salengine.files import write_json
from salengine.progress import Progress
from salengine.tables import write_table

from ..state.jobs import Job, Lane
from ..widgets.context import Context
from ..widgets.file_actions import TABLES, export
from ..widgets.forms import select
from ..widgets.messages import EmptyState
from ..widgets.parts import button, column, frame, label, row, scrolling
from ..widgets.workspace import Workspace, search_field
from .area_results import AreaResults
from .scan_results import ScanResults
from .setup import Setup

_EMPTY_HINT = (
    "Choose the groups and what to look at on the left, and press Compare. You will see each group's mean with its "
    "viewers as points, a test that holds for other viewers and other images, and the time course."
)
_OUTDATED = "The data, the areas or the filter have changed since this comparison was made."
_MEASURE_TABLES = {
    "trials": "Measures by trial…",
    "viewers": "Measures by viewer…",
    "means": "Means by group…",
    "transitions": "Transitions…",
    "time-course": "Time course…",
}


class Compare(Workspace):
    def __init__(self, context: Context):
        super().__init__(context)
        self._saved: dict[str, Any] = {}
        self._job: Job | None = None
        self.search = search_field(self.session, "Find a concept")
        self.setup, self.areas, self.scan = Setup(self.session), AreaResults(), ScanResults(self.session, self.search)
        self.viewer = self.scan.difference.viewer
        self.problem = label(role="warning", wrap=True)
        self.start_button = button("Compare", self._start_or_stop, "primary")
        self.export_button = QPushButton("Export")
        self.export_button.setMenu(menu := QMenu(self.export_button))
        menu.aboutToShow.connect(partial(self._list_exports, menu))
        self.empty_state = EmptyState("Compare groups and conditions", _EMPTY_HINT)
        self._pages = QStackedWidget()
        for page in (self.empty_state, self.areas, self.scan):
            self._pages.addWidget(page)
        choices = scrolling(self.setup)
        buttons = row(self.start_button, self.export_button, grow=self.start_button)
        side = frame("card", column(choices, self.problem, buttons, margins=12, grow=choices))
        side.setFixedWidth(310)
        self.setLayout(row(side, self._pages, margins=12, spacing=10, grow=self._pages))
        self.entrance = self.setup.kind
        self.setup.kind.activated.connect(lambda: self._say(""))
        for signal in (self.session.data.changed, self.session.areas.edited):
            signal.connect(self._check_currency)
        self.session.data.replaced.connect(lambda: self.restore_state({}))
        self.show_comparison(None)

    def showEvent(self, event: object) -> None:
        self._check_currency()

    def show_comparison(self, comparison: Comparison | None) -> None:
        self.session.set_comparison(comparison)
        self._saved = {"result": comparison.as_json()} if comparison else {}
        if comparison and comparison.measured in (AREAS, CONCEPTS):
            self.scan.show_comparison(None)
            self.areas.show_comparison(comparison)
            self._pages.setCurrentWidget(self.areas)
        else:
            self.scan.show_comparison(comparison)
            self._pages.setCurrentWidget(self.scan if comparison else self.empty_state)
        self._say("")
        self._check_currency()

    def saved_state(self) -> dict[str, Any]:
        view = {"tab": self.scan.tabs.currentIndex(), "measure": self.scan.measure.currentData()}
        return self._saved | view | {"setup": self.setup.saved_state()}

    def restore_state(self, state: dict[str, Any]) -> None:
        self.session.jobs.cancel("compare")
        try:
            self.show_comparison(Comparison.from_json(state["result"]) if "result" in state else None)
        except UserError as error:
            self.show_comparison(None)
            # It stays in the study, for a version that can read it.
            self._saved = {"result": state["result"]}
            self._say(str(error))
        self.setup.restore_state(state.get("setup", {}))
        self.scan.tabs.setCurrentIndex(state.get("tab", 0))
        select(self.scan.measure, state.get("measure"))

    def _start_or_stop(self) -> None:
        if self._job:
            self._job.cancel()
            self._ended(self._job)
            return
        try:
            work = self.setup.request()
        except UserError as error:
            self._say(str(error))
            return
        self._say("")
        self.session.messages.dismiss()
        self.start_button.setText("Stop")
        title = f"Comparing: {self.setup.kind.currentText().lower()}"
        self._job = self.session.jobs.submit(work, self.show_comparison, title=title, key="compare", ended=self._ended)

    def _ended(self, job: Job) -> None:
        if job is self._job:
            self._job = None
            self.start_button.setText("Compare")

    def _check_currency(self) -> None:
        self.session.jobs.cancel("outdated")
        if self.isVisible() and (comparison := self.session.comparison) and (dataset := self.session.annotated):
            self.session.jobs.submit(
                lambda _: comparison.outdated(dataset),
                lambda outdated: self._say(_OUTDATED if outdated else ""),
                lane=Lane.DETAILS,
                key="outdated",
            )

    def _say(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))

    def _list_exports(self, menu: QMenu) -> None:
        menu.clear()
        results = {
            "Tests as a table…": self.export_tests,
            "Figure…": self.export_figure,
            "All as JSON…": self.export_json,
        }
        for title, run in results.items():
            menu.addAction(title, run).setEnabled(self.session.comparison is not None)
        menu.addSeparator()
        for table, title in _MEASURE_TABLES.items():
            menu.addAction(title, partial(self.export_measures, table)).setEnabled(bool(self.session.areas.by_image))

    def export_tests(self) -> None:
        if result := self.session.comparison:
            export(
                self.context, "Save the tests", "tests.csv", TABLES, lambda to, _: write_table(result.to_frame(), to)
            )

    def export_figure(self) -> None:
        if result := self.session.comparison:
            kinds = "Figures (*.svg *.pdf *.png)"
            export(self.context, "Save the figure", "comparison.svg", kinds, lambda to, _: result.plot(to))

    def export_json(self) -> None:
        if result := self.session.comparison:
            name, kinds = "comparison.json", "JSON (*.json)"
            export(self.context, "Save the comparison", name, kinds, lambda to, _: write_json(to, result.as_json()))

    def export_measures(self, table: str) -> None:
        """Of all areas, with the groups that are chosen on the left."""
        try:
            division = self.setup.division()
        except UserError as error:
            self._say(str(error))
            return
        study, by = self.session.study, division.by if division.levels else ""
        assert study is not None

        def write(path: Path, progress: Progress) -> None:
            measures = study.measure_trials(by, progress=progress)
            write_table(measures.to_frame(table), path)

        export(self.context, "Save the measures", f"{table}.csv", TABLES, write)
