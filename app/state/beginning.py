"""Telling the start of other work from additions to the present work."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..session import Session


def on_other_data(session: Session, forget: Callable[[], object]) -> None:
    """Call `forget` when what was open has been replaced, but not merely added to, taken from or imported again."""
    known = set(session.paths)

    def opened() -> None:
        nonlocal known
        before, known = known, set(session.paths)
        if not (before and known and (before <= known or known <= before)):
            forget()

    session.data.opened.connect(opened)
