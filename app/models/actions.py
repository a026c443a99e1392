"""The Model menu's commands."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..window import Window


def train(window: Window) -> None: ...
def adapt(window: Window) -> None: ...
def align(window: Window) -> None: ...
def manage(window: Window) -> None: ...
