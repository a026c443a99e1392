"""Thumbnails, the canvas and the inspector."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSplitter, QWidget

from .. import exchange
from ..areas.book import SELECT
from ..areas.editor import AreaEditor
from ..areas.panel import AreasPanel, AreaTools
from ..gaze.replay import ReplayBar
from ..semantics.explain_panel import ExplainPanel
from ..widgets.parts import STRETCH, Caption, column, frame, label, row, scrolling, tool
from ..widgets.viewer import Viewer
from ..widgets.workspace import Workspace
from .image_list import ImageList
from .panels import LayersPanel, NotesPanel, ScoresPanel, TagsPanel
from .side_by_side import SideBySide

if TYPE_CHECKING:
    from ..window import Window

PANELS = (AreasPanel, LayersPanel, ExplainPanel, ScoresPanel, TagsPanel, NotesPanel)
"""The inspector, from the top."""


class Explore(Workspace):
    pair: SideBySide

    def __init__(self, window: Window):
        super().__init__(window)
        session = self.session
        self.images = ImageList(session, window.thumbnails)
        self.search = self.search_field("Find an image")
        self.search.textChanged.connect(self.images.filter)
        self.viewer = viewer = self.following_viewer()
        viewer.canvas.clicked.connect(self._clicked)
        viewer.canvas.box_dragged.connect(self._boxed)
        self.editor, self.area_tools = AreaEditor(session.areas, viewer), AreaTools(session.areas, viewer.canvas)
        self.pair, self.replay = SideBySide(session, viewer), ReplayBar(session)
        for canvas in (viewer.canvas, self.pair.viewer.canvas):
            self.replay.moved.connect(canvas.replay)
        panels = {kind: kind(session) for kind in PANELS}
        inspector = scrolling(frame("side", column(*panels.values(), STRETCH, margins=16, spacing=22)))
        # Below a few areas, the answer to a click would be out of sight. The panel must have grown first.
        reveal = QTimer(self, singleShot=True, interval=50)
        reveal.timeout.connect(lambda: inspector.ensureWidgetVisible(panels[ExplainPanel], 0, 0))
        for signal in (session.image_clicked, session.box_dragged):
            signal.connect(lambda *_: reveal.start() if panels[ExplainPanel].isVisible() else None)
        inspector.setMinimumWidth(270)
        splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        splitter.addWidget(frame("side", column(self.search, self.images, margins=8)))
        splitter.addWidget(self._stage(window, viewer))
        splitter.addWidget(inspector)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([250, 600, 290])
        self.setLayout(column(splitter))
        self.entrance = self.images
        session.selection_changed.connect(self._follow)
        session.beside_changed.connect(self._follow)

    def play(self) -> None:
        if not self.replay.isVisible():
            self.session.toggle("Scanpaths")
        self.replay.toggle()

    def rename_area(self) -> None:
        self.editor.rename()
        self.pair.editor.rename()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Esc puts the tool down, wherever the focus is."""
        if event.key() == Qt.Key.Key_Escape:
            self.session.areas.use("")
        else:
            super().keyPressEvent(event)

    def saved_state(self) -> dict[str, Any]:
        return {"beside": self.session.beside, "viewer": self.replay.wanted, "areas": self.session.areas.visible}

    def restore_state(self, state: dict[str, Any]) -> None:
        self.replay.wanted = state.get("viewer", "")
        self.pair.show_image(state.get("beside"))
        if state.get("areas", True) != self.session.areas.visible:
            self.session.areas.toggle()

    def _stage(self, window: Window, viewer: Viewer) -> QWidget:
        self._name, self._size = Caption("title"), label(role="muted")
        self._pairing = tool("pair", "Compare two images side by side (B)", self._pair)
        self._pairing.setCheckable(True)
        tools = (
            self._pairing,
            tool("fit", "Fit the image", viewer.canvas.fit),
            tool("copy", "Copy the view", lambda: exchange.copy_view(window)),
            tool("save", "Save the view as a picture", lambda: exchange.save_view(window)),
        )
        parts = self._name, self._size, self.area_tools, row(*tools, spacing=0)
        header = frame("stage", row(*parts, margins=(14, 6), spacing=14, grow=self._name))
        viewers = row(spacing=0)
        for one in (viewer, self.pair.viewer):
            viewers.addWidget(one, 1)
        return frame(
            "", column(header, self.pair.header, viewers, self.replay, self.pair.table, spacing=0, grow=viewers)
        )

    def _pair(self) -> None:
        self.pair.toggle()
        self._follow()

    def _clicked(self, x: float, y: float) -> None:
        if self.session.areas.tool in ("", SELECT):
            self.session.image_clicked.emit(x, y)

    def _boxed(self, left: float, top: float, right: float, bottom: float) -> None:
        if self.session.areas.tool in ("", SELECT):
            self.session.box_dragged.emit(left, top, right, bottom)

    def _follow(self) -> None:
        paired = self.session.beside is not None
        self._pairing.setChecked(paired)
        if stimulus := self.session.selected:
            self._name.setText("Side by side" if paired else stimulus.name)
            self._size.setText("" if paired else f"{stimulus.width} × {stimulus.height}")
