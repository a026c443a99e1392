"""What the window expects of a workspace, and what Explore expects of its panels and canvas tools."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLayout, QLineEdit, QWidget

from ..state.scene import Scene
from ..state.session import Session
from .context import Context
from .focus import Enterable
from .parts import STRETCH, column, label, row
from .theme import icon
from .viewer import Viewer


class SavedInStudy:
    """A widget whose choices come back when its study is opened again."""

    def saved_state(self) -> dict[str, Any]:
        """JSON values for a study to keep. This is asked every few seconds, so it must be quick."""
        return {}

    def restore_state(self, state: dict[str, Any]) -> None:
        """Called once a study's data set is shown. Its scores may still be loading, and any key may be absent."""


class Workspace(Enterable, SavedInStudy):
    viewer: Viewer | None = None
    """What the commands to zoom, copy and save act on."""
    search: QLineEdit | None = None

    def __init__(self, context: Context):
        super().__init__()
        self.context, self.session = context, context.session


class Panel(QWidget, SavedInStudy):
    """A titled part of Explore's inspector. It starts hidden, and shows itself while it has something to say."""

    answered = Signal()
    """Has the inspector scroll to it."""
    answers_clicks = False
    """Whether the inspector scrolls to it after a click on the image."""

    def __init__(self, session: Session, title: str, content: QLayout, *links: QWidget):
        super().__init__()
        self.session = session
        self.setLayout(column(row(label(title.upper(), "heading"), STRETCH, *links), content))
        self.hide()


class CanvasTool(QFrame, SavedInStudy):
    """Controls above or below Explore's image, which may also draw on it."""

    def __init__(self, session: Session, viewers: Sequence[Viewer]):
        """The `viewers` are those of the selected image and of the one that can stand beside it."""
        super().__init__()
        self.session, self.viewers = session, viewers


class SelectedImageViewer(Viewer):
    """Follows the session's scene, and does no work while it is hidden."""

    def __init__(self, session: Session):
        super().__init__()
        self._session = session
        self.adjust: Callable[[Scene], Scene] = lambda scene: scene
        session.scene_changed.connect(self.follow)
        session.appearance_changed.connect(self.follow)

    def showEvent(self, event: object) -> None:
        self.follow()

    def follow(self) -> None:
        if self.isVisible():
            scene = self._session.scene
            self.show_scene(scene and self.adjust(scene), self._session.appearance, self._session.scene_status)


def search_field(session: Session, hint: str) -> QLineEdit:
    """It empties itself when the data set changes."""
    field = QLineEdit(placeholderText=hint, clearButtonEnabled=True)
    field.setAccessibleName(hint)
    field.setAcceptDrops(False)
    field.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
    session.dataset_changed.connect(field.clear)
    return field
