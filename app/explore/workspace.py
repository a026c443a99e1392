"""Thumbnails, the canvas and the inspector."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QSplitter

from .. import exchange
from ..semantics.explain_panel import ExplainPanel
from ..widgets.parts import STRETCH, Caption, column, frame, label, row, scrolling, tool
from ..widgets.workspace import Workspace
from .image_list import ImageList
from .panels import LayersPanel, NotesPanel, ScoresPanel

if TYPE_CHECKING:
    from ..window import Window

PANELS = (LayersPanel, ExplainPanel, ScoresPanel, NotesPanel)
"""The inspector, from the top."""


class Explore(Workspace):
    def __init__(self, window: Window):
        super().__init__(window)
        self.images = ImageList(self.session, window.thumbnails)
        self.search = self.search_field("Find an image")
        self.search.textChanged.connect(self.images.filter)
        self.viewer = viewer = self.following_viewer()
        viewer.canvas.clicked.connect(self.session.image_clicked)
        viewer.canvas.box_dragged.connect(self.session.box_dragged)
        self._name, self._size = Caption("title"), label(role="muted")
        tools = (
            tool("fit", "Fit the image", viewer.canvas.fit),
            tool("copy", "Copy the view", lambda: exchange.copy_view(window)),
            tool("save", "Save the view as a picture", lambda: exchange.save_view(window)),
        )
        header = frame("stage", row(self._name, self._size, row(*tools, spacing=0), margins=(14, 6), grow=self._name))
        inspector = scrolling(
            frame("side", column(*(panel(self.session) for panel in PANELS), STRETCH, margins=16, spacing=22))
        )
        inspector.setMinimumWidth(270)
        splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        splitter.addWidget(frame("side", column(self.search, self.images, margins=8)))
        splitter.addWidget(frame("", column(header, viewer, spacing=0, grow=viewer)))
        splitter.addWidget(inspector)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([250, 600, 280])
        self.setLayout(column(splitter))
        self.setFocusProxy(self.images)
        self.session.selection_changed.connect(self._follow)

    def _follow(self) -> None:
        if stimulus := self.session.selected:
            self._name.setText(stimulus.name)
            self._size.setText(f"{stimulus.width} × {stimulus.height}")
