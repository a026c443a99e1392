"""What the window expects of a workspace."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QLineEdit

from ..state.scene import Scene
from ..theme import icon
from .focus import Enterable
from .viewer import Viewer

if TYPE_CHECKING:
    from ..window import Window


class Workspace(Enterable):
    viewer: Viewer | None = None
    """What the commands to zoom, copy and save act on."""
    search: QLineEdit | None = None

    def __init__(self, window: Window):
        super().__init__()
        self.session = window.session

    def saved_state(self) -> dict[str, Any]:
        """JSON values for a study to keep. This is asked every few seconds, so it must be quick."""
        return {}

    def restore_state(self, state: dict[str, Any]) -> None:
        """Called once a study's data set is shown. Its scores may still be loading, and any key may be absent."""

    def following_viewer(self) -> FollowingViewer:
        """A viewer of the selected image, which does no work while this workspace is hidden."""
        return FollowingViewer(self)

    def search_field(self, hint: str) -> QLineEdit:
        field = QLineEdit(placeholderText=hint, clearButtonEnabled=True)
        field.setAccessibleName(hint)
        field.setAcceptDrops(False)
        field.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.session.dataset_changed.connect(field.clear)
        return field


class FollowingViewer(Viewer):
    def __init__(self, workspace: Workspace):
        super().__init__()
        self._session = workspace.session
        self.adjust: Callable[[Scene], Scene] = lambda scene: scene
        self._session.scene_changed.connect(self.follow)
        self._session.looks_changed.connect(self.follow)

    def showEvent(self, event: object) -> None:
        self.follow()

    def follow(self) -> None:
        if self.isVisible():
            scene = self._session.scene
            self.show_scene(scene and self.adjust(scene), self._session.look, self._session.scene_status)
