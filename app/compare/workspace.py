"""What draws the gaze of groups, conditions, time windows, data sets or models, side by side."""

from __future__ import annotations

from typing import Any

from PySide6.QtWidgets import QStackedWidget

from salengine.comparison.comparison import Comparison
from salengine.errors import UserError
from salengine.files import write_json

from ..state.jobs import Job, Lane
from ..widgets.context import Context
from ..widgets.file_actions import ask_save_path
from ..widgets.forms import select
from ..widgets.messages import EmptyState
from ..widgets.parts import button, column, frame, label, row, scrolling
from ..widgets.workspace import Workspace, search_field
from .results import Results
from .setup import Setup

_EMPTY_HINT = (
    "Choose conditions at the left, and press Compare. You will see which concepts each prefers, apart from how "
    "strongly it follows its preferences at all, and where on any image that makes a difference."
)
_OUTDATED = "The data or the filter have changed since this comparison was started."


class Compare(Workspace):
    def __init__(self, context: Context):
        super().__init__(context)
        self._saved: dict[str, Any] = {}
        self._job: Job | None = None
        self.search = search_field(self.session, "Find a concept")
        self.setup, self.results = Setup(self.session), Results(self.session, self.search)
        self.viewer = self.results.difference.viewer
        self.problem = label(role="warning", wrap=True)
        self.start_button = button("Compare", self._start_or_stop, "primary")
        self.save_button = button("Save as JSON…", self._save)
        self.empty_state = EmptyState("Compare groups and conditions", _EMPTY_HINT)
        self._pages = QStackedWidget()
        for page in (self.empty_state, self.results):
            self._pages.addWidget(page)
        choices = scrolling(self.setup)
        buttons = row(self.start_button, self.save_button, grow=self.start_button)
        side = frame("card", column(choices, self.problem, buttons, margins=12, grow=choices))
        side.setFixedWidth(310)
        self.setLayout(row(side, self._pages, margins=12, spacing=10, grow=self._pages))
        self.entrance = self.setup.kind
        self.setup.kind.activated.connect(lambda: self._say(""))
        self.session.dataset_changed.connect(self._data_changed)
        self.session.data.replaced.connect(lambda: self.restore_state({}))
        self.show_compared(None)

    def show_compared(self, compared: Comparison | None) -> None:
        self.session.set_comparison(compared)
        self._saved = {"result": compared.as_json()} if compared else {}
        self.results.show_comparison(compared)
        self._pages.setCurrentIndex(int(compared is not None))
        self.save_button.setEnabled(compared is not None)
        self._data_changed()

    def saved_state(self) -> dict[str, Any]:
        view = {"tab": self.results.tabs.currentIndex(), "measure": self.results.measure.currentData()}
        return self._saved | view | {"setup": self.setup.saved_state()}

    def restore_state(self, state: dict[str, Any]) -> None:
        self.session.jobs.cancel("compare")
        try:
            self.show_compared(Comparison.from_json(state["result"]) if "result" in state else None)
        except UserError as error:
            self.show_compared(None)
            # It stays in the study, for a version that can read it.
            self._saved = {"result": state["result"]}
            self._say(str(error))
        self.setup.restore_state(state.get("setup", {}))
        self.results.tabs.setCurrentIndex(state.get("tab", 0))
        select(self.results.measure, state.get("measure"))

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
        self._job = self.session.jobs.submit(work, self.show_compared, title=title, key="compare", ended=self._ended)

    def _ended(self, job: Job) -> None:
        if job is self._job:
            self._job = None
            self.start_button.setText("Compare")

    def _data_changed(self) -> None:
        self._say("")
        self.session.jobs.cancel("outdated")
        if (compared := self.session.comparison) and (dataset := self.session.annotated):
            self.session.jobs.submit(
                lambda _: compared.outdated(dataset),
                lambda outdated: self._say(_OUTDATED) if outdated else None,
                lane=Lane.DETAILS,
                key="outdated",
            )

    def _say(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))

    def _save(self) -> None:
        if self.session.comparison and (
            path := ask_save_path(self, "Save the comparison", "comparison.json", "JSON (*.json)")
        ):
            content = self.session.comparison.as_json()
            self.session.jobs.submit(lambda _: write_json(path, content), title=f"Saving {path.name}", lane=Lane.FILES)
