"""What Rank's pages share."""

from __future__ import annotations

from PySide6.QtWidgets import QLineEdit

from ..widgets.context import Context
from ..widgets.focus import Enterable
from ..widgets.viewer import Viewer


class Page(Enterable):
    """Does no work while it is hidden."""

    uses_pair = False
    """Whether it is about models A and B."""
    viewer: Viewer | None = None
    search: QLineEdit | None = None

    def __init__(self, context: Context):
        super().__init__()
        self.context, self.session, self.board = context, context.session, context.session.leaderboard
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
