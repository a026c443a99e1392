"""What the main window hands to workspaces, dialogs and menu commands."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ..state.session import Session
from .thumbnails import Thumbnails
from .viewer import Viewer

T = TypeVar("T", bound=QObject)


@dataclass(frozen=True, eq=False)
class Context:
    session: Session
    window: QWidget
    """The parent for dialogs."""
    thumbnails: Thumbnails
    show_workspace: Callable[[str], None]
    viewer: Callable[[], Viewer | None]
    """The present workspace's viewer, while it shows an image."""
    align_model: Callable[[], None]
    """Opens the dialog that aligns the present model with concepts."""

    def find(self, kind: type[T]) -> T:
        """The window's one workspace, panel or tool of this class."""
        found = self.window.findChild(kind)
        assert found is not None, f"The window has no {kind.__name__}."
        return found
