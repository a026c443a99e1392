"""The window's state as a study keeps it."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import TYPE_CHECKING, Any

from ..state.layers import Look

if TYPE_CHECKING:
    from ..window import Window


def capture(window: Window) -> dict[str, Any]:
    session = window.session
    return {
        "model": session.model,
        "centre_bias": session.centre_bias,
        "selected": session.selected.name if session.selected else None,
        "layers": {name: [look.visible, look.opacity] for name, look in session.looks.items()},
        "workspace": window.tabs.tabText(window.tabs.currentIndex()),
        "workspaces": {
            name: {key: copy(value) for key, value in workspace.saved_state().items()}
            for name, workspace in window.workspaces.items()
        },
    }


def prepare(window: Window) -> None:
    """What must be so before the data set is shown, lest another model be run on it first."""
    session, view = window.session, window.session.study.view
    session.show_dataset(None)
    with _forgiving():
        session.set_model(str(view.get("model") or session.model))
        session.centre_bias = view.get("centre_bias")
        layers = view.get("layers", {})
        session.looks = {name: Look(bool(visible), float(opacity)) for name, (visible, opacity) in layers.items()}
        session.looks_changed.emit()


def restore(window: Window) -> None:
    view = window.session.study.view
    if not window.session.dataset:
        return
    for name, workspace in window.workspaces.items():
        with _forgiving():
            workspace.restore_state(view.get("workspaces", {}).get(name, {}))
        if name == view.get("workspace"):
            window.show_workspace(name)


@contextmanager
def _forgiving() -> Iterator[None]:
    """A view that cannot be restored is no reason to withhold the data."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError):
        logging.getLogger(__name__).exception("Part of a study's view could not be restored")
