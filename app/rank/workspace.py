"""The pages of Rank, with the choice of models that they share."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QStackedLayout, QStackedWidget

from salengine.data.images import Stimulus

from ..widgets import file_actions
from ..widgets.context import Context
from ..widgets.forms import choice, refill
from ..widgets.messages import EmptyState
from ..widgets.parts import STRETCH, button, column, frame, label, row, tab_bar
from ..widgets.workspace import Workspace
from . import actions
from .concepts import Concepts
from .galleries import Failures, Gallery
from .images import Images
from .leaderboard import Leaderboard
from .page import Page
from .scanpaths import Scanpaths
from .versus import Versus


class Rank(Workspace):
    def __init__(self, context: Context):
        super().__init__(context)
        self.board = self.session.leaderboard
        self._add = button("Add fixations…", lambda: file_actions.add_files(context), "primary")
        self._again = button("Score again", self.session.refresh, "primary")
        self._export = button(
            "Export maps for MIT/Tuebingen…", lambda: actions.export_maps(context, self.session.model)
        )
        self.empty_state = EmptyState("", "", self._add, self._again, self._export)
        self.images, self.leaderboard, self.versus = (
            Images(context),
            Leaderboard(context),
            Versus(context),
        )
        self.gallery, self.failures, self.concepts = Gallery(context), Failures(context), Concepts(context)
        self.scanpaths = Scanpaths(context)
        self.table = self.images.table
        self._pages: dict[str, Page] = {
            "Images": self.images,
            "Leaderboard": self.leaderboard,
            "A against B": self.versus,
            "Gallery": self.gallery,
            "Failures": self.failures,
            "Lost bits": self.concepts,
            "Scanpaths": self.scanpaths,
        }
        self.tabs, self._stack = tab_bar(*self._pages), QStackedWidget()
        for page in self._pages.values():
            self._stack.addWidget(page)
        self.a, self.b = choice("Model A", {}), choice("Model B", {})
        for box in (self.a, self.b):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(18)
            box.setMinimumWidth(110)
            box.activated.connect(self._choose)
        self._pair = frame("", row(label("A", "muted"), self.a, label("B", "muted"), self.b))
        add = QPushButton("Add model")
        self.add_menu = QMenu(add)
        add.setMenu(self.add_menu)
        self.add_menu.aboutToShow.connect(lambda: actions.fill_add_menu(self.add_menu, context))
        self._layout = QStackedLayout(self)
        self._layout.addWidget(self.empty_state)
        content = column(row(self.tabs, STRETCH, self._pair, add), self._stack, margins=(12, 8), grow=self._stack)
        self._layout.addWidget(frame("", content))
        self.leaderboard.pair_opened.connect(lambda: self.show_page(self.versus))
        for page in (self.gallery, self.failures):
            page.view.opened.connect(self.look_closer)
        self.board.added.connect(self._show_additions)
        self.tabs.currentChanged.connect(self._turn_page)
        self.session.ranking_changed.connect(self._follow)
        self.board.changed.connect(self._list_models)
        self.board.pair_changed.connect(self._list_models)
        self._turn_page()

    def show_page(self, page: Page) -> None:
        self.tabs.setCurrentIndex(self._stack.indexOf(page))

    def look_closer(self, stimulus: Stimulus) -> None:
        self.show_page(self.versus)
        self.session.select(stimulus)

    def saved_state(self) -> dict[str, Any]:
        board, page = self.board, self.tabs.tabText(self.tabs.currentIndex())
        calibrate_on = board.calibrate_on and str(board.calibrate_on)
        return {
            "models": list(board.names),
            "pair": list(board.wanted_pair),
            "page": page,
            "calibrate_on": calibrate_on,
        }

    def restore_state(self, state: dict[str, Any]) -> None:
        self.board.set_calibration(Path(state["calibrate_on"]) if state.get("calibrate_on") else None)
        self.board.add(map(str, state.get("models", ())))
        a, b, *_ = *map(str, state.get("pair", ())), "", ""
        self.board.choose(a, b)
        self.show_page(self._pages.get(state.get("page", ""), self.images))

    def _turn_page(self) -> None:
        page = list(self._pages.values())[self.tabs.currentIndex()]
        self._stack.setCurrentWidget(page)
        self._pair.setVisible(page.uses_pair)
        self.viewer, self.search = page.viewer, page.search
        self.entrance = page

    def _show_additions(self) -> None:
        """The list of images shows only the window's model."""
        if self.images.isVisible():
            self.show_page(self.leaderboard)

    def _list_models(self) -> None:
        for box, name in zip((self.a, self.b), self.board.pair, strict=True):
            refill(box, self.board.choices, name)

    def _choose(self) -> None:
        """Choosing the other side's model swaps the two."""
        a, b = self.a.currentData(), self.b.currentData()
        self.board.choose(*((a, b) if a != b else self.board.pair[::-1]))

    def _follow(self) -> None:
        if not self.session.ranking:
            self._show_empty()
        self._layout.setCurrentIndex(self.session.ranking is not None)

    def _show_empty(self) -> None:
        job = self.session.scoring
        if job is None:
            title, text = "Drop fixations here", "With a table of image, x and y, the model is scored on every image."
        elif job.active:
            title, text = "Scoring…", "The ranking appears here when the job below is done. You can explore meanwhile."
        elif job.error:
            title, text = "Scoring failed", job.error
        else:
            title, text = "Scoring was cancelled", "The maps made so far are kept."
        self.empty_state.title.setText(title)
        self.empty_state.text.setText(text)
        self._add.setVisible(job is None)
        self._export.setVisible(job is None)
        self._again.setVisible(job is not None and not job.active)
