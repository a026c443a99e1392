"""Thumbnails, the canvas and the inspector."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSplitter, QWidget

from ..state.area_store import SELECT
from ..state.session import Session
from ..widgets import file_actions
from ..widgets.context import Context
from ..widgets.parts import STRETCH, Caption, Part, column, frame, label, row, scrolling, tool
from ..widgets.viewer import Viewer
from ..widgets.workspace import CanvasTool, Panel, SavedInStudy, SelectedImageViewer, Workspace, search_field
from .image_list import ImageList
from .side_by_side import SideBySide


class Explore(Workspace):
    def __init__(
        self,
        context: Context,
        panels: Sequence[Callable[[Session], Panel]],
        tools_above: Sequence[type[CanvasTool]],
        tools_below: Sequence[type[CanvasTool]],
    ):
        super().__init__(context)
        session = self.session
        self.images = ImageList(session, context.thumbnails)
        self.search = search_field(session, "Find an image")
        self.search.textChanged.connect(self.images.filter)
        self.viewer = viewer = SelectedImageViewer(session)
        viewer.canvas.clicked.connect(self._clicked)
        viewer.canvas.box_dragged.connect(self._boxed)
        self.pair = SideBySide(session, viewer, lambda: context.show_workspace("Designs"))
        above = [kind(session, (viewer, self.pair.viewer)) for kind in tools_above]
        below = [kind(session, (viewer, self.pair.viewer)) for kind in tools_below]
        self._panels = [kind(session) for kind in panels]
        for panel in self._panels:
            panel.answered.connect(self._reveal_answer)
        self._parts: tuple[SavedInStudy, ...] = (*above, *below, *self._panels)
        self._inspector = scrolling(frame("side", column(*self._panels, STRETCH, margins=16, spacing=22)))
        self._inspector.setMinimumWidth(270)
        self._is_revealing = False
        # The panel grows after it has answered, and stays in view until the user turns to something else.
        scroll_bar = self._inspector.verticalScrollBar()
        scroll_bar.rangeChanged.connect(lambda: QTimer.singleShot(0, self, self._keep_answer_in_view))
        for other_interest in (scroll_bar.actionTriggered, session.selection_changed, session.areas.focus_changed):
            other_interest.connect(self._stop_revealing)
        splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        splitter.addWidget(frame("side", column(self.search, self.images, margins=8)))
        splitter.addWidget(self._stage(viewer, above, below))
        splitter.addWidget(self._inspector)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([250, 600, 290])
        self.setLayout(column(splitter))
        self.entrance = self.images
        session.selection_changed.connect(self._follow)
        session.beside_changed.connect(self._follow)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Esc puts the tool down, wherever the focus is."""
        if event.key() == Qt.Key.Key_Escape:
            self.session.areas.use("")
        else:
            super().keyPressEvent(event)

    def saved_state(self) -> dict[str, Any]:
        state = {"beside": self.session.beside}
        for part in self._parts:
            state |= part.saved_state()
        return state

    def restore_state(self, state: dict[str, Any]) -> None:
        self.pair.show_image(state.get("beside"))
        for part in self._parts:
            part.restore_state(state)

    def _stage(self, viewer: Viewer, above: Sequence[QWidget], below: Sequence[QWidget]) -> QWidget:
        self._name, self._size = Caption("title"), label(role="muted")
        self._pairing = tool("pair", "Compare two images side by side (B)", self._pair)
        self._pairing.setCheckable(True)
        tools = (
            self._pairing,
            tool("fit", "Fit the image", viewer.canvas.fit),
            tool("copy", "Copy the view", lambda: file_actions.copy_view(self.context)),
            tool("save", "Save the view as a picture", lambda: file_actions.save_view(self.context)),
        )
        parts: list[Part] = [self._name, self._size, *above, row(*tools, spacing=0)]
        header = frame("stage", row(*parts, margins=(14, 6), spacing=14, grow=self._name))
        viewers = row(spacing=0)
        for one in (viewer, self.pair.viewer):
            viewers.addWidget(one, 1)
        return frame("", column(header, self.pair.header, viewers, *below, self.pair.table, spacing=0, grow=viewers))

    def _pair(self) -> None:
        self.pair.toggle()
        self._follow()

    def _clicked(self, x: float, y: float) -> None:
        if self.session.areas.tool in ("", SELECT):
            (self.session.click_taker or self.session.image_clicked.emit)(x, y)
            if not self.session.click_taker:
                self._reveal_answer()

    def _boxed(self, left: float, top: float, right: float, bottom: float) -> None:
        if self.session.areas.tool in ("", SELECT):
            self.session.box_dragged.emit(left, top, right, bottom)
            self._reveal_answer()

    def _reveal_answer(self) -> None:
        """Below a few areas, the answer to a click would be out of sight."""
        self._is_revealing = True
        self._keep_answer_in_view()

    def _stop_revealing(self, *_: object) -> None:
        self._is_revealing = False

    def _keep_answer_in_view(self) -> None:
        panel = next((one for one in self._panels if one.answers_clicks and one.isVisible()), None)
        if panel and self._is_revealing:
            # Of a panel that is higher than the inspector, the top is to show.
            self._inspector.ensureVisible(0, panel.geometry().bottom(), 0, 0)
            self._inspector.ensureVisible(0, panel.y(), 0, 8)

    def _follow(self) -> None:
        paired = self.session.beside is not None
        self._pairing.setChecked(paired)
        if stimulus := self.session.selected:
            self._name.setText("Side by side" if paired else stimulus.name)
            self._size.setText("" if paired else f"{stimulus.width} × {stimulus.height}")
