"""The menus, as data."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from . import exchange
from .areas import actions as areas
from .areas.book import SELECT
from .gaze.scale_dialog import ScaleDialog
from .importing.dialog import open_import
from .importing.download_dialog import DownloadDialog
from .models import actions
from .study import actions as studies
from .support import help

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


@dataclass(frozen=True)
class Listing:
    """A submenu that is filled whenever it opens."""

    title: str
    fill: Callable[[Window, QMenu], object]


def _has_data(window: Window) -> object:
    return window.session.dataset


def _has_view(window: Window) -> object:
    return window.viewer


def _layer(name: str, key: str) -> Command:
    def present(window: Window) -> bool:
        return window.session.scene is not None and any(layer.name == name for layer in window.session.scene.layers)

    return Command(f"Toggle {name.lower()}", lambda w: w.session.toggle(name), key, present)


def _tool(title: str, name: str, key: str) -> Command:
    return Command(title, lambda w: areas.explore(w).area_tools.toggle(name), key, _has_data)


def _has_own_areas(window: Window) -> object:
    return window.session.selected and window.session.areas.on(window.session.selected.name)


def _can_export_areas(window: Window) -> object:
    """Scoring may yet change the densities."""
    return window.session.areas.by_image and not (window.session.scoring and window.session.scoring.active)


def _has_looked_at_areas(window: Window) -> object:
    return window.session.areas.by_image and window.session.dataset and window.session.dataset.fixations


_SCANPATHS = _layer("Scanpaths", "S")
SEPARATOR = None
MENUS: dict[str, tuple[Command | Listing | None, ...]] = {
    "&File": (
        Command("&Add images or fixations…", exchange.add_files, "Ctrl+O"),
        Command("&Open folder…", exchange.open_folder, "Ctrl+Shift+O"),
        Command("&Import fixations…", open_import, "Ctrl+I"),
        Command("&Download a data set…", lambda w: DownloadDialog(w).open()),
        Command("Open sa&mples", lambda w: w.session.open_samples()),
        SEPARATOR,
        Command("Open st&udy…", studies.open_study),
        Listing("&Recent studies", studies.list_recent),
        Command("Save stud&y as…", studies.save_as, "Ctrl+Shift+S", _has_data),
        Command("Re&link missing images…", studies.relink, needs=lambda w: w.session.study.missing),
        Command("&Close all", lambda w: w.session.clear(), "Ctrl+W", lambda w: w.session.data.imported),
        SEPARATOR,
        Command("&Save view…", exchange.save_view, "Ctrl+S", _has_view),
        Command("&Export table…", exchange.export_table, "Ctrl+E", lambda w: w.session.ranking),
        SEPARATOR,
        Command("Se&ttings…", lambda w: w.open_settings(), "Ctrl+,"),
        Command("&Quit", lambda w: w.close(), "Ctrl+Q"),
    ),
    "&Edit": (
        Command("&Undo", lambda w: w.session.areas.undo(), "Ctrl+Z", lambda w: w.session.areas.past),
        Command("&Redo", lambda w: w.session.areas.redo(), "Ctrl+Shift+Z; Ctrl+Y", lambda w: w.session.areas.future),
        SEPARATOR,
        Command("&Copy view", exchange.copy_view, "Ctrl+Shift+C", _has_view),
        Command("&Paste", exchange.paste, "Ctrl+V"),
        Command("Re&move this image", exchange.remove_image, needs=_has_data),
        Command("&Find", lambda w: w.focus_search(), "Ctrl+F", _has_data),
        SEPARATOR,
        Command("Pixels per &degree…", lambda w: ScaleDialog(w.session.data, w).open(), needs=_has_data),
    ),
    "&View": (
        Command("&Next image", lambda w: w.session.step(1), "Ctrl+]", _has_data),
        Command("&Previous image", lambda w: w.session.step(-1), "Ctrl+[", _has_data),
        SEPARATOR,
        Command("Zoom &in", lambda w: w.viewer.canvas.zoom(1.4) if w.viewer else None, "Ctrl++; Ctrl+=", _has_view),
        Command("Zoom &out", lambda w: w.viewer.canvas.zoom(1 / 1.4) if w.viewer else None, "Ctrl+-", _has_view),
        Command("&Fit", lambda w: w.viewer.canvas.fit() if w.viewer else None, "Ctrl+0", _has_view),
        SEPARATOR,
        _layer("Density", "D"),
        _layer("Contours", "C"),
        _layer("Fixations", "F"),
        _layer("Viewers' heat map", "H"),
        _layer("Boxes", "X"),
        _SCANPATHS,
        Command("&Replay", lambda w: areas.explore(w).play(), "Shift+S", _SCANPATHS.needs),
        Command("&Side by side", lambda w: areas.explore(w).pair.toggle(), "B", _has_data),
        SEPARATOR,
        Command("&Jobs", lambda w: w.jobs_panel.toggle.toggle(), "Ctrl+J"),
    ),
    "&Areas": (
        _tool("Draw a &rectangle", "rectangle", "R"),
        _tool("Draw an &ellipse", "ellipse", "E"),
        _tool("Draw a &polygon", "polygon", "P"),
        _tool("&Move and reshape", SELECT, "V"),
        SEPARATOR,
        Command("Re&name", lambda w: areas.explore(w).rename_area(), "F2", lambda w: w.session.areas.chosen),
        Command("&Delete", lambda w: w.session.areas.delete_chosen(), needs=lambda w: w.session.areas.chosen),
        Command("&Copy to all images of this size", areas.copy_to_all, needs=_has_own_areas),
        Command("&Show or hide", lambda w: w.session.areas.toggle(), "A", lambda w: w.session.areas.by_image),
        SEPARATOR,
        Command("&Import a table…", areas.import_areas, needs=_has_data),
        Command("E&xport with measures…", areas.export_areas, needs=_can_export_areas),
        Command("Export by &viewer…", areas.export_by_viewer, needs=_has_looked_at_areas),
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
    "&Help": (
        Command("What the &measures mean", help.explain_measures, "F1"),
        Command("&Check this computer", help.check_computer),
        Command("Show the &log", help.show_log),
    ),
}
