"""The menus, as data."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import exchange
from .models import actions

if TYPE_CHECKING:
    from .window import Window


@dataclass(frozen=True)
class Command:
    title: str
    run: Callable[[Window], object]
    keys: str = ""
    """Several are separated by "; "."""
    needs: Callable[[Window], object] = lambda window: True
    """The command is enabled while this is true."""


def _has_data(window: Window) -> object:
    return window.session.dataset


def _has_view(window: Window) -> object:
    return window.viewer


def _layer(name: str, key: str) -> Command:
    def present(window: Window) -> bool:
        return window.session.scene is not None and any(layer.name == name for layer in window.session.scene.layers)

    return Command(f"Toggle {name.lower()}", lambda w: w.session.toggle(name), key, present)


SEPARATOR = None
MENUS: dict[str, tuple[Command | None, ...]] = {
    "&File": (
        Command("&Add images or fixations…", exchange.add_files, "Ctrl+O"),
        Command("&Open folder…", exchange.open_folder, "Ctrl+Shift+O"),
        Command("Open sa&mples", lambda w: w.session.open_samples()),
        Command("&Close all", lambda w: w.session.clear(), "Ctrl+W", _has_data),
        SEPARATOR,
        Command("&Save view…", exchange.save_view, "Ctrl+S", _has_view),
        Command("&Export table…", exchange.export_table, "Ctrl+E", lambda w: w.session.ranking),
        SEPARATOR,
        Command("Se&ttings…", lambda w: w.open_settings(), "Ctrl+,"),
        Command("&Quit", lambda w: w.close(), "Ctrl+Q"),
    ),
    "&Edit": (
        Command("&Copy view", exchange.copy_view, "Ctrl+Shift+C", _has_view),
        Command("&Paste", exchange.paste, "Ctrl+V"),
        Command("&Find", lambda w: w.focus_search(), "Ctrl+F", _has_data),
    ),
    "&View": (
        Command("&Next image", lambda w: w.session.step(1), "Ctrl+]", _has_data),
        Command("&Previous image", lambda w: w.session.step(-1), "Ctrl+[", _has_data),
        SEPARATOR,
        Command("Zoom &in", lambda w: w.viewer and w.viewer.canvas.zoom(1.4), "Ctrl++; Ctrl+=", _has_view),
        Command("Zoom &out", lambda w: w.viewer and w.viewer.canvas.zoom(1 / 1.4), "Ctrl+-", _has_view),
        Command("&Fit", lambda w: w.viewer and w.viewer.canvas.fit(), "Ctrl+0", _has_view),
        SEPARATOR,
        _layer("Density", "D"),
        _layer("Contours", "C"),
        _layer("Fixations", "F"),
        _layer("Viewers' heat map", "H"),
        SEPARATOR,
        Command("&Jobs", lambda w: w.jobs_panel.toggle.toggle(), "Ctrl+J"),
    ),
    "&Model": (
        Command("&Run again", lambda w: w.session.refresh(), "Ctrl+R", _has_data),
        SEPARATOR,
        Command("&Train a model…", actions.train, "Ctrl+T"),
        Command("&Adapt to my data…", actions.adapt, needs=lambda w: w.session.dataset and w.session.dataset.fixations),
        Command("A&lign with concepts…", actions.align),
        SEPARATOR,
        Command("&Manage models…", actions.manage, "Ctrl+M"),
    ),
}
