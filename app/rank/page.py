"""What Rank's pages share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit

from ..widgets.focus import Enterable
from ..widgets.viewer import Viewer

if TYPE_CHECKING:
    from .workspace import Rank


class Page(Enterable):
    """Does no work while it is hidden."""

    uses_pair = False
    """Whether it is about models A and B."""
    viewer: Viewer | None = None
    search: QLineEdit | None = None

    def __init__(self, rank: Rank):
        super().__init__()
        self.session, self.board = rank.session, rank.board
        self._stale = True

    def refresh(self) -> None:
        raise NotImplementedError

    def outdate(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def showEvent(self, event: object) -> None:
        if self._stale:
            self.outdate()
